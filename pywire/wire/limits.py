"""The default limits of every format, which are those of Google's implementations."""

MAX_DEPTH = 100
"""Levels of messages, groups and map entries below the root."""

MAX_SIZE = 2**31 - 1
"""Bytes in a message: a length must fit a signed 32-bit integer."""

TOO_DEEP = "nested deeper than max_depth allows"
TOO_DEEP_FOR_PYTHON = "nested deeper than Python's recursion limit allows"


def too_large(size: int, max_size: int) -> str:
    """The reason for refusing a message of `size` bytes."""
    return f"expected at most {max_size} bytes (max_size), found {size}"

"""The default limits on nesting and size. They are those of Google's libraries, for all formats."""

MAX_DEPTH = 100
"""How many levels of sub-messages, groups and map entries the outermost message may contain."""

MAX_SIZE = 2**31 - 1
"""The most bytes in one message, since its length must fit a signed 32-bit integer."""

TOO_DEEP = "nested deeper than max_depth allows"
TOO_DEEP_FOR_PYTHON = "nested deeper than Python's recursion limit allows"


def too_large(size: int, max_size: int) -> str:
    """Return the error text for a message of `size` bytes that is over the limit."""
    return f"expected at most {max_size} bytes (max_size), found {size}"

"""The module of each message of this package, for reading and writing an `Any`."""

# ruff: noqa: E501, RUF100
# fmt: off

MODULES: dict[str, str] = {
    "C": "s.c",
}

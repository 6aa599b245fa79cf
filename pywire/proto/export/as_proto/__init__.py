"""Prints descriptors as `.proto` files. Start at `printer`.

`options` writes the options, `names` shortens full names, and `layout` places comments and blank
lines.
"""

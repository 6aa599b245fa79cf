"""Converts messages to dicts of Python's own values, and back. docs/dicts.md describes the form.

Start with `writer.to_dict` and `reader.from_dict`. Both use `fields` for lists and maps, and
`scalars` for single values. `structs` lets `from_dict` take plain data for a `Struct` or a `Value`.
"""

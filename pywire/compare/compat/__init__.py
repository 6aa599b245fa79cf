"""Finds the changes between two versions of a schema that break old data or old readers.

An old reader is a program that still uses the old schema. `versions` loads the two versions.
`schemas` decides which old type to compare with which new type. `fields` compares two messages, and
`enums` compares two enums.

When a field's type changes, the effect is found by experiment: `trial` writes the values from
`samples` as one type and reads them as the other type, and `sameness` decides whether each value
still means the same.
"""

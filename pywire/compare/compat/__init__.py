"""Finds the changes between two versions of a schema that break old data or old readers.

An old reader is a program that still uses the old schema. Start with `versions`, which has `compat`
and loads the two versions. `schemas` decides which old type to compare with which new type.
`fields` compares two messages, `enums` compares two enums, and `reserved` checks the numbers and
names that either reserves. Each finding is a `Break`, from `breaks`.

When a field's type changes, the effect is found by experiment: `type_changes` writes the values
from `samples` as one type and reads them as the other type, and `sameness` decides whether each
value still means the same.
"""

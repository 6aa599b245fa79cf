"""Finds what changed between two messages, or between two versions of a schema.

Start with `changes`, which has `diff` for two messages of one class. `streams` compares two streams
of messages, and `raw` compares two encodings with no schema. `alignment` matches the elements of
two lists for all of them. `sides` reads the two files to compare, and `report` prints the changes.
The package `compat` compares two schemas.
"""

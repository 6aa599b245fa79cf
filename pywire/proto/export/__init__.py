"""Schemas on their way out. Descriptors are the one form in the middle.

1. `sources` turns whatever a person names as a schema into a Registry.
2. `descriptor_sets` takes classes to descriptors: `gathering` finds all that they lead to,
   `arranging` shares those out among files, `dialects` chooses the syntax of each file, and
   `describing` writes it down, with the comments from `docstrings`.
3. `outputs` prints descriptors, by `as_proto` or `as_python`.
"""

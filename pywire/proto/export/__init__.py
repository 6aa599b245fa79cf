"""Schemas on their way out. Descriptors are the one form in the middle.

1. Classes lead to descriptors: `arranging` shares them out among files, `dialects` chooses the
   syntax of each file, and `describing` writes it down, with the comments from `docstrings`.
2. `sources` gives the descriptors and the classes of whatever a person names as a schema.
3. `as_proto` and `as_python` print them.
"""

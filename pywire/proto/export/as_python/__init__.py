"""Prints descriptors as Python source. Start at `printer` for one module, or at `package`.

- `classes` names, nests and orders the classes, and `services` prints the services.
- `references` chooses how the code refers to a class, and `imports` writes the imports.
- `layout` formats literals, docstrings and long lines.
"""

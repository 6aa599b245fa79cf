"""Prints descriptors as Python dataclasses. Start at `printer` for a module, or at `package`."""

"""Finds the files of a schema, and makes classes from their descriptors. Start at `load`."""

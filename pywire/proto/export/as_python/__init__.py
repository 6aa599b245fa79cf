"""Prints descriptors as a Python module of dataclasses. Start at `printer`."""

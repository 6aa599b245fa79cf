"""Resolves the names, options and features in a set of descriptors. Start at `linker`."""

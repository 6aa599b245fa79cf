"""Checkpoints. `reader` is the mapping, and each other module is one part of the format."""

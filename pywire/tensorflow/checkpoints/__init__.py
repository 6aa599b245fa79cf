"""Checkpoints. `reader` gives their tensors by key, and `variables` gives them by name."""

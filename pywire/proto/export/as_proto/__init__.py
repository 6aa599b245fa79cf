"""Prints descriptors as `.proto` files. Start at `printer`."""

"""One node and its op: attrs, validation, the choice of a kernel, and short descriptions."""

"""The binary format: a reader and a writer."""

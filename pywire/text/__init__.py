"""The text format: a reader and a writer."""

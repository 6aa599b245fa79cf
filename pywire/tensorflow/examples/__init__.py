"""Training records: an Example as a dict, and files of Examples as tables."""

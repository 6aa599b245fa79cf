"""Messages as dicts of Python's own values, and back. docs/dicts.md describes the form."""

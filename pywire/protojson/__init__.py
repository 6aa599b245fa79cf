"""ProtoJSON: a reader and a writer, on the standard `json` module."""

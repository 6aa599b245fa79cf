"""How messages are kept in files: names, compression, framing, and writing safely."""

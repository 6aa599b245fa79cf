"""Messages in files and streams: formats, compression, framing, and finding out the type."""

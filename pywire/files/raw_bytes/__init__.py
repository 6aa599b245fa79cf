"""The bytes of a file or a pipe, before anything is known of the messages in them.

Start with `sources`, which opens an input as `chunks`. `compression` undoes gzip and zlib, `pasted`
and `hex_dumps` read bytes that were written as text, and `progress` shows a bar on a terminal.
"""

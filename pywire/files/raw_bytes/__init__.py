"""Getting the bytes of a file or a pipe, before anything is known about the messages in them.

Start with `sources`, which opens an input and returns the `Chunks` of the module `chunks`.
`compression` handles gzip and zlib. `pasted` and `hex_dumps` handle bytes that were written as
text, such as hex. `progress` shows a progress bar on a terminal.
"""

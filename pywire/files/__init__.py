"""The one way into and out of files, pipes and sockets.

Start with `reading.load` and `writing.dump` for one message, and with `streams` for many.

What a file is
    `kinds` is the table of names and signatures. `sniffing` tells binary, text and JSON apart.
Bytes
    `sources` opens an input as `chunks`. `compression` and `pasted` undo gzip, hex and the like.
Records
    `framing` cuts a binary stream into records, with no I/O. `text_records` cuts text and JSON.
Messages
    `inputs` decides between one message and a stream, and `document` reads one message.
    `element_streams` makes a stream of one repeated field, whose elements `elements` finds.
Writing
    `outputs` checks the name and chooses the format. `replacing` swaps the old file for the new.
    `saved_models` keeps the other files in a SavedModel's folder true to its new message.
When a read fails, or is in doubt
    `evidence` measures how well bytes fit a type. `diagnosis` says what the file seems to be.
When no type is given
    `guessing` picks the type that fits best. `type_names` finds a type by its name.
"""

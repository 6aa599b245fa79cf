"""The one way into and out of files, pipes and sockets.

Start with `reading.load` and `writing.dump` for one message, and with `streams` for many.

What a file is
    `kinds` is the table of names and signatures. `diagnosis/` examines a file that is in doubt.
Reading
    `raw_bytes/` opens and decompresses a file, and `framing/` cuts a stream into records.
    `inputs` decides between one message and a stream, and `document` reads one message.
    `elements` finds the elements of one repeated field, and `element_streams` yields them.
Writing
    `outputs` checks the name and chooses the format. `replacing` swaps the old file for the new.
Folders
    `saved_models` keeps the other files of a SavedModel consistent with its new message.
    `parquet_folders` finds the Parquet files in a folder.
Shared
    `options` has the keywords for reading, `paths` the rules for names of files, `type_names` finds
    a class by its name, and `errors` has the errors and their usual advice.
"""

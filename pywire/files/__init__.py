"""Reading and writing messages in files, pipes and sockets. All of pywire does that through here.

Start with `reading.load` and `writing.dump` for a file of one message. Then see `streams` for a
stream, which is a file of many messages. Each message of a stream is called a record.

What a file is
    `kinds` tells the kind of a file from its name or its first bytes.
    `diagnosis/` guesses a file's message type, and explains why a file could not be read.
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

"""What a file is, and whether a type fits it. Neither the wire format nor a file's name proves it.

- `evidence` says how well some bytes fit a type, by its `rules`. The other modules go by that.
- `looks` and `foreign` recognise text, JSON, pasted bytes, and formats that are not protobuf.
- `framings` finds the framing that accounts for a file.
- `document` reads one message, and `mistakes` says what else the file seems to be.
- `source` tells one message from a stream, and `types` chooses among candidate types.
- `outputs` chooses the format to write, by what a file is called and what it holds.

An error here carries its next steps as `Advice`, which the caller puts into its own words.
"""

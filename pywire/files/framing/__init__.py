"""Cutting a stream into records, each of which holds one message.

Start with `binary_records`, which knows each framing and does no I/O. `crc` has the checksum of a
TFRecord file, `text_records` cuts text and JSON, and `records` has the types that they all share.
"""

"""Cutting a stream of many messages into records, each of which holds one message.

Start with `binary_records`, which has the framings: the ways to mark where a binary record ends.
`crc` has the checksum of TFRecord, which is TensorFlow's framing. `text_records` cuts text and
JSON, and `records` has the types that these modules share.
"""

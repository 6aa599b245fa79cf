"""The JSON form of messages, as https://protobuf.dev/programming-guides/json/ specifies it.

A title in quotes after the word ProtoJSON, in these modules, names a section of that page.
"""

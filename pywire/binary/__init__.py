"""The binary format, for messages with a schema. `pywire.wire` has the part that needs none.

Both directions work alike. Each kind of field has one small function, which states the rule for
that kind. A table for each class holds those functions, and a three-line loop calls them.

Comments cite sections of the encoding guide, https://protobuf.dev/programming-guides/encoding/, in
double quotes. Where the guide leaves a choice, pywire reads as Google's upb does.
"""

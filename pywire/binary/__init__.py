"""Converts between message objects and protobuf's binary format: `decode`, `encode` and `merge`.

`pywire.wire` explains the bytes, and is best read first. This package adds the schema, which gives
each field its name and its type. Start with `reader` or `writer`.

Reading and writing work alike. Each kind of field, such as a string or a map, has one small
function that carries out the rule for that kind. These functions are collected once for each
message class, and a short loop calls them.

- Reading: `reader` has the loop, and `tags` finds the function for each tag. The functions are in
  `scalar_readers` and `nested_readers`. `stores` puts their values into the message, and
  `error_paths` names the field that an error is in.
- Writing: `writer` has the loop and the functions for sub-messages, lists and maps, and
  `scalar_writers` has the other functions. `pieces` joins the bytes quickly, and `unknown` checks
  unknown fields.
- Both: `packed` handles lists of numbers, and `message_set` an old encoding of extensions.
- Other ways to read: `selecting` reads only some fields, `strict` notices a wrong message type,
  `mapped` reads a file without loading all of it, and `schemaless` guesses what a payload is.
- `merging` has `merge`.

A title in double quotes, such as "Maps", is a section of Google's encoding guide,
https://protobuf.dev/programming-guides/encoding/. Where the guide leaves a choice, pywire reads as
upb does, which is the C library behind Google's Python package.
"""

"""The text format. Names in quotation marks are sections or rules of its specification,
https://protobuf.dev/reference/protobuf/textformat-spec/.

Reading: `tokens` cuts the text up, and `cursor` has the grammar that needs no schema. `scopes`
gives each field a function from `field_readers`, which calls one from `scalar_readers`.

Writing: `writer` gives each field a function, and `spelling` one to each scalar type. `raw` prints
the fields that have no schema.

Changing a text in place: `outline` finds where its fields stand, `values` reads a new value, and
`editing` puts that value in.
"""

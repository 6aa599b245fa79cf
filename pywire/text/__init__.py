"""The text format: messages written for people to read, such as `name: "relu" shape { dim: 3 }`.

Start with `reader.from_text` and `writer.to_text`. In these modules, a title in quotation marks is
a section or a rule of https://protobuf.dev/reference/protobuf/textformat-spec/.

Reading
    `tokens` cuts the text into tokens, and `cursor` has the grammar that needs no schema.
    `scopes` has the loop over a message's fields. For each field it calls a function from
    `field_readers`, which reads each number, string or enum with a function from `scalar_readers`.
Writing
    `writer` prints messages, `formatters` prints scalars, and `raw` prints fields with no schema.
Changing one value in a text, for `pywire set`
    `values` parses the new value, `outline` finds where the fields are, and `editing` changes them.
Shared
    `literals` and `escaped_strings` handle numbers and quoted strings. `names` gives field names.
"""

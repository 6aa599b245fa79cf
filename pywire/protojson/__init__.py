"""ProtoJSON, the standard JSON form of messages: https://protobuf.dev/programming-guides/json/.

Start with `reader.from_json` and `writer.to_json`. In these modules, a title in quotation marks
after the word ProtoJSON is a section of that page.

Reading
    `document` parses the text into a tree, and `reader` turns the tree into messages. `parsers`
    reads the scalars, and `read_context` holds the options and the place of an error.
Writing
    `writer` writes messages, lists and maps, and `formatters` writes the scalars.
Types with a JSON form of their own, such as `Timestamp`, which is a string
    `forms` lists these types. `special_reader` and `special_writer` read and write them.
Changing one value in a text, for `pywire set`
    `editing` replaces the value, and leaves the rest of the text as it is.
"""

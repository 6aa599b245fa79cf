"""Messages and enums as Python classes: declaring them, inspecting them and editing them.

Nothing here reads or writes a format. The packages for binary, text and JSON all build on this one.

Start with `declarations`, which shows a message class, and then read `message` and `fields`.

- Declaring: `message`, `declarations`, `scalars`, `enums` and `services`.
- Inspecting: `schema` and `fields` describe a class, and `reserved` holds its reserved numbers.
  `registry` and `lookup` find a class by its name.
- Instances: `storage` says how a message holds its values. `editing` changes them, `equality` is
  `==`, `display` is `repr`, and `writing` tells every writer which fields to write.
- Paths such as `node[3].name`: `paths` parses them, `path_access` follows them, `element_names`
  finds an element by its name, and `selection` holds the paths of `only=`.

These words of protobuf are used throughout:

- A scalar is a number, a bool, a string or bytes. A sub-message is a message inside another.
- A repeated field is a list of elements, and a map is a dict of entries. Any other field is
  singular.
- A field has presence if "unset" differs from zero. Such a field is `None` while it is unset.
- A oneof is a set of fields, its members, of which at most one may be set.
- An extension is a field that is declared outside its message, often in another file.
- Unknown fields were in the decoded bytes but are not in the schema. They are kept as bytes.
- A full name includes the protobuf package, as in `tensorflow.NodeDef`.
"""

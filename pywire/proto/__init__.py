"""Loads `.proto` files as Python classes, and exports classes as `.proto` or Python source.

Both directions go through descriptors. A descriptor is a protobuf message that describes a schema:
a `FileDescriptorProto` holds all that one `.proto` file declares. protoc, Google's compiler,
produces the same descriptors, and this package follows protoc's rules.

Loading has four stages. Start at `loading.load`, and then read `registry.LoadedRegistry`, which
runs the last three stages and is the result.

1. Each file becomes a `FileDescriptorProto`. `loading` finds the file on disk, in a descriptor set,
   or among the schemas that are bundled with pywire. `parsing` reads the text of a file.
2. `linking` resolves the names, built-in options and features of all files, and checks the files
   against the `rules` of the language.
3. `loading.classes` declares a class for each message and enum.
4. `linking.option_values` reads the custom options, whose types may be among those classes.

`export` goes the other way. `python_names` chooses the Python names for both directions, and
`reflection` has the public function `options`.
"""

"""`.proto` files and descriptors, in and out. Descriptors are the one form in the middle.

Loading has four stages, and `export` goes the other way.

1. Each file becomes a `FileDescriptorProto`. `loading` finds the file on disk, in a descriptor set
   or among the bundled classes, and `parsing` reads its source.
2. `linking` resolves the names, built-in options and features of all files, and checks them against
   the `rules` of the language.
3. `loading.classes` declares the dataclasses that the descriptors describe, as a person would.
4. `linking.option_values` reads the custom options, whose types are among those classes.

The result is a `registry.LoadedRegistry`.
"""

"""`.proto` files and descriptors, in and out. Descriptors are the one form in the middle.

Loading has four stages, and `export` goes the other way.

1. Each file becomes a `FileDescriptorProto`: from source (`parser`), from a descriptor set
   (`descriptors`), or from the bundled classes (`bundled`). `imports` puts the files in order.
2. `linker` resolves their names (`scopes`), their built-in options and their features, and holds
   them to the rules of the language, which are in the modules that end in `_rules`.
3. `classes` declares the dataclasses that the descriptors describe, as a person would.
4. `options` reads the custom options, whose types are among those classes.

The result is a `registry.LoadedRegistry`.
"""

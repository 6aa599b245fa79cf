"""Exports a schema as `.proto` source, Python source or a descriptor set. Start at `exporter`.

A schema is first turned into descriptors, and every output is made from those descriptors.

1. `sources` loads a schema that a user names, such as `shop.proto` or a module, as a Registry.
2. `descriptor_sets` makes descriptors for hand-written classes. `gathering` finds all classes that
   they use, `arranging` divides the classes into files, `syntax_choice` chooses the syntax of each
   file, and `describing` builds the descriptor, with comments from `docstrings`.
3. `exporter` prints the descriptors with `as_proto` or `as_python`, which walk them by `outline`.
"""

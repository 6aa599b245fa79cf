"""Finds the files of a schema, and makes classes from their descriptors. Start at `load`.

- `proto_files` finds `.proto` files and their imports, and reads them through `resources`.
- `descriptor_sets` reads files that protoc has already compiled.
- `bundled_files` lists the files that come with pywire, and `bundled_descriptors` describes them.
- `shared_types` decides which types can use a bundled class, and `classes` declares the rest.
- `pickling` lets those new classes be pickled.
"""

"""Resolves the names, options and features in the descriptors of a schema. Start at `linker`.

- `import_order` puts the files in order.
- `symbols` wraps each declaration, and `scopes` finds the declaration that a name refers to.
- `features` has the default behaviour of each syntax and edition.
- `option_values` reads options, with `aggregate_options` for values in braces.
- `shared_numbers` detects two custom options that have the same number.
"""

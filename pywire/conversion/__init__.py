"""The work of the commands `convert`, `diff`, `get` and `set`, which act on whole files.

Start with `converting.convert`, which checks its arguments and runs a `pipeline`.
`overwrite_checks` stops that from destroying data by accident. `parquet` reads and writes tables.

`comparing` is for `diff`, `getting` for `get` and `setting` for `set`.
"""

"""The work of the commands `convert`, `diff`, `get`, `set` and `schema`, which act on whole files.

Start with `converting.convert`, which checks its arguments and runs a `pipeline`.
`overwrite_checks` stops that from destroying data by accident. `parquet` reads and writes tables.

`comparing` is for `diff`, `getting` for `get`, `setting` for `set` and `schemas` for `schema`.
"""

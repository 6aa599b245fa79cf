"""The work of the commands `convert`, `diff`, `get`, `set` and `schema`, which act on whole files.

Start with `converting.convert`, which checks its arguments and runs a `pipeline`.
`overwrite_checks` stops a conversion from destroying data by accident. `parquet` reads and writes
Parquet files for the pipeline.

`comparing` is for `diff`, `getting` for `get`, `setting` for `set` and `schemas` for `schema`.
"""

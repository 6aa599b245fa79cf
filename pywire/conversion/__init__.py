"""What `pywire convert` and `pywire diff` do: the work on whole files that needs the other tools.

Start with `converting.convert`. `overwrite_checks` stops it from destroying data by accident, and
`parquet` reads and writes tables for it. `comparing` reads two files in order to compare them.
"""

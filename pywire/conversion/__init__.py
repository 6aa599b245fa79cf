"""What `pywire convert` and `pywire diff` do: the work on whole files that needs the other tools.

Start with `converting.convert`. `slips` holds its refusals of outputs that would lose data, and
`parquet` its two sides for tables. `comparing` reads two files in order to compare them.
"""

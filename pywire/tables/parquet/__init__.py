"""Writes and reads Parquet files, a part at a time.

Start with `writer` or `reader`. `notes` is the metadata that pywire stores beside the rows, and
`checksum` detects damage anywhere in a file. `partitions` reads the columns that Hive keeps in
folder names, and `int96` reads Spark's old form of a time.
"""

"""Parquet files, written and read a part at a time.

`writer` and `reader` are the two ways in. `notes` is what pywire records in a file beside its rows,
and `checksum` guards the whole file. `partitions` and `int96` read what Hive and Spark write.
"""

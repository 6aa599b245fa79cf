"""Reads checkpoints, the files in which TensorFlow saves the values of a model's variables.

A checkpoint is an index file, which has an entry for each tensor under a key, and one or more data
files, called shards, which hold the tensors' bytes.

    reader       `load_checkpoint`, which gives the tensors by key; start here
    variables    `load_variables`, which gives the tensors by the names of their variables
    paths        finds the index and the shards
    index_table  the format of the index
    shards       the format of a tensor in a shard
    slices       joins a variable that was saved in pieces
    exporting    the work of `pywire tf variables`
"""

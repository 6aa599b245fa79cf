"""Reads and writes Examples, the messages in which TensorFlow stores training data.

An Example is a map from names to features. A feature is a list of bytes, of floats or of integers,
and which of the three it holds is called its kind.

- `dicts` converts one Example to and from a dict. Start there; it needs neither numpy nor Arrow.
- `reader` and `writer` convert between files of Examples and tables. `columns` makes a column of
  each feature, and `features` handles the `features=` argument.
- `spooling` builds a table that is larger than memory, for Parquet.
- `survey` and `survey_files` count which features some files hold, for `pywire tf records`.
"""

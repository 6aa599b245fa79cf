"""Writes a message as an input for a parser: in binary, in JSON, or in protobuf's text format.

An input can differ from the usual form in two ways. A "variation" is unusual but legal, such as
fields that are out of order, so a parser must accept it. A "flaw" breaks a rule of the format, so a
parser must refuse it.

Start with `input_formats.py`, whose table is all that a run needs to know about each format.

- `variations.py` decides where variations are used. `binary_variations.py`, `json_variations.py`
  and `text_variations.py` list the variations of each format, and write them.
- `flaws.py` defines a flaw, and orders the flaws for a run. `binary_flaws.py`, `json_flaws.py` and
  `text_flaws.py` list the flaws of each format, and write them.
"""

"""The changes between two versions of a schema that break old data or old readers.

`schemas` pairs the types of the two versions, and `fields` and `enums` compare one pair. What a
change of type does to a value is not looked up in a table: `trial` writes values and reads them.
"""

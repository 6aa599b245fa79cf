"""The changes between two versions of a schema that break old data or old readers.

`versions` loads the two versions, `schemas` pairs their types, and `fields` and `enums` compare one
pair. The effect of a change of type is not looked up in a table: `trial` writes the values from
`samples` as one type and reads them as the other, and `sameness` judges whether they survived.
"""

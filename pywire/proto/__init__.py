"""Schemas read at run time, in three stages.

1. Each file becomes a `tree.File`: from source (`parser`), from a descriptor set (`descriptors`),
   or from the bundled classes (`bundled`). `imports` puts the files in order.
2. `linker` resolves their names (`symbols`) and features (`features`), holds them to the rules of
   the language (`field_rules`, `type_rules`, `naming`), and gives a `Blueprint`: plain data,
   ready to be pickled.
3. `classes` declares the dataclasses that a blueprint describes, as a person would.
"""

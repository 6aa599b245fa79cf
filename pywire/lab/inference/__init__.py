"""Guess a schema from sample messages.

`functions` has the public `infer`. `shapes` gathers the values of each field from all samples and
chooses the field's type. `values` helps it to choose among the number types. `schema` prints the
`.proto`, and checks that each sample decodes and encodes back to the same bytes.
"""

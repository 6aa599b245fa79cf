"""A schema guessed from samples that have none.

`functions` has the public `infer`. `values` judges what the values of one field look like, `shapes`
gathers those values from all samples and settles each field's type, and `schema` prints the result
and tries it on the samples.
"""

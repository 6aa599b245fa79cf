"""Guess a schema from sample messages.

Start with `functions`, which has the public `infer`. `field_types` gathers the values of each field
from all samples and chooses the field's type. `number_types` helps it to choose among the number
types. `schema` prints the `.proto`, and checks that each sample decodes and encodes back to the
same bytes, which is called a round trip.
"""

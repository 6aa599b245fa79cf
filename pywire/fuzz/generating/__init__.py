"""Generates valid messages of any class, for the fuzzer and for the Hypothesis strategies.

A message is generated as a flat list of "leaves". A leaf is one value and the path to that value.
Start with `leaves.py`, which defines leaves, draws them at random, and builds a message from them.

- `routes.py` lists the fields that can be reached from a message class.
- `values.py` gives boundary values, random values and simpler values of each scalar type.
- `sizes.py` gives the leaves of long strings, long lists and deep nesting.
- `validity.py` sets required fields, and keeps types such as `Timestamp` within their rules.
"""

"""Decides whether a reply is wrong, and finds out which property of the input causes that.

A "symptom" is one thing that is wrong with one reply. A "cause" is what an input must have to give
that symptom, such as a negative number in one field. A "finding" is a cause as users see it.

`fuzz/trial.py` calls these modules in the order below, so start with `judging.py`.

1. `judging.py` compares a reply with its input, and returns the symptoms.
2. `shrinking.py` makes a failing input as small as possible.
3. `whole_inputs.py` checks whether only the length of the input or the output matters.
4. `conditions.py` finds what the small input must have in order to fail. To describe the failing
   values it uses `value_classes.py` and `string_classes.py`, which search with `ranges.py`.
5. `findings.py` merges the causes that seem to be one fault, and gives each finding its id.
"""

"""What changed between two models or two checkpoints.

`models` has `diff_models`, and `stored` finds the files that go with a path. `comparison` puts the
rest to work, in three steps:

1. Give the old model the names of the new (`adoption`). `variable_pairs`, `generated_names`,
   `local_names` and `scopes` choose the names, and `renaming` puts them in.
2. Compare the messages, and then the variables and assets (`folders`, `tensors`).
3. Shorten the result for a person to read (`bookkeeping`, `node_lines`). What is only counted
   there is searched for real changes (`objects`, `readers`).
"""

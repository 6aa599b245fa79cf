"""Finds what changed between two models or two checkpoints.

Start with `models`, which has `diff_models`. `paths` finds the files that belong to a path.
`comparison` then uses the other modules in three steps:

1. Rename things in the old model to match the new model (`adoption`), so that a different name
   does not look like a removal and an addition. `variable_pairs`, `generated_names`, `local_names`
   and `scopes` choose the names, and `renaming` applies them.
2. Compare the messages, and then the variables and assets (`folders`, `tensors`).
3. Shorten the result for a person to read (`node_lines`). Some changes only follow from others:
   adding a layer also changes the nodes that save variables. The report counts such changes and
   does not list them (`side_effects`). That could hide a real change, so `objects` and `readers`
   look for real changes among them.
"""

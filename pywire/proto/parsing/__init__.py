"""Turns the text of one `.proto` file into a descriptor. Start at `parser`.

- `tokens` splits the text, and reads names, numbers and strings.
- `parser` and the modules that end in `_grammar` read the statements.
- `implied_parts` makes the parts of a descriptor that the text does not state outright.
- `parsed_file` holds the result, with the positions that errors point to.
- `source_info` collects the comments, if a program asks for them.
"""

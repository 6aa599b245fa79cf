"""Checks a linked schema against the rules that protoc enforces.

`files`, `messages`, `fields`, `enums` and `extensions` each check one kind of declaration. Start at
`messages`. `numbers_and_names` has the rules that messages and enums share, `naming` checks the
style of names, `options` checks where an option may be set, and `enum_json_names` reads and checks
the JSON names of enum members.
"""

"""The `pywire` command. This package only parses arguments, calls the library and prints.

Start with `main`, which lists the commands and runs the chosen one. Each command has a module of
its own name, and those of `pywire tf` are in `tf/`. Such a module has `configure(parser)`, which
adds its arguments, and `run(arguments)`, which returns the exit status.

`options` has the options that commands share, `terminal` has colour and notes, and `advice`
rewrites the advice in an error so that it names options instead of Python's keywords.
"""

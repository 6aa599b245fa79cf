"""The command line. A command's module has `configure(parser)`, and `run(arguments)`, which returns
the exit status.
"""

"""Working out what a file holds, after a read has failed or when no type or format was given.

Start with `refusals`, whose errors say what a file seems to be. `sniffing` tells binary, text and
JSON apart. `evidence` measures how well bytes fit a message type, and `framing_trials` measures how
well they fit a framing. `guessing` picks the type that fits best.
"""

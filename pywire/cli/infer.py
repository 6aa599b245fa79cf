"""`pywire infer`."""

from __future__ import annotations

import argparse

from pywire.cli.inputs import read_bytes
from pywire.cli.terminal import note, write_output
from pywire.lab.inference.schema import infer


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "samples", nargs="+", metavar="SAMPLE", help="messages of one type, or - for standard input"
    )


def run(arguments: argparse.Namespace) -> int:
    inference = infer({name: read_bytes(name) for name in arguments.samples})
    arguments.status = 0 if inference.is_exact else 1
    write_output([inference.source.encode()], "-", binary=False)
    for shortfall in inference.shortfalls:
        note(shortfall)
    return int(arguments.status)

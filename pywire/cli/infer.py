"""`pywire infer`."""

from __future__ import annotations

import argparse

from pywire.cli.inputs import Inputs, add_binary_options
from pywire.cli.terminal import note, write_output
from pywire.lab.inference.schema import Sample, infer


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "samples", nargs="+", metavar="SAMPLE", help="messages of one type, or - for standard input"
    )
    add_binary_options(parser)


def run(arguments: argparse.Namespace) -> int:
    inputs, samples = Inputs(arguments), []
    for name in arguments.samples:
        with inputs.source(name) as source:
            for record in inputs.binary_records(source):
                number = record.number if source.framing else None
                samples.append(
                    Sample(record.content, "standard input" if name == "-" else name, number)
                )
    inference = infer(samples)
    arguments.status |= not inference.is_exact
    for shortfall in inference.shortfalls:
        note(shortfall)
    write_output([inference.source.encode()], "-", binary=False)
    return int(arguments.status)

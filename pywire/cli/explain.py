"""`pywire explain`."""

from __future__ import annotations

import argparse

from pywire.cli.inputs import Schemas, add_schema_options, blaming, read_bytes
from pywire.cli.terminal import paint
from pywire.files.documents import Document
from pywire.files.formats import Reader
from pywire.lab.explanation import Explanation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a binary file, or - for standard input")
    parser.add_argument("--varints", action="store_true", help="take each varint apart")
    parser.add_argument("--full", action="store_true", help="do not shorten long payloads")
    add_schema_options(parser)


def run(arguments: argparse.Namespace) -> int:
    cls = Schemas(arguments).cls
    data = read_bytes(arguments.input)
    explanation = Explanation(data, cls, arguments.varints, arguments.full, paint)
    for line in explanation:
        print(line)
    if explanation.fault:
        with blaming(arguments.input):
            Document(data, arguments.input, "binary", Reader()).refuse_stream()
            raise explanation.fault
    return 0

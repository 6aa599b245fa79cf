"""`pywire compat`."""

from __future__ import annotations

import argparse
from itertools import takewhile
from pathlib import Path

from pywire.cli.terminal import paint
from pywire.compare.compat.breaks import break_lines, breaks_to_json
from pywire.compare.compat.schemas import find_breaks
from pywire.errors import SchemaError
from pywire.proto.export.sources import load_source

_SOURCE = "a .proto or a folder of them, a descriptor set, module or module:Class"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help=_SOURCE)
    add("new", metavar="NEW", help="the same, for the later version")
    add("-I", dest="include", action="append", default=[], metavar="DIR", help="where imports are")
    add("--json", action="store_true", help="print the changes as JSON")


def run(arguments: argparse.Namespace) -> int:
    sources = arguments.old, arguments.new
    old, new = (
        load_source(source, [*_own_folders(source, other), *arguments.include, "."])
        for source, other in (sources, sources[::-1])
    )
    if not (old or old.services):
        raise SchemaError("this declares nothing, so there is nothing to compare", arguments.old)
    # Two classes that are named outright are versions of each other, whatever their names.
    are_classes = all(":" in source and not Path(source).exists() for source in sources)
    named = [(next(iter(old.values())), next(iter(new.values())))] if are_classes else []
    breaks = find_breaks(old, new, named)
    arguments.status = status = 1 if breaks else 0
    if arguments.json:
        print(breaks_to_json(breaks))
        return status
    for found in breaks:
        heading, *effects = break_lines(found)
        print(paint(heading, "heading"), *effects, sep="\n")
    return status


def _own_folders(source: str, other: str) -> list[str]:
    """Where a version's imports are sought first, so that it does not get those of the other.

    They are its folders from where the two paths differ: `v1` and `v1/shop` for `v1/shop/a.proto`.
    """
    own, others = ([p, *p.parents] for p in (Path(source).absolute(), Path(other).absolute()))
    pairs = zip(own, others, strict=False)
    alike = len(list(takewhile(lambda pair: pair[0].name == pair[1].name, pairs)))
    folders = own[: max(alike, not own[0].is_dir()) + 1]
    return [str(folder) for folder in reversed(folders) if folder.is_dir()]

"""`pywire schema`."""

from __future__ import annotations

import argparse
import os
from pathlib import PureWindowsPath

from pywire.errors import PywireError, printable, shown
from pywire.files.kinds import PROTO, PYTHON
from pywire.files.outputs import (
    refuse_terminal,
    require_binary_kind,
    require_source_kind,
    write_chunks,
)
from pywire.files.paths import or_standard_output, refuse_overwrite
from pywire.proto.export.outputs import Outputs
from pywire.proto.export.sources import load_source, paths_of


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a .proto, a descriptor set, module or module:Class")
    add("-I", dest="include", action="append", default=[], metavar="DIR", help="where imports are")
    add("--to", required=True, choices=("proto", "python", "descriptors"))
    add("-o", "--output", default="-", metavar="OUT", help="a file, or a folder for .proto files")


def run(arguments: argparse.Namespace) -> int:
    registry = load_source(arguments.source, arguments.include)
    outputs, output = Outputs(registry), arguments.output
    if arguments.to == "descriptors":
        contents = {output: outputs.descriptors()}
    elif arguments.to == "python":
        contents = {output: outputs.python().encode()}
    else:
        places = _places(outputs, output)
        contents = {path: outputs.proto(name).encode() for path, name in places.items()}
    inputs = {os.path.realpath(path): path for path in (arguments.source, *paths_of(registry))}
    for path in contents:
        if os.path.realpath(path) in inputs:
            refuse_overwrite(path, inputs[os.path.realpath(path)])
    if output in contents and arguments.to == "descriptors":
        require_binary_kind(output)
        refuse_terminal(or_standard_output(output))
    elif output in contents:
        require_source_kind(output, PROTO if arguments.to == "proto" else PYTHON)
    for path, content in contents.items():
        if path != output:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        write_chunks([content], or_standard_output(path), is_text=arguments.to != "descriptors")
    return 0


def _places(outputs: Outputs, output: str) -> dict[str, str]:
    """For each path to write, which `.proto` goes there. A folder gets the imported ones too."""
    names = outputs.proto_names()
    is_file = output == "-" or output.lower().endswith(".proto") or os.path.exists(output)
    if os.path.isdir(output) or output.endswith(("/", os.sep)) or (names[1:] and not is_file):
        return {_below(output, name): name for name in names}
    if len(outputs.roots) != 1:
        listed = printable(", ".join(outputs.roots[:3])) + ", ..." * (len(outputs.roots) > 3)
        raise PywireError(f"the schema has {len(outputs.roots)} files ({listed}); give -o FOLDER")
    return {output: outputs.roots[0]}


def _below(folder: str, name: str) -> str:
    path = PureWindowsPath(name)  # It knows both kinds of slash.
    if path.anchor or ".." in path.parts or not name.isprintable():
        raise PywireError(f"expected a file name that stays below the folder, found {shown(name)}")
    return os.path.join(folder, name)

"""The schemas in the forms that the peers take."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from pywire import encode
from pywire.proto.export.descriptor_sets import to_descriptor_set

PROTOC = "-m", "grpc_tools.protoc"
"""The arguments with which Python runs protoc."""


def compiled(protos: list[Path], include: Path, *flags: str) -> bytes:
    """protoc's descriptor set of some files and all that they import."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "set.binpb")
        words = [f"-I{include}", "--include_imports", f"-o{output}", *flags, *protos]
        subprocess.run([sys.executable, *PROTOC, *words], check=True)
        return output.read_bytes()


@cache
def descriptors_of(cls: type, proto: Path | None) -> bytes:
    """The descriptor set for a class: protoc's, if the class has a `.proto` file."""
    return compiled([proto], proto.parent) if proto else encode(to_descriptor_set(cls))


def write_google_module(cls: type, folder: Path) -> str:
    """Have protoc generate modules for a class and all that it needs. Name the one that has it."""
    descriptors = to_descriptor_set(cls)
    (folder / "set.binpb").write_bytes(encode(descriptors))
    files = [str(file.name) for file in descriptors.file]
    words = ["--descriptor_set_in=set.binpb", "--python_out=.", *files]
    subprocess.run([sys.executable, *PROTOC, *words], cwd=folder, check=True)
    return files[-1].replace(".proto", "_pb2").replace("/", ".")

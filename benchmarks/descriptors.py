"""pywire's TensorFlow schemas as `.proto` files, so that protoc can give them to the peers."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pywire import Enum, Field, Message, fields, full_name
from pywire.schemas import tensorflow

DESCRIPTOR_SET = "tensorflow.binpb"


def compiled(protos: list[Path], include: Path, *flags: str) -> bytes:
    """protoc's descriptor set of some files and all that they import."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "set.binpb")
        words = [f"-I{include}", "--include_imports", f"-o{output}", *flags, *protos]
        subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *words], check=True)
        return output.read_bytes()


def compile_schemas(folder: Path) -> None:
    """Write a descriptor set and Google's generated modules, one for each of pywire's."""
    modules: dict[str, list[type]] = {}
    for name in tensorflow.__all__:
        cls = getattr(tensorflow, name)
        modules.setdefault(_file_of(cls), []).append(cls)
    for file, classes in modules.items():
        imports: set[str] = set()
        body = [line for cls in classes for line in _declaration(cls, imports)]
        head = ['syntax = "proto3";', "package tensorflow;"]
        head += [f'import "{name}";' for name in sorted(imports - {file})]
        (folder / file).write_text("\n".join(head + body))
    outputs = ["--python_out=.", "--include_imports", f"-o{DESCRIPTOR_SET}"]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", *outputs, *modules]
    subprocess.run(protoc, cwd=folder, check=True)


def _file_of(cls: type) -> str:
    *_, package, module = cls.__module__.split(".")
    return f"google/protobuf/{module}.proto" if package == "google" else f"{module}.proto"


def _declaration(cls: Any, imports: set[str]) -> Iterator[str]:
    if issubclass(cls, Enum):
        yield f"enum {cls.__name__} {{"
        yield from (f"{name} = {member:d};" for name, member in cls.__members__.items())
    else:
        yield f"message {cls.__name__} {{"
        for inner in vars(cls).values():
            if isinstance(inner, type) and issubclass(inner, (Message, Enum)):
                yield from _declaration(inner, imports)
        oneofs: dict[str | None, list[str]] = {}
        for field in fields(cls):
            line = f"{_label_and_type(field, imports)} {field.name} = {field.number};"
            oneofs.setdefault(field.oneof, []).append(line)
        for oneof, lines in oneofs.items():
            yield from [f"oneof {oneof} {{", *lines, "}"] if oneof else lines
    yield "}"


def _label_and_type(field: Field, imports: set[str]) -> str:
    if isinstance(field.type, type):
        imports.add(_file_of(field.type))
        name = f".{full_name(field.type)}"
    else:
        name = field.type.name
    if field.entry:
        return f"map<{field.entry[0].type.name}, {name}>"
    if field.presence and field.scalar and not field.oneof:
        return f"optional {name}"
    return f"repeated {name}" if field.repeated else name

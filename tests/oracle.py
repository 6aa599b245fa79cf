"""Google's implementations: upb for messages, and protoc for schemas and text."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from pywire import full_name
from tests.samples import PROTOS

_SOURCES = sorted(path.name for path in PROTOS.glob("*.proto"))


def protoc(*words, stdin=b""):
    command = [sys.executable, "-m", "grpc_tools.protoc", *map(str, words)]
    return subprocess.run(command, input=stdin, capture_output=True)


def descriptor_set(*words):
    """What protoc makes of some files, or `None` if it refuses them."""
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "set")
        failed = protoc("--include_imports", f"-o{target}", *words).returncode
        return None if failed else target.read_bytes()


def pool_of(data):
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(data).file:
        pool.Add(file)
    return pool


@cache
def _pool(shared):
    if shared:
        return pool_of((shared / "golden/tensorflow.fds.binpb").read_bytes())
    return pool_of(descriptor_set(f"-I{PROTOS}", *_SOURCES))


def upb(cls, shared=None):
    """Google's class for one of the test schemas or, given `shared`, of TensorFlow's."""
    return message_factory.GetMessageClass(_pool(shared).FindMessageTypeByName(full_name(cls)))


def protoc_text(cls, data, shared=None):
    """What `protoc --decode` prints."""
    where = f"--descriptor_set_in={shared}/golden/tensorflow.fds.binpb" if shared else f"-I{PROTOS}"
    file = upb(cls, shared).DESCRIPTOR.file.name
    result = protoc(where, f"--decode={full_name(cls)}", file, stdin=data)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def described(field):
    """One of Google's fields, in the terms of `declared`."""
    named = field.message_type or field.enum_type
    if named is None:
        kind = descriptor_pb2.FieldDescriptorProto.Type.Name(field.type)[5:].lower()
    elif field.message_type and named.GetOptions().map_entry:
        kind = tuple(described(part)[3] for part in named.fields)
    else:
        kind = named.full_name
    oneof = field.containing_oneof.name if field.containing_oneof else None
    synthetic = oneof and oneof.lstrip("X") == f"_{field.name.removeprefix('_')}"
    shape = field.is_repeated, field.has_presence, field.is_packed, field.is_required
    group = field.type == field.TYPE_GROUP
    return (
        field.name,
        field.json_name,
        field.number,
        kind,
        *shape,
        group,
        None if synthetic else oneof,
    )


def declared(field):
    """One of pywire's fields, in the terms of `described`."""
    if field.entry:
        kind = tuple(declared(part)[3] for part in field.entry)
    else:
        kind = field.scalar.name if field.scalar else full_name(field.message)
    shape = field.repeated or bool(field.entry), field.presence, field.packed, field.required
    return field.name, field.json_name, field.number, kind, *shape, field.group, field.oneof

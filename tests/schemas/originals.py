"""What TensorFlow's own descriptors say of each type, for the bundled schemas to be held against.

The tensorboard package ships most of those descriptors. For each of the other types,
`checksums.json` has a checksum of the same facts. It is made from TensorFlow's descriptor sets,
never from the bundled classes:

    python -m tests.schemas.originals golden/*.fds.binpb > tests/schemas/checksums.json
"""

import hashlib
import importlib
import json
import pkgutil
import sys
from functools import cache
from pathlib import Path

import tensorboard.compat.proto
from google.protobuf import descriptor_pb2

from tests.oracle import described, pool_of

CHECKSUMS = Path(__file__).with_name("checksums.json")


def in_descriptor_sets(paths):
    """The facts of each TensorFlow type in some descriptor sets, by its full name."""
    files = []
    for path in paths:
        data = Path(path).read_bytes()
        pool = pool_of(data)
        for file in descriptor_pb2.FileDescriptorSet.FromString(data).file:
            if file.package.startswith("tensorflow"):
                files.append(pool.FindFileByName(file.name))
    return _in_files(files)


@cache
def in_tensorboard():
    """The same for tensorboard's copies, which differ only in the name of their package."""
    package = tensorboard.compat.proto
    names = [module.name for module in pkgutil.iter_modules(package.__path__)]
    modules = [importlib.import_module(f"{package.__name__}.{n}") for n in names if "_pb2" in n]
    facts = _in_files([module.DESCRIPTOR for module in modules])
    return json.loads(json.dumps(facts).replace("tensorboard.", "tensorflow."))


def checksum(facts):
    return hashlib.sha256("\n".join(facts).encode()).hexdigest()[:16]


def message_facts(fields, nested, reserved):
    """One line for each field, nested type, and reserved range or name."""
    return sorted(
        [f"field {field}" for field in fields]
        + [f"nested {name}" for name in nested]
        + [f"reserved {item}" for item in reserved]
    )


def enum_facts(members, closed):
    return sorted([f"closed {closed}", *(f"member {name} = {n}" for name, n in members)])


def _in_files(files):
    facts = {}
    enums = [enum for file in files for enum in file.enum_types_by_name.values()]
    messages = [message for file in files for message in file.message_types_by_name.values()]
    for message in messages:
        proto = descriptor_pb2.DescriptorProto()
        message.CopyToProto(proto)
        inner = [each for each in message.nested_types if not each.GetOptions().map_entry]
        nested = [each.name for each in (*inner, *message.enum_types)]
        reserved = [*(range(s.start, s.end) for s in proto.reserved_range), *proto.reserved_name]
        facts[message.full_name] = message_facts(map(described, message.fields), nested, reserved)
        messages += inner
        enums += message.enum_types
    for enum in enums:
        members = [(value.name, value.number) for value in enum.values]
        facts[enum.full_name] = enum_facts(members, enum.is_closed)
    return facts


if __name__ == "__main__":
    rest = sorted(in_descriptor_sets(sys.argv[1:]).items())
    sums = {name: checksum(facts) for name, facts in rest if name not in in_tensorboard()}
    print(json.dumps(sums, indent=2))

"""The bundled TensorFlow schemas say exactly what TensorFlow's own descriptors say."""

import json
import subprocess
import sys

import pytest

from pywire import Enum, Message, fields, full_name
from pywire.schemas import tensorflow
from tests.oracle import declared
from tests.schemas import originals


def with_nested(cls):
    yield cls
    for member in vars(cls).values():
        if isinstance(member, type) and issubclass(member, (Message, Enum)):
            yield from with_nested(member)


CLASSES = [cls for name in tensorflow.__all__ for cls in with_nested(getattr(tensorflow, name))]
MESSAGES = [cls for cls in CLASSES if issubclass(cls, Message)]
PACKAGES = "tensorflow", "tensorflow.serving"
CHECKSUMS = json.loads(originals.CHECKSUMS.read_text())


def facts(cls):
    if issubclass(cls, Enum):
        members = [(name, int(member)) for name, member in cls.__schema__.by_name.items()]
        return originals.enum_facts(members, cls.__schema__.closed)
    nested = [name for name, member in vars(cls).items() if isinstance(member, type)]
    reserved = [range(r, r + 1) if type(r) is int else r for r in cls.__schema__.reserved]
    return originals.message_facts(map(declared, fields(cls)), nested, reserved)


@pytest.mark.parametrize("cls", CLASSES, ids=full_name)
def test_a_type_is_as_in_tensorboard_or_has_the_checksum_of_its_descriptor(cls):
    if full_name(cls) in CHECKSUMS:
        assert originals.checksum(facts(cls)) == CHECKSUMS[full_name(cls)]
    else:
        assert facts(cls) == originals.in_tensorboard()[full_name(cls)]


def test_every_type_and_checksum_is_as_in_tensorflows_descriptors(shared):
    theirs = originals.in_descriptor_sets(shared.glob("golden/*.fds.binpb"))
    for cls in CLASSES:
        assert facts(cls) == theirs[full_name(cls)], cls
    assert {name: originals.checksum(theirs[name]) for name in CHECKSUMS} == CHECKSUMS


def test_only_the_proto2_strings_may_hold_invalid_utf8():
    for cls in MESSAGES:
        for field in fields(cls):
            for part in field.entry or [field]:
                if declared(part)[3] == "string":
                    lenient = part.scalar.errors != "strict"
                    assert lenient == cls.__qualname__.startswith("GraphDebugInfo"), field


def test_every_class_is_exported_under_its_own_name_and_documented():
    for cls in CLASSES:
        assert full_name(cls) in (f"{package}.{cls.__qualname__}" for package in PACKAGES)
        assert cls.__doc__.endswith(".")
    used = {f.type for cls in MESSAGES for f in fields(cls) if isinstance(f.type, type)}
    assert all(full_name(cls).startswith("google.protobuf.") for cls in used - set(CLASSES))


def test_a_node_imports_only_the_modules_that_it_needs():
    program = "import sys; from pywire.schemas.tensorflow import NodeDef; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {name.rpartition(".")[2] for name in modules if ".schemas.tensorflow." in name} == {
        *("attr_value", "data_type", "full_type", "node_def"),
        *("resource_handle", "tensor", "tensor_shape"),
    }

"""The bundled TensorFlow schemas say exactly what TensorFlow's own descriptors say."""

import subprocess
import sys

import pytest
from google.protobuf import descriptor_pb2

from pywire import Enum, Message, fields, full_name
from pywire.schemas import tensorflow
from tests.oracle import declared, described, pool_of


def with_nested(cls):
    yield cls
    for member in vars(cls).values():
        if isinstance(member, type) and issubclass(member, (Message, Enum)):
            yield from with_nested(member)


CLASSES = [cls for name in tensorflow.__all__ for cls in with_nested(getattr(tensorflow, name))]
MESSAGES = [cls for cls in CLASSES if issubclass(cls, Message)]
ENUMS = [cls for cls in CLASSES if issubclass(cls, Enum)]


@pytest.fixture
def pool(shared):
    return pool_of((shared / "golden/tensorflow.fds.binpb").read_bytes())


def test_every_field_is_as_in_the_descriptor(pool):
    for cls in MESSAGES:
        theirs = pool.FindMessageTypeByName(full_name(cls)).fields
        assert set(map(declared, fields(cls))) == set(map(described, theirs)), cls


def test_nested_types_and_reservations_are_as_in_the_descriptor(pool):
    for cls in MESSAGES:
        proto = descriptor_pb2.DescriptorProto()
        pool.FindMessageTypeByName(full_name(cls)).CopyToProto(proto)
        nested = [*proto.enum_type, *(m for m in proto.nested_type if not m.options.map_entry)]
        assert {n.name for n in nested} == {k for k, v in vars(cls).items() if isinstance(v, type)}
        reserved = [range(r, r + 1) if type(r) is int else r for r in cls.__schema__.reserved]
        spans = [range(span.start, span.end) for span in proto.reserved_range]
        assert reserved == [*spans, *proto.reserved_name], cls


def test_every_enum_is_as_in_the_descriptor(pool):
    for cls in ENUMS:
        theirs = pool.FindEnumTypeByName(full_name(cls))
        assert dict(cls.__members__) == {value.name: value.number for value in theirs.values}
        assert cls.__schema__.closed == theirs.is_closed


def test_only_the_proto2_strings_may_hold_invalid_utf8():
    for cls in MESSAGES:
        for field in fields(cls):
            for part in field.entry or [field]:
                if declared(part)[3] == "string":
                    lenient = part.scalar.errors != "strict"
                    assert lenient == cls.__qualname__.startswith("GraphDebugInfo"), field


def test_every_class_is_exported_under_its_own_name_and_documented():
    for cls in CLASSES:
        assert full_name(cls) == f"tensorflow.{cls.__qualname__}"
        assert cls.__doc__.endswith(".")
    used = {f.type for cls in MESSAGES for f in fields(cls) if isinstance(f.type, type)}
    assert {full_name(cls) for cls in used - set(CLASSES)} == {
        "google.protobuf.Any",
        "google.protobuf.BoolValue",
    }


def test_a_node_imports_only_the_modules_that_it_needs():
    program = "import sys; from pywire.schemas.tensorflow import NodeDef; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {name.rpartition(".")[2] for name in modules if ".schemas.tensorflow." in name} == {
        *("attr_value", "data_type", "full_type", "node_def"),
        *("resource_handle", "tensor", "tensor_shape"),
    }

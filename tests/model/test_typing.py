import pytest

from tests.proto.export.judges import CHECKERS, assert_finds_the_marked_lines

PROGRAM = """
from dataclasses import dataclass
import grpc
import pywire
from pywire import INT32, STRING, Message, decode, field, mapping, optional, repeated
from pywire.schemas.tensorflow import DataType, NodeDef

@dataclass(kw_only=True)
class Point(Message):
    name: str = field(1, STRING)
    sizes: list[int] = repeated(2, INT32)
    type: DataType | None = optional(3, DataType)
    nodes: dict[str, NodeDef] = mapping(4, STRING, lambda: NodeDef)
    wrong: int = field(5, STRING)  # error
    absent: NodeDef = optional(6, NodeDef)  # error

Point(name="a", sizes=[1], unknown_fields=b"")
Point(name=1)  # error
Point(nmae="a")  # error
name: str = decode(NodeDef, b"").name
size: str = decode(Point, b"").sizes[0]  # error

service = pywire.load_proto("a.proto").services["Greeter"]
pywire.rpc.client(service, grpc.insecure_channel("")).Greet(Point())
pywire.rpc.client(Point, grpc.insecure_channel(""))  # error
url: str = pywire.wellknown.pack(Point()).type_url
pywire.wellknown.pack(1)  # error
"""


@pytest.mark.parametrize("checker", CHECKERS)
def test_a_type_checker_finds_exactly_the_wrong_lines(tmp_path, checker):
    assert_finds_the_marked_lines(checker, tmp_path, PROGRAM)

import tracemalloc
from dataclasses import dataclass

import pytest

import pywire
from pywire import DecodeError, Message, decode, encode
from pywire.binary import reader
from pywire.catalog import candidates
from pywire.detect.document import Document
from pywire.detect.errors import MisfitError, UndetectedTypeError
from pywire.detect.evidence import Evidence, examine
from pywire.detect.types import Candidates, detect
from pywire.files.formats import Reader
from pywire.schemas.tensorflow import AttrValue, Example, GraphDef, NodeDef, TensorProto
from pywire.wire import WireType, encode_field, encode_varint
from tests.samples import GRAPH_BYTES


@pytest.mark.parametrize(
    ("cls", "data", "error"),
    [
        (NodeDef, "0a0161 0a0162", "offset 3: field 1 (name) comes twice"),
        (NodeDef, "0a0161 0a0161", "offset 3: field 1 (name) comes twice"),
        (NodeDef, "0801", "offset 0: field 1 (name) has another wire type: VARINT, not LEN"),
        (AttrValue, "1801 2801", "offset 2: field 5 (b) would overwrite i, of the same oneof"),
        (GraphDef, "0a06 0a0161 0a0162", "offset 5, node: field 1 (name) comes twice"),
        (GraphDef, "22020801 22020802", "offset 6, versions: field 1 (producer) comes twice"),
        (NodeDef, "2a030a0161 2a030a0161", "offset 7: a key of the map field 5 (attr) comes twice"),
        (NodeDef, "2a00 2a020a00", "offset 4: a key of the map field 5 (attr) comes twice"),
        (AttrValue, "2802", "offset 1: field 5 (b) holds 2, which is too wide"),
        (GraphDef, "188080808010", "offset 1: field 3 (version) holds 4294967296"),
        (TensorProto, "3a06 01 8080808010", "offset 3: field 7 (int_val) holds 4294967296"),
    ],
)
def test_what_decodes_but_would_lose_a_value_is_a_misfit(cls, data, error):
    decode(cls, bytes.fromhex(data))
    fault = examine(cls, bytes.fromhex(data)).fault
    assert isinstance(fault, MisfitError) and str(fault).startswith(error)


@pytest.mark.parametrize(
    ("cls", "data", "counts"),
    [
        (NodeDef, "1a0161 1a0161", Evidence(2)),
        (NodeDef, "0a0161 a00605 a00605", Evidence(1, unknown=2)),
        (GraphDef, "0a03 a00605", Evidence(1)),
        (GraphDef, "0a030a0161 0a030a0161", Evidence(4)),
        (GraphDef, "18ffffffffffffffffff01", Evidence(1)),
        (GraphDef, "22020801 22021002", Evidence(4, anomalies=1)),
        (GraphDef, "1800", Evidence(1, oddities=1)),
        (AttrValue, "1800", Evidence(1)),
        (NodeDef, "2a030a0161", Evidence(2, oddities=1)),
        (TensorProto, "3a00", Evidence(1, oddities=1)),
        (TensorProto, "3a028100", Evidence(1, anomalies=1)),
        (TensorProto, "3801", Evidence(1, oddities=1)),
        (TensorProto, "3a0101 3a0102", Evidence(2, anomalies=1)),
    ],
)
def test_what_loses_nothing_is_only_counted(cls, data, counts):
    assert examine(cls, bytes.fromhex(data)) == counts


@pytest.mark.parametrize(
    ("scalar", "fitting", "too_wide"),
    [
        (pywire.INT32, [2**31 - 1, -1, -(2**31)], [2**31, -(2**31) - 1, 2**35]),
        (pywire.UINT32, [2**32 - 1], [2**32, -1]),
        (pywire.SINT32, [2**32 - 1], [2**32, -1]),
    ],
)
def test_a_number_fits_up_to_the_edge_of_its_type(scalar, fitting, too_wide):
    @dataclass(kw_only=True)
    class Numbers(Message):
        one: int = pywire.field(1, scalar)
        many: list[int] = pywire.repeated(2, scalar)

    for number in fitting + too_wide:
        packed = encode_varint(300) + encode_varint(number)
        for data in (b"\x08" + encode_varint(number), encode_field(2, WireType.LEN, packed)):
            assert (examine(Numbers, data).fault is None) == (number in fitting)


def test_groups_are_checked_at_every_depth(tmp_path):
    group = "repeated group G = 1 { optional int32 a = 2; repeated group H = 3 { %s } }"
    source = 'syntax = "proto2"; message M { %s }' % (group % "optional int32 b = 4;")
    (tmp_path / "m.proto").write_text(source)
    cls = pywire.load_proto(tmp_path / "m.proto")["M"]
    data = bytes.fromhex("0b 1b 2001 1c 1b 2002 1c 1001 0c") * 2
    assert examine(cls, data) == Evidence(12)
    for size in range(1, len(data)):
        assert not examine(cls, data, horizon=size).fault
        assert (examine(cls, data[:size]).fault is None) == (size == len(data) // 2)
    assert "(b) comes twice" in str(examine(cls, bytes.fromhex("0b 1b 2001 2002 1c 0c")).fault)
    assert "end of group 3" in str(examine(cls, bytes.fromhex("0b 1b 0c 1c")).fault)


def test_every_cut_is_a_fault_exactly_where_decode_refuses():
    for size in range(len(GRAPH_BYTES)):
        try:
            is_sound = bool(decode(GraphDef, GRAPH_BYTES[:size]) or True)
        except DecodeError:
            is_sound = False
        assert (examine(GraphDef, GRAPH_BYTES[:size]).fault is None) == is_sound


@pytest.mark.parametrize(("size", "count"), [(1, 1000), (10**6, 1)])
def test_a_large_file_is_decoded_once(monkeypatch, size, count):
    decoded, walked = [], []

    def counting_decode(cls, data, **limits):
        decoded.append(cls)
        return reader.decode(cls, data, **limits)

    def counting_examine(*arguments):
        walked.append(found := examine(*arguments))
        return found

    monkeypatch.setattr("pywire.decode", counting_decode)
    monkeypatch.setattr("pywire.detect.document.examine", counting_examine)
    weights = AttrValue(tensor=TensorProto(tensor_content=bytes(size)))
    data = encode(GraphDef(node=[NodeDef(name="w", op="Const", attr={"value": weights})] * count))
    document = Document(data, "", None, Reader())
    assert len(document.read(detect(document, candidates())).node) == count
    assert decoded == [GraphDef]
    fields = examine(GraphDef, data).recognised
    assert sum(each.recognised for each in walked) < fields + 4000


def test_a_tie_on_a_million_fields_is_found_without_reading_them():
    document, types = Document(b"\x0a\x00" * 10**6, "", None, Reader()), candidates()
    tracemalloc.start()
    with pytest.raises(UndetectedTypeError, match="equally"):
        detect(document, types)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


def test_a_long_list_is_not_taken_for_the_parts_of_one_message():
    document = Document(b"\x0a\x00" * 500, "", None, Reader())
    with pytest.raises(UndetectedTypeError, match="no type fits"):
        detect(document, Candidates([Example]))

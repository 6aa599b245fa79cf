import io
import tracemalloc
from dataclasses import dataclass
from random import Random

import pytest

import pywire
from pywire import DecodeError, Message, decode, encode, guess_type, load
from pywire.binary.reader import read_root
from pywire.binary.strict import Misfit, strict_table
from pywire.files.diagnosis.evidence import Evidence, examine
from pywire.files.errors import MisfitError, UnguessedTypeError
from pywire.schemas.tensorflow import AttrValue, Example, GraphDef, NodeDef, TensorProto
from pywire.wire import MAX_DEPTH, MAX_SIZE, WireType, encode_field, encode_varint
from tests.samples import GRAPH_BYTES, small_graph


def is_misfit(cls, data):
    try:
        assert read_root(cls, strict_table(cls), data, MAX_DEPTH, MAX_SIZE) == decode(cls, data)
    except Misfit:
        return True
    return False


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
    assert is_misfit(cls, bytes.fromhex(data))


@pytest.mark.parametrize(
    ("cls", "data", "counts"),
    [
        (NodeDef, "1a0161 1a0161", Evidence(2)),
        (NodeDef, "0a0161 a00605 a00605", Evidence(1, unknown=2)),
        (GraphDef, "0a03 a00605", Evidence(1)),
        (GraphDef, "0a030a0161 0a030a0161", Evidence(4)),
        (GraphDef, "18ffffffffffffffffff01", Evidence(1)),
        (GraphDef, "22020801 22021002", Evidence(4, suspect=1)),
        (GraphDef, "1800", Evidence(1, unusual=1)),
        (AttrValue, "1800", Evidence(1)),
        (NodeDef, "2a030a0161", Evidence(2, unusual=1)),
        (TensorProto, "3a00", Evidence(1, unusual=1)),
        (TensorProto, "3a028100", Evidence(1, suspect=1)),
        (TensorProto, "3801", Evidence(1, unusual=1)),
        (TensorProto, "3a0101 3a0102", Evidence(2, suspect=1)),
    ],
)
def test_what_loses_nothing_is_only_counted(cls, data, counts):
    assert examine(cls, bytes.fromhex(data)) == counts
    assert not is_misfit(cls, bytes.fromhex(data))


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
            assert is_misfit(Numbers, data) == (number in too_wide)


def test_groups_are_checked_at_every_depth(tmp_path):
    group = "repeated group G = 1 { optional int32 a = 2; repeated group H = 3 { %s } }"
    source = 'syntax = "proto2"; message M { %s }' % (group % "optional int32 b = 4;")
    (tmp_path / "m.proto").write_text(source)
    cls = pywire.load_proto(tmp_path / "m.proto")["M"]
    data = bytes.fromhex("0b 1b 2001 1c 1b 2002 1c 1001 0c") * 2
    assert examine(cls, data) == Evidence(12)
    for size in range(1, len(data)):
        assert not examine(cls, data, sample_size=size).fault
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


@pytest.mark.parametrize("cls", [GraphDef, NodeDef, AttrValue, TensorProto, Example])
def test_the_strict_decoder_and_the_evidence_agree_on_changed_bytes(cls):
    dice, verdicts = Random(0), set()
    samples = [GRAPH_BYTES, *map(encode, small_graph().node), b"\x18\1", b"\x08\1\x3a\1\5"]
    for _ in range(3000):
        data = bytearray(b"".join(dice.choices(samples, k=dice.choice([1, 1, 2]))))
        data[dice.randrange(len(data))] = dice.choice([8, 10, 18, 24, 40, dice.randrange(256)])
        try:
            decode(cls, data)
        except DecodeError:
            continue
        verdicts.add(verdict := is_misfit(cls, bytes(data)))
        assert verdict == isinstance(examine(cls, bytes(data)).fault, MisfitError), data.hex()
    assert verdicts == {False, True}


@pytest.mark.parametrize(("size", "count"), [(1, 1000), (10**6, 1)])
def test_a_large_file_is_decoded_once_and_examined_only_for_a_guess(monkeypatch, size, count):
    decoded, walked = [], []

    def counting_decode(cls, *arguments):
        decoded.append(cls)
        return read_root(cls, *arguments)

    def counting_examine(*arguments):
        walked.append(found := examine(*arguments))
        return found

    monkeypatch.setattr("pywire.files.document.read_root", counting_decode)
    monkeypatch.setattr("pywire.files.document.examine", counting_examine)
    weights = AttrValue(tensor=TensorProto(tensor_content=bytes(size)))
    data = encode(GraphDef(node=[NodeDef(name="w", op="Const", attr={"value": weights})] * count))
    assert len(load(GraphDef, io.BytesIO(data)).node) == count
    assert (decoded, walked) == ([GraphDef], [])
    pywire.convert(io.BytesIO(data), io.BytesIO())
    assert decoded == [GraphDef] * 2 and sum(each.recognised for each in walked) < 5000


def test_a_tie_on_a_million_fields_is_found_without_reading_them():
    file = io.BytesIO(b"\x0a\x00" * 10**6)
    guess_type(io.BytesIO(GRAPH_BYTES))  # Imports are not to be counted.
    tracemalloc.start()
    with pytest.raises(UnguessedTypeError, match="equally"):
        guess_type(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


def test_a_long_list_is_not_taken_for_the_parts_of_one_message():
    with pytest.raises(UnguessedTypeError, match="no type fits"):
        guess_type(io.BytesIO(b"\x0a\x00" * 500), pywire.Registry([Example]))

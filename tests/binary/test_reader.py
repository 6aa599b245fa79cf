"""Edge cases of the wire format. Each is also put to upb, so the table cannot drift from it."""

import array
import mmap
import tracemalloc

import pytest
from google.protobuf.message import DecodeError as UpbError

from pywire import DecodeError, decode, encode
from pywire.schemas.tensorflow import GraphDef, TensorProto
from pywire.wire import encode_field
from tests.oracle import upb
from tests.samples import GRAPH_BYTES, Closed, M, Open

SAME = None

ACCEPTED = {
    "a varint padded to ten bytes": (M, "08 81808080808080808000", "0801"),
    "bits past the 64th": (M, "30 8180808080808080807e", "3001"),
    "too wide for an int32": (M, "08 8580808010", "0805"),
    "too wide for a sint32": (Open, "28 8380808010", "2803"),
    "a bool with only a high bit": (Open, "68 8080808010", "6801"),
    "a tag and a length padded to five bytes": (M, "d280808000 8180808000 61", "520161"),
    "the largest field number": (Open, "f8ffffff0f01", SAME),
    "a known field with the wrong wire type": (M, "0d01000000 0801", "0801 0d01000000"),
    "packed and unpacked, mixed": (M, "2001 22020203 2004", "220401020304"),
    "a scalar twice": (M, "0801 0802", "0802"),
    "a sub-message in two parts": (M, "2a020801 2a021002", "2a0408011002"),
    "lists in a split sub-message": (M, "5a022001 5a022002", "5a0422020102"),
    "two members of a oneof": (M, "3001 3a0161", "3a0161"),
    "a oneof's last member is zero": (M, "3a0161 3000", "3000"),
    "an empty member of a oneof": (M, "6a00", SAME),
    "a oneof's message twice": (M, "6a020801 6a021002", "6a0408011002"),
    "another member in between": (M, "6a020801 3001 6a021002", "6a021002"),
    "an empty map entry": (M, "4200", "42040a001000"),
    "an entry with no message": (Open, "9203030a0161", "9203050a01611200"),
    "a value before its key": (M, "420510020a0161", "42050a01611002"),
    "a key twice": (Open, "9203070a016112020801 9203070a016112021002", "9203070a016112021002"),
    "two values in an entry": (Open, "92030b0a0161 12020801 12021002", "9203090a0161120408011002"),
    "an entry with an extra field": (M, "42070a016110021801", SAME),
    "a proto2 string that is not UTF-8": (Closed, "1201ff", SAME),
    "a negative enum": (M, "18ffffffffffffffffff01", SAME),
    "an unnamed number of an open enum": (M, "1805", SAME),
    "an unnamed number of a closed enum": (Closed, "1805 1801", "1801 1805"),
    "the same in a packed field": (Closed, "2a03010502", "2a020102 2805"),
    "the same in a map": (Closed, "320408011005", SAME),
    "the same in a oneof": (Closed, "6001 5805", SAME),
    "an unknown field": (M, "0801 a00105", SAME),
    "unknown fields keep their padding, and go last": (M, "a0018500 0801", "0801 a0018500"),
    "an unknown group": (M, "a301 0807 a401", SAME),
    "a zero with no presence": (M, "0800 4d00000000", ""),
    "minus zero": (M, "4d00000080 710000000000000080", SAME),
    "a signalling NaN": (M, "4d0100a0ff 71010000000000f47f", SAME),
    "a signalling NaN in a packed field": (Open, "fa01040100a0ff", SAME),
    "a group in two parts": (Closed, "4b08014c 4b12004c", "4b080112004c"),
    "a MessageSet item, payload first": (
        Closed,
        "720a0b1a030a016110dc0b0c",
        "720a0b10dc0b1a030a01610c",
    ),
}

REFUSED = {
    "a payload cut short": (M, "52056162", "offset 1, s: 5 bytes declared, 2 remain"),
    "a length beyond the input": (M, "628080808008", "by: 2147483648 bytes declared, 0 remain"),
    "a length beyond its parent": (M, "5a025201 61", r"offset 3, me\.s: 1 bytes declared, 0"),
    "a varint beyond its parent": (M, "2a0108 0801", r"sub\.a: expected a varint"),
    "a varint of eleven bytes": (M, "08" + "80" * 10 + "00", "at most 10 bytes"),
    "a tag of six bytes": (M, "888080808000 01", "tag of at most 5 bytes"),
    "a length of six bytes": (M, "52 808080808000", "length of at most 5 bytes"),
    "a tag with bits past 32": (M, "8880808010 01", "field number from 1"),
    "a trailing zero byte": (M, "0801 00", "offset 2: expected a field number from 1"),
    "wire type 6": (M, "0e", "wire type from 0 to 5, found 6"),
    "wire type 7": (M, "0f", "wire type from 0 to 5, found 7"),
    "a fixed value cut short": (M, "110102", "x: expected a value of 8 bytes, 2 remain"),
    "a stray end of a group": (M, "0c", "not open here"),
    "a group closed by another": (M, "a301 ac01", "end of group 20, found the end of group 21"),
    "an unclosed group": (Closed, "4b0801", "part: expected the end of group 9"),
    "a packed varint cut short": (M, "22020180", "r: expected the rest of a varint"),
    "a packed float cut short": (Open, "fa0103000000", "value of 4 bytes, 3 remain"),
    "a long packed run cut short": (M, "2265" + "8101" * 50 + "80", "offset 102, r"),
    "a string that is not UTF-8": (M, "520261ff", "offset 3, s: expected UTF-8"),
    "an encoded surrogate": (M, "5203eda080", "expected UTF-8"),
    "a key that is not UTF-8": (M, "42030a01ff", "expected UTF-8"),
    "in a later map entry": (M, "42030a0161 42050a01621080", r'm\["b"\]: expected the rest'),
    "deep in a graph": (
        Open,
        "aa0200 aa020a 920307 0a0161 12027205",
        r'children\[1\]\.by_name\["a"\]\.one_string',
    ),
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_unusual_input_is_read_as_upb_reads_it(name):
    cls, given, expected = ACCEPTED[name]
    data = bytes.fromhex(given)
    expected = data if expected is SAME else bytes.fromhex(expected)
    assert encode(decode(cls, data)).hex() == expected.hex()
    assert upb(cls).FromString(data).SerializeToString().hex() == expected.hex()


@pytest.mark.parametrize("name", REFUSED)
def test_bad_input_is_refused_with_its_place(name):
    cls, given, message = REFUSED[name]
    with pytest.raises(DecodeError, match=message):
        decode(cls, bytes.fromhex(given))
    with pytest.raises(UpbError):
        upb(cls).FromString(bytes.fromhex(given))


def in_message(data):
    return encode_field(17, 2, data)


def in_group(data):
    return b"\xa3\6" + data + b"\xa4\6"


def in_map(data):
    return encode_field(50, 2, b"\x0a\1k" + encode_field(2, 2, data))


@pytest.mark.parametrize(("wrap", "most"), [(in_message, 100), (in_group, 100), (in_map, 50)])
def test_a_hundred_levels_are_the_limit(wrap, most):
    data = b""
    for _ in range(most):
        data = wrap(data)
    assert encode(decode(Open, data)) == data
    with pytest.raises(DecodeError, match="max_depth"):
        decode(Open, wrap(data))
    assert encode(decode(Open, wrap(data), max_depth=102), max_depth=102) == wrap(data)


def test_max_size_counts_bytes():
    with pytest.raises(DecodeError, match="at most 1 bytes"):
        decode(M, b"\x08\1", max_size=1)


@pytest.mark.parametrize("kind", [bytearray, memoryview, lambda data: array.array("B", data)])
def test_any_buffer_will_do(kind):
    graph = decode(GraphDef, kind(GRAPH_BYTES))
    assert type(graph.node[1].attr["value"].tensor.tensor_content) is bytes
    assert encode(graph) == GRAPH_BYTES


def test_text_is_no_buffer():
    with pytest.raises(DecodeError, match="expected bytes"):
        decode(M, "0801")


def test_a_large_payload_is_copied_only_once(tmp_path):
    size = 20_000_000
    data = encode(TensorProto(tensor_content=bytes(size)))
    graph = decode(GraphDef, GRAPH_BYTES)
    graph.node[1].attr["value"].tensor = decode(TensorProto, data)
    (tmp_path / "tensor").write_bytes(data)
    with (
        open(tmp_path / "tensor", "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
    ):
        for work in (
            lambda: decode(TensorProto, data),
            lambda: decode(TensorProto, mapped),
            lambda: encode(graph),
        ):
            tracemalloc.start()
            work()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            assert size < peak < 1.2 * size

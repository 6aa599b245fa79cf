import math
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pywire import EncodeError, decode, encode, from_json, from_text, load_proto, to_json, to_text
from pywire.schemas.tensorflow import GraphDef, NodeDef
from tests.oracle import upb
from tests.samples import GRAPH_BYTES, PROTOS, TYPES, Closed, E, M, Open, Sub, corpus


def test_a_decoded_message_keeps_its_order():
    message = decode(M, bytes.fromhex("30020801"))
    assert encode(message).hex() == "30020801"
    assert encode(message, deterministic=True).hex() == "08013002"


@pytest.mark.parametrize(
    "message", [M(oi=2, i=1), from_text(M, "oi: 2 i: 1"), from_json(M, '{"oi": 2, "i": 1}')]
)
def test_any_other_message_is_written_by_number(message):
    assert encode(message).hex() == "08013002"


def test_deterministic_maps_are_sorted_as_in_cpp():
    message = Open(
        by_int={10: "", -1: "", 2: ""}, by_name={"Tidx": Open(), "T": Open(), "": Open()}
    )
    again = decode(Open, encode(message, deterministic=True))
    assert (list(again.by_int), list(again.by_name)) == ([-1, 2, 10], ["", "T", "Tidx"])
    assert list(decode(Open, encode(message)).by_int) == [10, -1, 2]


def test_a_double_just_above_the_largest_float_rounds_down_to_it():
    message = Open(one_float=-math.inf, many_float=[math.inf, 3.4028235e38])
    again = decode(Open, encode(message))
    assert (again.one_float, *again.many_float) == (-math.inf, math.inf, 3.4028234663852886e38)


@pytest.mark.parametrize("size", [*range(115, 132), 16370, 16383, 16384, 65535, 65536, 2**21])
def test_lengths_of_every_width_are_as_upb_writes_them(size):
    inner = Open(one_bytes=bytes(size), many_string=["x" * size])
    message = Open(
        child=inner,
        children=[inner, Open(one_bytes=bytes(size))],
        by_name={"k": Open(one_bytes=bytes(size))},
    )
    data = encode(message)
    assert upb(Open).FromString(data).SerializeToString() == data
    assert decode(Open, data) == message


@pytest.mark.parametrize("name", ["int32", "int64", "uint32", "uint64", "sint32", "sint64"])
@pytest.mark.parametrize("bits", [7, 14, 21, 28, 31, 32, 49, 63, 64])
def test_long_packed_runs_are_as_upb_writes_them(name, bits):
    scalar = Open.__schema__.by_name[f"many_{name}"].scalar
    values = [(n * 0x9E3779B97F4A7C15 % 2**bits) >> n % bits for n in range(9000)]
    values = [min(value, scalar.high) for value in values]
    values += [scalar.low, max(scalar.low, -1)] * (bits > 31)
    data = upb(Open)(**{f"many_{name}": values}).SerializeToString()
    assert encode(Open(**{f"many_{name}": values})) == data
    assert getattr(decode(Open, data), f"many_{name}") == values


def misspelt():
    message = M(sub=Sub())
    message.sub.aa = 1
    return message


def circular():
    message = M()
    message.me = message
    return message


@pytest.mark.parametrize("write", [encode, to_text, to_json])
@pytest.mark.parametrize(
    ("message", "path", "reason"),
    [
        (M(i="1"), "i", "expected int32, found '1'"),
        (M(i=True), "i", "expected int32"),
        (M(i=1.0), "i", "expected int32"),
        (M(i=None), "i", "expected int32"),
        (M(i=2**31), "i", "from -2147483648 to 2147483647"),
        (M(x=-1), "x", "from 0 to"),
        (M(r=[1, 2**31]), "r[1]", "int32 from"),
        (M(r=[1] * 99 + [True]), "r[99]", "expected int32"),
        (M(r=[1] * 99 + [0.5]), "r[99]", "expected int32"),
        (M(s=b"a"), "s", "expected string"),
        (M(s="\ud800"), "s", "lone surrogate"),
        (M(by="a"), "by", "expected bytes"),
        (M(f="1"), "f", "expected float"),
        (M(m={1: 1}), "m[1]", "expected string"),
        (M(m=[]), "m", "expected a dict"),
        (M(sub=M()), "sub", "expected Sub"),
        (M(sub=Sub(b="x")), "sub.b", "expected int32"),
        (M(oi=1, os="a"), "os", "at most one member"),
        (M(unknown_fields=b"\x08"), "unknown_fields", "malformed"),
        (M(unknown_fields="x"), "unknown_fields", "expected bytes"),
        (NodeDef(input="abc"), "input", "expected a list"),
        (NodeDef(input=["a", 1]), "input[1]", "expected string"),
        (NodeDef(attr={"T": 1}), 'attr["T"]', "expected tensorflow.AttrValue"),
        (Open(one_bool=1), "one_bool", "expected bool"),
        (Open(many_float=[1.0, "x"]), "many_float[1]", "expected float"),
        (Open(colour=E.A), "colour", "expected open.Colour"),
        (Open(children=[Open(), None]), "children[1]", "expected open.All"),
        (Open(by_name={"k": Open(maybe="")}), 'by_name["k"].maybe', "expected int32"),
        (Closed(size=5), "size", "closed enum"),
        (misspelt(), "sub.aa", "no field 'aa'; did you mean 'a'"),
        (circular(), "me", "contains itself"),
        (b"bytes", "", "expected a message"),
    ],
)
def test_every_writer_refuses_a_bad_object_by_its_path(write, message, path, reason):
    with pytest.raises(EncodeError, match=reason) as caught:
        write(message)
    assert caught.value.path == path


def test_a_missing_required_field_is_read_but_not_written():
    message = decode(Closed, b"\x6a\0")
    assert message.strict == TYPES["closed.Strict"]()
    assert encode(message, partial=True) == b"\x6a\0"
    with pytest.raises(EncodeError, match=r"strict\.id: a required field"):
        encode(message)


@pytest.fixture
def busy_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(6) as pool:
        yield pool
    sys.setswitchinterval(interval)


def test_first_use_from_many_threads_is_safe(tmp_path, busy_threads):
    data = encode(Open(child=Open(colours=[1]), by_name={"a": Open(pick_int=3)}))
    barrier = threading.Barrier(6)

    def use(cls):
        barrier.wait()
        return encode(from_json(cls, to_json(from_text(cls, to_text(decode(cls, data))))))

    for attempt in range(8):
        source = (PROTOS / "open.proto").read_text().replace("package open", f"package p{attempt}")
        (tmp_path / "fresh.proto").write_text(source)
        cls = load_proto(tmp_path / "fresh.proto")[f"p{attempt}.All"]
        assert list(busy_threads.map(use, [cls] * 6)) == [data] * 6


def test_reading_in_one_thread_does_not_disturb_writing_in_another(busy_threads):
    graph = decode(GraphDef, GRAPH_BYTES * 300)
    expected = encode(graph), to_text(graph), to_json(graph)
    writers = [busy_threads.submit(write, graph) for write in (encode, to_text, to_json)]
    tensors = [node.attr["value"].tensor for node in graph.node if node.op == "Const"]
    assert not any(t.int_val or t.float_val or t.string_val for t in tensors)
    assert tuple(writer.result() for writer in writers) == expected


def test_real_files_keep_their_bytes(shared):
    for path, cls in corpus(shared, "binary"):
        data = path.read_bytes()
        assert encode(decode(cls, data)) == data, path.name

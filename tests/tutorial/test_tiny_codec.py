"""The tutorial's codec is the one in examples/, and it agrees with pywire in both directions."""

import ast
import runpy
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, strategies as st

import pywire
from pywire import fuzz
from pywire.schemas import tensorflow
from tests.samples import ROOT
from tests.test_docs import blocks

CODEC = ROOT / "examples/tiny_codec.py"
SOURCE = CODEC.read_text(encoding="utf-8")
BLOCKS = blocks((ROOT / "docs/wire-format.md").read_text(encoding="utf-8"))

tiny = SimpleNamespace(**runpy.run_path(str(CODEC)))
TYPES = pywire.load_proto(Path(__file__).with_name("node.proto"))
SCHEMAS = {"NodeDef": tiny.NODE_DEF, "AttrValue": tiny.ATTR_VALUE, "TensorProto": tiny.TENSOR_PROTO}
each_type = pytest.mark.parametrize("name", SCHEMAS)


def as_plain(value):
    """A value of pywire's as the tiny codec holds it: a message is a dict of what is set."""
    if isinstance(value, list):
        return [as_plain(each) for each in value]
    if isinstance(value, dict):
        return {key: as_plain(each) for key, each in value.items()}
    if not isinstance(value, pywire.Message):
        return value
    plain = {}
    for field in pywire.fields(type(value)):
        held = getattr(value, field.attribute)
        if held or (field.presence and held is not None):
            plain[field.name] = as_plain(held)
    return plain


def round_trip(name, data):
    return tiny.encode(SCHEMAS[name], tiny.decode(SCHEMAS[name], data))


def test_the_pieces_in_the_tutorial_are_the_whole_file_in_order():
    pieces = "".join(text for language, text in BLOCKS if language == "python")
    after_docstring = SOURCE.split('"""', 2)[2]
    assert list(filter(None, pieces.split("\n"))) == list(filter(None, after_docstring.split("\n")))


def test_the_tutorial_prints_the_real_loop_over_fields():
    (printed,) = [text for language, text in BLOCKS if language == "py"]
    reader = (ROOT / "pywire/binary/reader.py").read_text(encoding="utf-8")
    assert textwrap.indent(printed, " " * 8) in reader


def test_the_codec_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(SOURCE)))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [node.names[0].name for node in nodes if isinstance(node, ast.Import)]
    assert {module.partition(".")[0] for module in modules} <= sys.stdlib_module_names


@each_type
@given(data=st.data())
def test_it_writes_the_bytes_that_pywire_writes(name, data):
    message = data.draw(fuzz.messages(TYPES[f"tiny.{name}"]))
    assert tiny.encode(SCHEMAS[name], as_plain(message)) == pywire.encode(message)


@each_type
@given(data=st.data())
def test_it_reads_the_values_that_pywire_wrote(name, data):
    message = data.draw(fuzz.messages(TYPES[f"tiny.{name}"]))
    found = tiny.decode(SCHEMAS[name], pywire.encode(message))
    assert repr(found) == repr(as_plain(message))  # As text, a NaN equals itself.


@each_type
@given(data=st.data())
def test_it_reads_unusual_encodings(name, data):
    message = data.draw(fuzz.messages(TYPES[f"tiny.{name}"]))
    unusual = data.draw(fuzz.encodings(message))
    assert pywire.decode(type(message), round_trip(name, unusual)) == message


@each_type
@given(data=st.data())
def test_it_keeps_the_fields_of_tensorflows_full_schema(name, data):
    message = data.draw(fuzz.messages(getattr(tensorflow, name)))
    assert pywire.decode(type(message), round_trip(name, pywire.encode(message))) == message


@each_type
@given(data=st.data())
def test_it_refuses_malformed_bytes(name, data):
    bad = data.draw(fuzz.malformed(TYPES[f"tiny.{name}"]))
    with pytest.raises(ValueError):
        tiny.decode(SCHEMAS[name], bad.data)


@each_type
def test_the_fuzzer_finds_only_that_groups_are_refused(name):
    (finding,) = fuzz.check(TYPES[f"tiny.{name}"], lambda data: round_trip(name, data))
    assert finding.kind == "refused valid input"
    with pytest.raises(ValueError, match="wire type 3"):
        round_trip(name, finding.data)


def test_it_refuses_the_same_cuts_as_pywire():
    weights = pywire.load(tensorflow.GraphDef, ROOT / "examples/model.pb").node[1]
    data = pywire.encode(weights)
    for size in range(len(data)):
        try:
            node = pywire.decode(tensorflow.NodeDef, data[:size])
        except pywire.DecodeError:
            with pytest.raises(ValueError, match="cut short"):
                tiny.decode(tiny.NODE_DEF, data[:size])
        else:
            assert tiny.decode(tiny.NODE_DEF, data[:size]) == as_plain(node)


def test_it_reads_the_nodes_of_a_real_graph(shared):
    for node in pywire.load(tensorflow.GraphDef, shared / "corpus/graph_lstm_frozen.pb").node:
        data = pywire.encode(node)
        assert tiny.decode(tiny.NODE_DEF, data)["name"] == node.name
        assert pywire.decode(tensorflow.NodeDef, round_trip("NodeDef", data)) == node

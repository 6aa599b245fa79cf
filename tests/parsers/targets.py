"""For each parser, what must hold of any input, and some inputs to start from.

A target may raise `PywireError` only by way of `accepted`, that is, only from the parser itself.
"""

import gzip
import io
import tempfile
import zlib
from pathlib import Path

import numpy as np

import pywire
from pywire import PywireError, decode, encode, from_json, from_text, to_json, to_text
from pywire.files.inputs import open_input
from pywire.files.kinds import FRAMINGS
from pywire.files.options import ReadOptions
from pywire.files.reading import typed_input
from pywire.fuzz.cases import cases
from pywire.lab import assemble, disassemble, explain
from pywire.tensorflow import load_checkpoint, load_variables
from pywire.tensorflow.checkpoints.index_table import read_table
from pywire.text.raw import raw_text
from tests.checkpoint_writer import block, table, write_checkpoint
from tests.samples import EVERY_KIND, PROTOS, M

_FOLDER = tempfile.TemporaryDirectory()
_ARRAYS = {"parts": np.eye(2), "flags": [True], "words": np.array([b"a", b""], object)}
_SLICES = {"parts": [np.s_[:, 0:1], np.s_[:, 1:2]]}


def accepted(parse, *arguments, **options):
    try:
        return parse(*arguments, **options)
    except PywireError as error:
        assert str(error)
        return None


def choose(choices, data):
    """The first byte picks a schema, and the rest is the input."""
    return choices[data[0] % len(choices) if data else 0], data[1:]


def binary(data):
    cls, data = choose(EVERY_KIND, data)
    message = accepted(decode, cls, data)
    accepted(raw_text, data)
    assert explain(data, cls)
    if message is not None:
        assert decode(cls, encode(message, partial=True)) == message
        assert from_text(cls, to_text(message)) == message
        accepted(to_json, message)


def text(data):
    cls, data = choose(EVERY_KIND, data)
    accepted(from_text, cls, data, on_unknown=len)
    message = accepted(from_text, cls, data)
    if message is not None:
        assert from_text(cls, to_text(message)) == message
        encode(message, partial=True)


def json(data):
    cls, data = choose(EVERY_KIND, data)
    accepted(from_json, cls, data, ignore_unknown=True)
    message = accepted(from_json, cls, data)
    if message is not None:
        assert from_json(cls, to_json(message, indent=1)) == message


def proto(data):
    path = Path(_FOLDER.name, "fuzzed.proto")
    path.write_bytes(data)
    for cls in (accepted(pywire.load_proto, path, include=[PROTOS]) or {}).values():
        if issubclass(cls, pywire.Message):
            assert decode(cls, b"") == cls() == from_text(cls, "")


def protoscope(data):
    accepted(assemble, data)
    cls, data = choose([None, *EVERY_KIND], data)
    assert assemble(disassemble(data, cls)) == data


def framing(data):
    kind, data = choose(FRAMINGS, data)
    accepted(list, pywire.read_stream(M, io.BytesIO(data), kind, max_size=10**6))

    def in_any_format():
        with open_input(io.BytesIO(data), ReadOptions(framing=kind, max_size=10**6)) as input:
            return list(typed_input(input, M).messages())

    accepted(in_any_format)


def checkpoint(data):
    """The input is an index, a block of one, and an entry, so that checksums bar no way in."""
    prefix = write_checkpoint(Path(_FOLDER.name, "fuzzed"), _ARRAYS, slices=_SLICES)
    index = Path(f"{prefix}.index")
    sound = read_table(index.read_bytes())
    with_entry = block(sorted({**sound, b"fuzzed": data, b"parts": data}.items()))
    for content in (data, table([data]), table([with_entry])):
        index.write_bytes(content)
        tensors = accepted(load_checkpoint, prefix)
        for key in tensors or ():
            array = accepted(tensors.__getitem__, key)
            assert array is None or array.shape == tensors.shape(key)
        accepted(load_variables, prefix)


def _indexes():
    prefix = write_checkpoint(Path(_FOLDER.name, "seed"), _ARRAYS, slices=_SLICES)
    index = Path(f"{prefix}.index").read_bytes()
    entries = read_table(index)
    yield from (index, block(entries.items()), *entries.values())


def _written(write):
    for index, cls in enumerate(EVERY_KIND):
        for data in cases(cls, 100, seed=0):
            message = accepted(decode, cls, data)
            content = None if message is None else accepted(write, message)
            if content and len(content) < 2000:
                yield bytes([index]) + (content if isinstance(content, bytes) else content.encode())


def _streams():
    for index, kind in enumerate(FRAMINGS):
        file = io.BytesIO()
        pywire.write_stream([M(i=1), M(s="two")], file, kind)
        for data in (file.getvalue(), b'{"i": 1}\n{}\n', b"# record 0\ni: 1\n# record 1\n"):
            yield from (
                bytes([index]) + pack(data) for pack in (bytes, gzip.compress, zlib.compress)
            )


def _texts():
    yield from _written(to_text)
    yield b"\0one_string: <<END\na\nEND\nmany_int32: [1, -0x2]; child < 9 { 1: 0x00000001 } >"
    yield b"\1any { [type.googleapis.com/Sub] { a: 1 } }"


def _protos():
    for path in PROTOS.glob("*.proto"):
        yield path.read_bytes()
    yield (
        b'edition = "2024"; import public "small.proto"; import "google/protobuf/descriptor.proto";'
        b"extend google.protobuf.FileOptions { M m = 1000; } option (m) = { i: 1 };"
        b"local enum Kind { option allow_alias = true; KA = 0; KB = 0; reserved 2 to max; }"
        b"service S { rpc F(stream M) returns (.M) { option deprecated = true; } }"
    )


SEEDS = {
    binary: lambda: _written(encode),
    text: _texts,
    json: lambda: _written(to_json),
    proto: _protos,
    protoscope: lambda: _written(lambda message: disassemble(encode(message))),
    framing: _streams,
    checkpoint: _indexes,
}

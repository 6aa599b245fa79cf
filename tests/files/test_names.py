"""Every writer, with every kind of name: the file holds what its name says, or is not written."""

import gzip
import json
import lzma
import os
import zipfile
import zlib
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import pywire
from pywire import PywireError, dump, load, read_stream, tables, write_stream
from pywire.files.kinds import FOREIGN_KINDS
from pywire.schemas.tensorflow import Example, GraphDef
from pywire.tensorflow import to_example, write_examples
from tests.samples import GRAPH_BYTES, PROTOS, small_graph

OLD = b"\x18\x07"
GRAPH, EXAMPLE = small_graph(), to_example({"n": 1})
PLAIN_NAMES = "a a.pb a.bin a.config a.pbtxt a.txt a.json a.jsonl a.hex a.b64 a.tfrecord a.parquet"
OTHER_NAMES = "a.npz a.proto a.py a.csv a.yaml a.zst a.pb.xz a.tar.gz a.gz.gz A.JSON A.CSV.GZ"
NAMES = [
    *(name + suffix for name in PLAIN_NAMES.split() for suffix in ("", ".gz", ".zlib")),
    *OTHER_NAMES.split(),
]
ONE_MESSAGE = "none pb bin config pbtxt txt json jsonl hex b64"
BINARY_STREAM = "none pb bin config tfrecord"
DELIMITED = "--framing delimited"

# For each writer: what it writes, and the last suffixes (but for compression) that it takes.
WRITERS = {
    "dump": ("graph", ONE_MESSAGE, lambda name: dump(GRAPH, name)),
    "write_stream": ("records", BINARY_STREAM, lambda n: write_stream([EXAMPLE], n, "tfrecord")),
    "write_stream, delimited": (
        "records",
        "none pb bin config",
        lambda name: write_stream([EXAMPLE], name, "delimited"),
    ),
    "write_examples": ("records", BINARY_STREAM, lambda name: write_examples({"n": [1]}, name)),
    "tables.write": (
        "records",
        f"{BINARY_STREAM} parquet",
        lambda name: tables.write(
            Example, tables.decode(Example, [pywire.encode(EXAMPLE)]), name, "tfrecord"
        ),
    ),
    "convert()": ("graph", f"{ONE_MESSAGE} tfrecord parquet", lambda n: pywire.convert("g.in", n)),
    "convert": ("graph", f"{ONE_MESSAGE} tfrecord parquet", "convert g.in"),
    "convert, a stream": (
        "records",
        f"{ONE_MESSAGE} tfrecord parquet",
        f"convert e.tfrecord {DELIMITED} -o",
    ),
    "convert --raw": ("raw", "none config pbtxt txt", "convert --raw g.in"),
    "assemble": ("graph", "none pb bin config hex b64", "assemble g.protoscope"),
    "tf prune": ("graph", ONE_MESSAGE, "tf prune g.in {} --outputs layer/y"),
    "tf constants": ("archive", "npz", "tf constants g.in"),
    "schema, proto": ("source", "none txt proto", "schema small.proto --to proto -o"),
    "schema, python": ("source", "none txt py", "schema small.proto --to python -o"),
    "schema, descriptors": ("set", "none pb bin config", "schema small.proto --to descriptors -o"),
}


def unpacked(name):
    """The last suffix but for one of compression, and the content inside that compression."""
    data, (stem, suffix) = Path(name).read_bytes(), os.path.splitext(name.lower())
    if suffix in (".gz", ".zlib"):
        data = gzip.decompress(data) if suffix == ".gz" else zlib.decompress(data)
        suffix = os.path.splitext(stem)[1]
    return suffix[1:] or "none", data


def check_syntax(suffix, data):
    if suffix in ("json", "jsonl"):
        assert json.loads(data) and (suffix == "json" or data.count(b"\n") == 1)
    elif suffix in ("pbtxt", "txt", "hex", "b64", "proto", "py"):
        assert data.isascii() and data.replace(b"\n", b"").decode().isprintable()


def check_content(what, name, suffix, data, framing):
    cls, expected = (GraphDef, GRAPH) if what == "graph" else (Example, EXAMPLE)
    if what == "archive":
        assert zipfile.ZipFile(name).namelist() == ["layer/w.npy"]
    elif what == "set":
        assert b"small.proto" in data and load(pywire.guess_type(name), name).file
    elif what in ("raw", "source"):
        assert (b'1: "layer/y"' if what == "raw" else b" M") in data
    elif suffix == "parquet":
        assert pq.read_table(name).num_rows == 1
    elif suffix == "tfrecord":
        assert list(read_stream(cls, name, "tfrecord")) == [expected]
    elif what == "graph":
        assert load(cls, name) == expected
    else:
        pywire.convert(name, "back.tfrecord", cls, framing=framing)
        assert list(read_stream(cls, "back.tfrecord")) == [expected]


@pytest.mark.parametrize("writer", WRITERS)
def test_a_file_holds_what_its_name_says_or_keeps_its_old_content(cli, writer):
    what, suffixes, write = WRITERS[writer]
    Path("g.in").write_bytes(GRAPH_BYTES)
    Path("g.protoscope").write_text(pywire.lab.disassemble(GRAPH_BYTES))
    Path("small.proto").write_bytes((PROTOS / "small.proto").read_bytes())
    write_stream([EXAMPLE], "e.tfrecord")
    written = set()
    for name in NAMES:
        Path(name).write_bytes(OLD)
        if isinstance(write, str):
            words = write.format(name) if "{}" in write else f"{write} {name}"
            is_written = cli(*words.split()).status == 0
        else:
            try:
                is_written = write(name) is None
            except PywireError:
                is_written = False
        if is_written:
            suffix, data = unpacked(name)
            written.add(suffix)
            check_syntax(suffix, data)
            check_content(what, name, suffix, data, "delimited")
        else:
            assert Path(name).read_bytes() == OLD, name
    assert written == set(suffixes.split())
    assert not [name for name in os.listdir() if name.startswith(".")]


def test_no_name_of_another_format_takes_protobuf(tmp_path):
    for suffix in (suffix for kind in FOREIGN_KINDS for suffix in kind.suffixes.split()):
        with pytest.raises(PywireError, match="a file of this name is"):
            dump(GRAPH, tmp_path / f"a{suffix}", format="binary")
    assert not os.listdir(tmp_path)


def test_a_compression_that_pywire_lacks_is_left_to_a_pipe(cli):
    assert "| zstd >" in cli("convert", "-", "a.pb.zst", stdin=GRAPH_BYTES).err
    Path("a.tfrecord.zst").write_bytes(bytes.fromhex("28b52ffd 2002 110000 0801"))
    assert "zstd -dc" in cli("convert", "a.tfrecord.zst").err
    with pytest.raises(PywireError, match="zstd -dc"):
        list(read_stream(Example, "a.tfrecord.zst", "tfrecord"))


def test_an_open_file_is_compressed_by_its_name_unless_its_opener_does_that(tmp_path):
    with open(tmp_path / "a.pb.gz", "wb") as file:
        dump(GRAPH, file)
    assert gzip.decompress((tmp_path / "a.pb.gz").read_bytes()) == GRAPH_BYTES
    with lzma.open(tmp_path / "a.pb.xz", "wb") as file:
        dump(GRAPH, file)
    assert lzma.decompress((tmp_path / "a.pb.xz").read_bytes()) == GRAPH_BYTES

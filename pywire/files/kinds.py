"""The kinds of file, known by the suffix of a name or by a signature in the content.

Every reader and writer asks this table. The letter case of a name does not matter.
"""

from __future__ import annotations

import os
import re
from typing import Literal, NamedTuple, TypeAlias

from pywire.errors import Advice, PywireError, shown

Format: TypeAlias = Literal["binary", "text", "json"]
PastedFormat: TypeAlias = Literal["hex", "base64", "escaped"]
"""A way to write binary as printable text, as people paste it from a log or a debugger."""
FileFormat: TypeAlias = Format | PastedFormat
Framing: TypeAlias = Literal["delimited", "length32", "length32le", "grpc", "tfrecord"]
"""A way to mark where each record of a binary stream ends. See `framing.binary_records`."""
Compression: TypeAlias = Literal["gzip", "zlib"]

PASTED_FORMATS: tuple[PastedFormat, ...] = ("hex", "base64", "escaped")
FILE_FORMATS: tuple[FileFormat, ...] = ("binary", "text", "json", *PASTED_FORMATS)
FRAMINGS: tuple[Framing, ...] = ("delimited", "length32", "length32le", "grpc", "tfrecord")


class Kind(NamedTuple):
    """One kind of file."""

    description: str
    """A phrase for error messages, such as "a zip archive" in "this is a zip archive"."""
    suffixes: str = ""
    signature: bytes = b""
    """A regular expression for the start of the content."""
    format: FileFormat | None = None
    """The format that is written under such a name."""
    read_as: Format | None = None
    """The format that is read under such a name. If it is `None`, the content decides."""
    framing: Framing | None = None
    program: str = ""
    """For a compression that pywire lacks, the program that reads and writes it."""


UNKNOWN = Kind("any file")
BINARY = Kind("binary protobuf", ".pb .binpb .bin")
SETTINGS = Kind("a file of settings", ".config .conf .cfg")
JSON_LINES = Kind("JSON lines", ".jsonl .ndjson .jsonlines", format="json", read_as="json")
ANY_TEXT = Kind("text", ".txt .text", format="text")
TFRECORD = Kind("a TFRecord file", framing="tfrecord")
_PROTOBUF_KINDS = (
    BINARY,
    SETTINGS,
    JSON_LINES,
    Kind("JSON", ".json", format="json", read_as="json"),
    Kind("text", ".pbtxt .prototxt .txtpb .textproto", format="text", read_as="text"),
    ANY_TEXT,
    Kind("text", ".textpb .pbtext .prototext .asciipb .asciiproto", format="text"),
    Kind("hex", ".hex", format="hex"),
    Kind("base64", ".b64 .base64", format="base64"),
)

PARQUET = Kind("a Parquet file", ".parquet .pq", rb"PAR1")
NPZ = Kind("an archive of NumPy arrays", ".npz")
PROTO = Kind("a schema", ".proto")
PYTHON = Kind("Python source", ".py .pyi")
HTML = Kind("HTML or XML", ".html .htm", rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml)")
_GZIP_TWICE = Kind("compressed with gzip once more", "", rb"\x1f\x8b\x08", program="gzip")
_PICKLE = rb"\x80[\x02\x03]([\]}]q\x00|\x8a\x0a|c[\w.]+\n)|\x80[\x04\x05]\x95.{4}\x00{4}"
FOREIGN_KINDS = (
    PARQUET,
    NPZ,
    PROTO,
    PYTHON,
    HTML,
    Kind("XML", ".xml .svg"),
    _GZIP_TWICE,
    Kind("compressed with zstd", ".zst .zstd", rb"\x28\xb5\x2f\xfd", program="zstd"),
    Kind("compressed with bzip2", ".bz2", rb"BZh\d", program="bzip2"),
    Kind("compressed with xz", ".xz .lzma", rb"\xfd7zXZ\x00", program="xz"),
    Kind("compressed with LZ4", ".lz4", rb"\x04\x22\x4d\x18", program="lz4"),
    Kind("compressed with Snappy", ".snappy .sz", rb"\xff\x06\x00\x00sNaPpY", program="snzip"),
    Kind("compressed with Brotli", ".br", program="brotli"),
    Kind("a zip archive", ".zip .keras", rb"PK(\x03\x04|\x05\x06)"),
    Kind("a tar archive", ".tar .tgz", rb".{257}ustar(\x0000|  \x00)"),
    Kind("a 7-Zip archive", ".7z", rb"7z\xbc\xaf\x27\x1c"),
    Kind("a table in text", ".csv .tsv"),
    Kind("a spreadsheet", ".xlsx .xls .ods"),
    Kind("YAML", ".yaml .yml"),
    Kind("TOML", ".toml"),
    Kind("Markdown", ".md"),
    Kind("a drawing for Graphviz", ".dot"),
    Kind("a TFLite model, which is a FlatBuffer", ".tflite", rb".{4}TFL3"),
    Kind("an HDF5 file", ".h5 .hdf5", rb"\x89HDF\r\n"),
    Kind("an Arrow file", ".arrow .arrows .feather", rb"ARROW1"),
    Kind("an Avro file", ".avro", rb"Obj\x01"),
    Kind("an ORC file", ".orc"),
    Kind("MessagePack or CBOR", ".msgpack .cbor"),
    Kind("an SQLite database", ".sqlite .sqlite3", rb"SQLite format 3"),
    Kind("a NumPy array", ".npy", rb"\x93NUMPY"),
    Kind("a Python pickle", ".pkl .pickle", _PICKLE),
    Kind("a safetensors file", ".safetensors", rb".{4}\x00{4}\{\""),
    Kind("a GGUF model", ".gguf", rb"GGUF"),
    Kind("a PNG image", ".png", rb"\x89PNG"),
    Kind("a JPEG image", ".jpg .jpeg", rb"\xff\xd8\xff"),
    Kind("a PDF document", ".pdf", rb"%PDF-"),
    Kind(
        "a LevelDB table, such as a checkpoint's index",
        "",
        rb".*\x57\xfb\x80\x8b\x24\x75\x47\xdb\Z",
    ),
)
"""The kinds of file that are not protobuf, or that another program must unpack first."""

_COMPRESSIONS: dict[str, Compression] = {
    ".gz": "gzip",
    ".gzip": "gzip",
    ".zlib": "zlib",
    ".zz": "zlib",
}
_BY_SUFFIX = {
    suffix: kind for kind in _PROTOBUF_KINDS + FOREIGN_KINDS for suffix in kind.suffixes.split()
}


def compression_of_name(name: str) -> Compression | None:
    """Return the compression that a name asks for, such as gzip for `a.pb.gz`, or `None`."""
    return _COMPRESSIONS.get(os.path.splitext(name.lower())[1])


def suffix_of(name: str) -> str:
    """The last suffix, not counting one for gzip or zlib: `.json` for `A.JSON.gz`."""
    stem, suffix = os.path.splitext(name.lower())
    return os.path.splitext(stem)[1] if suffix in _COMPRESSIONS else suffix


def kind_of_name(name: str) -> Kind:
    """Return the kind of file that a name stands for. A last suffix such as `.gz` is ignored."""
    suffix = suffix_of(name)
    if suffix in _COMPRESSIONS:
        return _GZIP_TWICE
    kind = _BY_SUFFIX.get(suffix, UNKNOWN)
    # `.tfrec` and `tfevents` count anywhere in a name, as in `train.tfrecord-0-of-2`. But a known
    # suffix wins: `a.tfrecord.stats.pb` is one message about a TFRecord file.
    base = os.path.basename(name).lower()
    is_marked = ".tfrec" in base or "tfevents" in base
    if is_marked and (kind in (UNKNOWN, SETTINGS) or suffix == ".bin"):
        return TFRECORD
    return kind


def foreign_kind_of(data: bytes) -> Kind | None:
    """Return the kind in `FOREIGN_KINDS` whose signature `data` has, or `None`."""
    for kind in FOREIGN_KINDS:
        if kind.signature and re.match(kind.signature, data, re.DOTALL):
            return kind
    return None


def split_format(format: FileFormat) -> tuple[Format, PastedFormat | None]:
    """Split a file's format into the format of its messages and its pasted format, if any.

    `"hex"` gives `("binary", "hex")`, and `"json"` gives `("json", None)`.
    """
    if format == "hex" or format == "base64" or format == "escaped":
        return "binary", format
    if format not in FILE_FORMATS:
        raise PywireError(f"expected one of the formats {FILE_FORMATS}, found {shown(format)}")
    return format, None


def checked_framing(framing: Framing | None) -> Framing:
    """Return `framing` if it is valid. Otherwise raise an error that lists the framings."""
    if framing is None:
        error = PywireError(f"expected one of the framings {FRAMINGS}, found None")
        raise error.advise(Advice("name one with {}", framing=None))
    if framing not in FRAMINGS:
        raise PywireError(f"expected one of the framings {FRAMINGS}, found {shown(framing)}")
    return framing

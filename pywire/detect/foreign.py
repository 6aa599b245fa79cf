"""Files that people take for protobuf, and that are something else or have something in front."""

from __future__ import annotations

import re

from pywire.detect.evidence import is_well_formed
from pywire.errors import DecodeError
from pywire.wire import read_varint

_UNPACK = "; unpack it first"
_DECOMPRESS = "; decompress it first"
_SIGNATURES = {
    rb".{4}TFL3": "a TFLite model, which is a FlatBuffer",
    rb"\x89HDF\r\n": "an HDF5 file",
    rb"PK(?:\x03\x04|\x05\x06)": "a zip archive" + _UNPACK,
    rb".{257}ustar(?:\x0000|  \x00)": "a tar archive" + _UNPACK,
    rb"\x28\xb5\x2f\xfd": "compressed with zstd" + _DECOMPRESS,
    rb"BZh\d": "compressed with bzip2" + _DECOMPRESS,
    rb"\xfd7zXZ\x00": "compressed with xz" + _DECOMPRESS,
    rb"\x04\x22\x4d\x18": "compressed with LZ4" + _DECOMPRESS,
    rb"\xff\x06\x00\x00sNaPpY": "compressed with Snappy" + _DECOMPRESS,
    rb"\x1f\x8b\x08": "compressed with gzip once more" + _DECOMPRESS,
    rb"PAR1": "a Parquet file",
    rb"ARROW1": "an Arrow file",
    rb"Obj\x01": "an Avro file",
    rb"SQLite format 3": "an SQLite database",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\x02\x03](?:[\]}]q\x00|\x8a\x0a|c[\w.]+\n)": "a Python pickle",
    rb"\x80[\x04\x05]\x95.{4}\x00{4}": "a Python pickle",
    rb".{4}\x00{4}\{\"": "a safetensors file",
    rb"GGUF": "a GGUF model",
    rb"\x89PNG": "a PNG image",
    rb"\xff\xd8\xff": "a JPEG image",
    rb"%PDF-": "a PDF document",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|\?xml)": "HTML or XML",
}
_LEVELDB_FOOTER = bytes.fromhex("57fb808b247547db")
_KAFKA_ID_END = 5


def foreign_format(data: bytes) -> str | None:
    """What data is, in words that follow "it is", if its format is known not to be protobuf."""
    if data.endswith(_LEVELDB_FOOTER):
        return "a LevelDB table, such as the index of a checkpoint"
    found = (name for start, name in _SIGNATURES.items() if re.match(start, data, re.DOTALL))
    return next(found, None)


def kafka_header(data: bytes) -> tuple[int, int] | None:
    """The schema id and the size of the header that a Kafka schema registry puts before a message.

    header = 0x00 id:u32be zigzag(count) zigzag(index)...

    The indices choose one message of the `.proto`. A count of 0 stands for the first.
    """
    schema_id = int.from_bytes(data[1:_KAFKA_ID_END], "big")
    if data[:1] != b"\0" or not schema_id:
        return None
    try:
        count, size = read_varint(data, _KAFKA_ID_END, len(data))
        signs = count & 1
        for _ in range(count >> 1):
            index, size = read_varint(data, size, len(data))
            signs |= index & 1
    except DecodeError:
        return None
    return (schema_id, size) if not signs and is_well_formed(data[size:]) else None

"""Writes checkpoints by the rules of the format, with none of the code that reads them."""

import struct
from pathlib import Path

import numpy as np

from pywire import encode
from pywire.files.framing.crc import masked_crc
from pywire.schemas.tensorflow import BundleEntryProto, BundleHeaderProto, TensorSliceProto
from pywire.tensorflow import to_attr, to_shape
from pywire.wire import encode_varint

MAGIC = bytes.fromhex("57fb808b247547db")


def block(entries):
    """The entries of one block. Each key shares what it can with the one before."""
    parts, last = [], b""
    for key, value in entries:
        pairs = enumerate(zip(last, key, strict=False))
        shared = next((i for i, (a, b) in pairs if a != b), min(len(last), len(key)))
        parts += [*map(encode_varint, (shared, len(key) - shared, len(value))), key[shared:], value]
        last = key
    return b"".join(parts) + struct.pack("<II", 0, 1)


def table(blocks, last_keys=(b"\xff",), compression=b"\0"):
    """An index file of these data blocks, whose keys go up to `last_keys`."""
    data = bytearray()

    def add(content):
        handle = encode_varint(len(data)) + encode_varint(len(content))
        data.extend(content + compression + masked_crc(content + compression))
        return handle

    handles = zip(last_keys, map(add, blocks), strict=True)
    index = block(handles)
    footer = add(block([])) + add(index)
    return bytes(data) + footer.ljust(40, b"\0") + MAGIC


def index_of(entries, shards=1, endianness=0):
    """An index file for a dict from keys to BundleEntryProtos."""
    header = BundleHeaderProto(num_shards=shards, endianness=endianness)
    rows = sorted((key, encode(value)) for key, value in {b"": header, **entries}.items())
    groups = [rows[start : start + 16] for start in range(0, len(rows), 16)]
    return table(map(block, groups), [group[-1][0] for group in groups])


def stored(array, order="<"):
    """The bytes of an array in a shard, and those that its checksum is of."""
    if array.dtype != object:
        data = (array.byteswap() if order == ">" else array).tobytes()
        return data, data
    lengths = struct.pack(f"{order}{array.size}I", *map(len, array.flat))
    rest = masked_crc(lengths) + b"".join(array.flat)
    return b"".join(encode_varint(len(each)) for each in array.flat) + rest, lengths + rest


def write_checkpoint(prefix, arrays, shards=1, slices=None, order="<"):
    """Write a dict, or pairs, of keys and arrays. `slices` has lists of slices for some keys."""
    Path(prefix).parent.mkdir(parents=True, exist_ok=True)
    paths = [Path(f"{prefix}.data-{number:05}-of-{shards:05}") for number in range(shards)]
    for path in paths:
        path.write_bytes(b"")
    entries = {}

    def add(key, array):
        shard = len(entries) % shards
        data, summed = stored(array, order)
        entry = entries[key] = _entry(array, shard_id=shard, size=len(data))
        entry.crc32c = int.from_bytes(masked_crc(summed), "little")
        with paths[shard].open("ab") as file:
            entry.offset = file.tell()
            file.write(data)

    for name, value in arrays.items() if isinstance(arrays, dict) else arrays:
        array, parts = np.asarray(value), (slices or {}).get(name)
        for part in parts or ():
            add(_slice_key(name, part), array[part])
        if parts:
            entries[name.encode()] = _entry(array, slices=list(map(_slice, parts)))
        else:
            add(name.encode(), array)
    Path(f"{prefix}.index").write_bytes(index_of(entries, shards, int(order == ">")))
    return prefix


def _entry(array, **fields):
    return BundleEntryProto(dtype=to_attr(array.dtype).type, shape=to_shape(array.shape), **fields)


def _slice(part):
    Extent = TensorSliceProto.Extent
    extents = [Extent(start=s.start, length=s.stop - s.start) if s.stop else Extent() for s in part]
    return TensorSliceProto(extent=extents)


def _slice_key(name, part):
    def number(value):
        return bytes([0x80 + value]) if value < 64 else (0xC000 + value).to_bytes(2, "big")

    spans = [number(s.start) + number(s.stop - s.start) if s.stop else b"\x80\x7f" for s in part]
    return b"\0" + name.encode() + b"\0\1\1" + bytes([len(part)]) + b"".join(spans)

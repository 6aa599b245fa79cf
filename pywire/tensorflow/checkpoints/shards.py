"""Reads one tensor from a shard, which is a data file of a checkpoint. The layout depends on dtype:

    numbers   as in `tensor_content`, but in the checkpoint's byte order
    strings   a varint length for each, the masked CRC of those lengths, then all the strings
    variants  for each, a varint length, a VariantTensorDataProto, and the masked CRC so far

When a checksum is computed, each length is included as a number of fixed size, not as a varint.
"""

from __future__ import annotations

import struct
from pathlib import Path
from typing import Any

from pywire import decode
from pywire.files.framing.crc import masked_crc
from pywire.files.raw_bytes.sources import refuse_lfs_pointer
from pywire.schemas.tensorflow import BundleEntryProto, DataType, VariantTensorDataProto
from pywire.tensorflow.errors import CheckpointError
from pywire.tensorflow.tensors.dtypes import dtype_of
from pywire.tensorflow.tensors.elements import Complex, Element
from pywire.tensorflow.tensors.shapes import element_count, sizes_of
from pywire.wire import read_varint

_CRC = 4


def read_values(shard: Path, entry: BundleEntryProto, big_endian: bool) -> bytes | list[Any]:
    """Return the values of the tensor that `entry` describes, after verifying their checksum.

    Numbers are returned as little-endian bytes. Strings and variants are returned as a list.
    """
    dtype, count = dtype_of(entry.dtype), element_count(sizes_of(entry.shape))
    if dtype.element and entry.size != count * dtype.element.size:
        raise CheckpointError(f"expected {count * dtype.element.size} bytes, found {entry.size}")
    data = _read(shard, entry.offset, entry.size)
    order = ">" if big_endian else "<"
    values: bytes | list[Any]
    if dtype.element:
        values = _swapped(data, dtype.element) if big_endian else data
        summed = data
    elif dtype.type == DataType.DT_STRING:
        values, summed = _strings(data, count, order)
    else:
        values, summed = _variants(data, count, order)
    if int.from_bytes(masked_crc(summed), "little") != entry.crc32c:
        reason = "the tensor's bytes do not match their checksum; the file is damaged"
        raise CheckpointError(reason, shard)
    return values


def shard_size(shard: Path) -> int:
    """Return the size of a shard in bytes. Raises if the shard is missing."""
    if not shard.is_file():
        raise CheckpointError("this shard of the checkpoint is missing", shard)
    return shard.stat().st_size


def _read(shard: Path, offset: int, size: int) -> bytes:
    if min(offset, size) < 0:
        raise CheckpointError(
            f"expected a size and an offset from 0 up, found {size} bytes at {offset}"
        )
    present = shard_size(shard)
    with shard.open("rb") as file:
        if offset + size > present:
            refuse_lfs_pointer(file.read(100))
            reason = f"expected at least {offset + size} bytes, found {present}"
            raise CheckpointError(f"{reason}; the file is cut short", shard)
        file.seek(offset)
        return file.read(size)


def _swapped(data: bytes, element: Element) -> bytes:
    """Reverse the bytes of each number. The two halves of a complex number stay in their order."""
    width = element.size // 2 if isinstance(element, Complex) else element.size
    swapped = bytearray(len(data))
    for byte in range(width):
        swapped[byte::width] = data[width - 1 - byte :: width]
    return bytes(swapped)


def _strings(data: bytes, count: int, order: str) -> tuple[list[bytes], bytes]:
    """Return the strings of a tensor, and the bytes from which its checksum is computed."""
    lengths, position = [], 0
    for _ in range(count):
        length, position = read_varint(data, position, len(data))
        lengths.append(length)
    fixed = b"".join(struct.pack(order + ("Q" if n >> 32 else "I"), n) for n in lengths)
    summed = fixed + data[position:]
    strings, position = [], position + _CRC
    for length in lengths:
        strings.append(data[position : position + length])
        position += length
    _require_end(position, data)
    return strings, summed


def _variants(data: bytes, count: int, order: str) -> tuple[list[Any], bytes]:
    """Return the variants of a tensor, and the bytes from which its checksum is computed."""
    messages, summed, position = [], [], 0
    for _ in range(count):
        length, start = read_varint(data, position, len(data))
        position = start + length + _CRC
        messages.append(decode(VariantTensorDataProto, data[start : start + length]))
        summed += [struct.pack(order + "Q", length), data[start:position]]
    _require_end(position, data)
    return messages, b"".join(summed)


def _require_end(position: int, data: bytes) -> None:
    if position != len(data):
        reason = f"expected lengths that add up to {len(data)} bytes, found {position}"
        raise CheckpointError(f"{reason}, so the checksum cannot match; the file is damaged")

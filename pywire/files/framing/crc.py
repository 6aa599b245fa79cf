"""The checksum of TFRecord: a masked CRC-32C."""

from __future__ import annotations

from functools import cache


@cache
def _table() -> list[int]:
    table = list(range(256))
    for _ in range(8):
        table = [crc >> 1 ^ (0x82F63B78 if crc & 1 else 0) for crc in table]
    return table


def python_crc32c(data: bytes) -> int:
    """Return the CRC-32C (Castagnoli) of `data`. `zlib.crc32` computes a different CRC."""
    table = _table()
    crc = 0xFFFFFFFF
    for byte in data:
        crc = table[crc & 0xFF ^ byte] ^ crc >> 8
    return crc ^ 0xFFFFFFFF


try:
    from google_crc32c import value as _crc32c
except ImportError:
    _crc32c = python_crc32c


def masked_crc(data: bytes) -> bytes:
    """Return the checksum as TFRecord stores it: the CRC, rotated, plus a constant.

    This masking is done because a plain CRC is weak on data that itself contains CRCs.
    """
    crc: int = _crc32c(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8 & 0xFFFFFFFF).to_bytes(4, "little")

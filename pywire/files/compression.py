"""gzip and zlib, a chunk at a time, so that a small file cannot claim much memory."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator

from pywire.errors import DecodeError
from pywire.files.chunks import CHUNK
from pywire.files.names import GZIP_SUFFIXES, ZLIB_SUFFIXES

GZIP_MAGIC = b"\x1f\x8b\x08"

_GZIP, _ZLIB, _EITHER = 16 + zlib.MAX_WBITS, zlib.MAX_WBITS, 32 + zlib.MAX_WBITS
_BEYOND_CHANCE = 4096
"""Other data does not inflate without an error for this many bytes."""


def is_compressed(head: bytes, expect_zlib: bool) -> bool:
    """Whether data that starts with `head` is gzip or zlib.

    No message starts as gzip does, but many have the two bytes that RFC 1950 asks of zlib. So
    unless zlib is expected, `head` must inflate: up to a checksum that holds, or for a long way.
    """
    if len(head) < 2 or head[0] & 0x8F != 8 or (head[0] << 8 | head[1]) % 31:
        return head.startswith(GZIP_MAGIC)
    if expect_zlib:
        return True
    inflater = zlib.decompressobj()
    try:
        inflater.decompress(head[:_BEYOND_CHANCE])
    except zlib.error:
        return False
    return inflater.eof or len(head) >= _BEYOND_CHANCE


def deflated(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """`chunks`, compressed if a file of this name should be. Equal input gives equal output."""
    name = name.lower()
    if not name.endswith(GZIP_SUFFIXES + ZLIB_SUFFIXES):
        yield from chunks
        return
    compressor = zlib.compressobj(wbits=_GZIP if name.endswith(GZIP_SUFFIXES) else _ZLIB)
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


def inflated(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The content of all gzip members or zlib streams. All that precedes a fault is delivered."""
    inflater = zlib.decompressobj(_EITHER)
    done = 0
    for pending in chunks:
        step = CHUNK
        while pending:
            if inflater.eof:
                if not (pending := pending.lstrip(b"\0")):  # Padding, which gzip allows too.
                    break
                inflater = zlib.decompressobj(_EITHER)
            before = inflater.copy()
            try:
                content = inflater.decompress(pending[:step], 16 * CHUNK)
            except zlib.error as error:
                if step == 1:
                    raise DecodeError(f"the compressed data is damaged ({error})", done) from None
                # zlib discards the output of a call that fails, so repeat it byte by byte.
                inflater, step = before, 1
                continue
            rest = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            pending = rest + pending[step:]
            done += len(content)
            yield content
    if not inflater.eof:
        raise DecodeError("the compressed data is cut short", done)

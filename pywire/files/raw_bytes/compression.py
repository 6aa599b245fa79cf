"""Compressing and decompressing gzip and zlib, a chunk at a time, so that memory use stays low.

As in zlib, to deflate is to compress, and to inflate is to decompress.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator

from pywire.errors import DecodeError
from pywire.files.kinds import Compression
from pywire.files.raw_bytes.chunks import CHUNK

GZIP_MAGIC = b"\x1f\x8b\x08"

_WINDOW_BITS = {"gzip": 16 + zlib.MAX_WBITS, "zlib": zlib.MAX_WBITS}
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


def could_start_zlib(first_byte: int) -> bool:
    """Whether zlib data could start with this byte.

    By RFC 1950, the low four bits are 8 (for deflate), and the high four bits are at most 7.
    """
    return first_byte & 0x8F == 8


def has_zlib_header(head: bytes) -> bool:
    """Whether data starts with the two bytes that RFC 1950 asks for. Many messages do too."""
    return len(head) > 1 and could_start_zlib(head[0]) and (head[0] << 8 | head[1]) % 31 == 0


def inflates(head: bytes, enough: int) -> bool:
    """Whether `head` inflates with no error, and is either complete or `enough` bytes long."""
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        inflater.decompress(head)
    except zlib.error:
        return False
    return inflater.eof or len(head) >= enough


def deflated(chunks: Iterable[bytes], compression: Compression) -> Iterator[bytes]:
    """Yield `chunks`, compressed. There is no timestamp, so equal input gives equal output."""
    compressor = zlib.compressobj(wbits=_WINDOW_BITS[compression])
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


def inflated(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the decompressed content of one or more gzip or zlib streams in a row.

    If the data is damaged, all the content before the damage is yielded before the error is raised.
    """
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    done = 0
    for pending in chunks:
        step, has_more_output = CHUNK, False
        while pending or has_more_output:
            if inflater.eof:
                pending = pending.lstrip(b"\0")  # Padding, which the gzip program allows too.
                if not pending:
                    break
                inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            before = inflater.copy()
            try:
                content = inflater.decompress(pending[:step], CHUNK)
            except zlib.error as error:
                if step == 1:
                    raise DecodeError(f"the compressed data is damaged ({error})", done) from None
                # zlib discards the output of a call that fails, so repeat it byte by byte.
                inflater, step = before, 1
                continue
            rest = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            pending = rest + pending[step:]
            has_more_output = len(content) == CHUNK
            done += len(content)
            yield content
    if not inflater.eof:
        raise DecodeError("the compressed data is cut short", done)

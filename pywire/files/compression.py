"""gzip and zlib, a chunk at a time, so that a small file cannot claim much memory."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator

from pywire.errors import DecodeError

GZIP_MAGIC = b"\x1f\x8b\x08"
CHUNK = 65536

_GZIP, _ZLIB, _EITHER = 16 + zlib.MAX_WBITS, zlib.MAX_WBITS, 32 + zlib.MAX_WBITS
_BY_SUFFIX = {".gz": _GZIP, ".gzip": _GZIP, ".zlib": _ZLIB, ".zz": _ZLIB}


def split_name(name: str) -> tuple[str, str]:
    """A file's name in lower case, and apart from it the suffix that asks for compression."""
    name = name.lower()
    suffix = next(filter(name.endswith, _BY_SUFFIX), "")
    return name.removesuffix(suffix), suffix


def is_zlib(head: bytes) -> bool:
    """Whether data starts as RFC 1950 says. So do some messages, so this is no proof."""
    return len(head) > 1 and head[0] & 0x8F == 8 and (head[0] << 8 | head[1]) % 31 == 0


def deflated(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """`chunks`, compressed if a file of this name should be. Equal input gives equal output."""
    suffix = split_name(name)[1]
    if not suffix:
        yield from chunks
        return
    compressor = zlib.compressobj(wbits=_BY_SUFFIX[suffix])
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
                # zlib discards the output of a call that fails, so creep up on the fault.
                inflater, step = before, 1
                continue
            rest = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            pending = rest + pending[step:]
            done += len(content)
            yield content
    if not inflater.eof:
        raise DecodeError("the compressed data is cut short", done)


def inflate(data: bytes, max_size: int) -> bytes:
    """The whole content. It is measured first, so content past the limit is never held."""

    def content() -> Iterator[bytes]:
        return inflated(data[start : start + CHUNK] for start in range(0, len(data), CHUNK))

    for _ in limited(content(), max_size):
        pass
    return b"".join(content())


def limited(chunks: Iterable[bytes], max_size: int) -> Iterator[bytes]:
    """`chunks`, until there have been more than `max_size` bytes."""
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > max_size:
            raise DecodeError(f"expected at most {max_size} bytes (max_size), found more")
        yield chunk

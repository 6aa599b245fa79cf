"""However a stream is cut into chunks, `StreamDecoder` reads it as `read_stream` does."""

import gzip
import io
import tracemalloc
from itertools import pairwise

import pytest
from hypothesis import given, strategies as st

from pywire import DecodeError, PywireError, StreamDecoder, frame, read_stream
from pywire.files.framing.binary_records import tfrecord_frames
from pywire.files.kinds import FRAMINGS
from tests.samples import M

MESSAGES = [M(i=1), M(), M(by=bytes(130)), M(s="last")]
PAYLOADS = st.sampled_from([*MESSAGES, b"\x52\x05", b"\xff", M(by=bytes(400))])
GRPC_EXTRAS = [
    b"\1" + frame(gzip.compress(b"\x08\2", mtime=0), "length32"),
    b"\1" + frame(b"no gzip", "length32"),
    b"\x80" + frame(b"grpc-status: 0\r\n", "length32"),
    b"\x80" + frame(b"grpc-status: 5\r\n", "length32"),
]


@st.composite
def streams(draw, framing):
    frames = st.builds(frame, PAYLOADS, st.just(framing))
    if framing == "grpc":
        frames |= st.sampled_from(GRPC_EXTRAS)
    data = bytearray(b"".join(draw(st.lists(frames, max_size=6))))
    if len(data) > 1 and draw(st.booleans()):
        # The first byte stays, so that the stream does not come to look compressed.
        data[draw(st.integers(1, len(data) - 1))] ^= draw(st.integers(1, 255))
    return bytes(data[: draw(st.just(len(data)) | st.integers(0, len(data)))])


def outcome(read, skips):
    """The messages, the errors that were skipped, and the error that ended the reading."""
    messages, skipped, last = [], [], None
    try:
        messages.extend(read(on_damage=skipped.append if skips else None, max_size=300))
    except DecodeError as error:
        last = error
    for error in filter(None, [*skipped, last]):
        error.file = ""
    return messages, list(map(str, skipped)), type(last), str(last)


def fed(chunks, framing, **options):
    decoder = StreamDecoder(M, framing, **options)
    for chunk in chunks:
        yield from decoder.feed(chunk)
    decoder.close()


@pytest.mark.parametrize("framing", FRAMINGS)
@given(data=st.data(), skips=st.booleans())
def test_any_cutting_gives_the_same_messages_and_errors(tmp_path_factory, framing, data, skips):
    stream = data.draw(streams(framing))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)))))
    (path := tmp_path_factory.getbasetemp() / "stream").write_bytes(stream)
    expected = outcome(lambda **options: read_stream(M, path, framing, **options), skips)
    for bounds in ([0, *cuts, len(stream)], range(len(stream) + 1)):
        chunks = [stream[start:stop] for start, stop in pairwise(bounds)]
        assert outcome(lambda c=chunks, **options: fed(c, framing, **options), skips) == expected
    file = io.BytesIO(stream)
    assert outcome(lambda **options: read_stream(M, file, framing, **options), skips) == expected


def test_a_flipped_bit_anywhere_in_many_tfrecords_is_found_as_in_one():
    data = tfrecord_frames([b"\x08\1", b"", b"\x08\2" * 20])
    assert list(fed([data], "tfrecord")) == [M(i=1), M(), M(i=2)]
    for index in range(len(data)):
        damaged = data[:index] + bytes([data[index] ^ 4]) + data[index + 1 :]
        at_once, bytewise = [damaged], [bytes([byte]) for byte in damaged]
        first, second = (
            outcome(lambda c=chunks, **options: fed(c, "tfrecord", **options), False)
            for chunks in (at_once, bytewise)
        )
        assert first == second and "corrupt" in first[-1]


def test_a_message_comes_with_its_last_byte():
    decoder = StreamDecoder(M, "length32le")
    assert decoder.feed(bytes.fromhex("02000000 08")) == []
    assert decoder.feed(memoryview(bytes.fromhex("01 00000000 02"))) == [M(i=1), M()]
    with pytest.raises(DecodeError, match="record 2, offset 10: cut short"):
        decoder.close()


def test_the_messages_before_a_fault_are_not_lost_and_the_fault_stays():
    decoder = StreamDecoder(M, "delimited")
    assert decoder.feed(b"\2\x08\1" + b"\1\xff" + b"\2\x08\2") == [M(i=1)]
    for call in (lambda: decoder.feed(b""), lambda: decoder.feed(b"\0"), decoder.close):
        with pytest.raises(DecodeError, match="record 1"):
            call()


def test_bad_arguments_are_refused():
    with pytest.raises(PywireError, match="framings"):
        StreamDecoder(M, "varint")
    with pytest.raises(PywireError, match="framings"):
        frame(M(), "varint")
    with pytest.raises(DecodeError, match="expected bytes"):
        StreamDecoder(M, "grpc").feed("text")


def test_a_compressed_grpc_frame_past_the_limit_claims_little_memory():
    data = b"\1" + frame(gzip.compress(bytes(30_000_000), 1), "length32")
    tracemalloc.start()
    with pytest.raises(DecodeError, match="max_size"):
        StreamDecoder(M, "grpc", max_size=29_000_000).feed(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000

import gzip
import io
import tracemalloc

import pytest

from pywire import DecodeError, EncodeError, PywireError, frame, read_stream, write_stream
from pywire.files.framing.crc import masked_crc, python_crc32c
from pywire.files.kinds import FRAMINGS
from tests.samples import M, corpus, golden

MESSAGES = [M(i=1), M(), M(by=bytes(100_000)), M(s="last")]


def written(messages, framing):
    file = io.BytesIO()
    write_stream(messages, file, framing)
    return file.getvalue()


def until_fault(items):
    delivered = []
    try:
        delivered.extend(items)
    except DecodeError as error:
        return delivered, error
    return delivered, None


def test_the_checksum_is_castagnolis():
    assert python_crc32c(b"123456789") == 0xE3069283
    assert masked_crc(b"123456789") == (0xC78AB0E5).to_bytes(4, "little")


@pytest.mark.parametrize(
    ("framing", "data"),
    [("delimited", "020801"), ("length32", "000000020801"), ("grpc", "00000000020801")],
)
def test_a_frame_is_as_specified(framing, data):
    assert written([M(i=1)], framing).hex() == data


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize("name", ["s", "s.gz", "s.zlib"])
def test_a_stream_reads_back(tmp_path, framing, name):
    write_stream(iter(MESSAGES), tmp_path / name, framing=framing)
    assert list(read_stream(M, tmp_path / name, framing=framing)) == MESSAGES


@pytest.mark.parametrize("name", ["a.tfrecord", "A.TFRecords-0-of-2.zz", "events.out.tfevents.1"])
def test_a_name_can_imply_the_framing(tmp_path, name):
    write_stream(MESSAGES, tmp_path / name)
    assert list(read_stream(M, tmp_path / name, "tfrecord")) == MESSAGES
    with pytest.raises(PywireError, match="framings"):
        write_stream(MESSAGES, tmp_path / "plain")


@pytest.mark.parametrize("framing", FRAMINGS)
def test_a_cut_anywhere_raises_after_the_good_records(framing):
    first, whole = written([M(i=1)], framing), written([M(i=1), M(by=bytes(130))], framing)
    for size in range(len(first) + 1, len(whole)):
        delivered, error = until_fault(read_stream(M, io.BytesIO(whole[:size]), framing))
        assert (delivered, error.record, error.offset) == ([M(i=1)], 1, len(first))


def test_a_bad_payload_is_placed_in_the_stream():
    _, error = until_fault(read_stream(M, io.BytesIO(b"\2\x08\1\2\x52\5"), "delimited"))
    assert str(error) == "record 1, offset 5, s: 5 bytes declared, 0 remain"


def test_a_bad_gzip_trailer_comes_after_every_record():
    data = gzip.compress(written(MESSAGES, "tfrecord"))[:-8] + bytes(8)
    delivered, error = until_fault(read_stream(M, io.BytesIO(data), "tfrecord"))
    assert delivered == MESSAGES and "damaged" in error.reason


@pytest.mark.parametrize("size", [0x088B1F, 0x9C78])
def test_a_length_that_looks_like_compression_is_a_length(size):
    message = M(by=bytes(size - 4))
    assert list(read_stream(M, io.BytesIO(written([message], "tfrecord")), "tfrecord")) == [message]


def test_a_compressed_grpc_frame_is_read():
    data = b"\1" + frame(gzip.compress(b"\x08\1"), "grpc")[1:]
    assert list(read_stream(M, io.BytesIO(data), "grpc")) == [M(i=1)]


def test_a_failed_write_names_the_record_and_keeps_the_old_file(tmp_path):
    (tmp_path / "s").write_text("old")
    with pytest.raises(EncodeError, match=r"^record 1, i: "):
        write_stream([M(), M(i="x")], tmp_path / "s", "grpc")
    assert (tmp_path / "s").read_text() == "old"


def test_memory_does_not_grow_with_the_stream(tmp_path):
    peaks = []
    for count in (2_000, 20_000):
        write_stream([M(by=bytes(100))] * count, tmp_path / "s.tfrecord")
        tracemalloc.start()
        assert sum(1 for _ in read_stream(M, tmp_path / "s.tfrecord")) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_record_files_read_as_in_tensorflow_except_that_no_end_is_lost(shared):
    silent_losses = {"cut_in_length", "cut_in_length_crc", "gzip_without_trailer"}
    rows = golden(shared, "records.jsonl")
    for row in rows:
        file = io.BytesIO(bytes.fromhex(row["hex"]))
        frames, error = until_fault(read_stream(bytes, file, "tfrecord"))
        expected, fails = row["records"], bool(row["error"]) or row["name"] in silent_losses
        if "_read_as_" in row["name"]:
            expected, fails = rows[0]["records"], False
        if row["name"] == "zlib_two_streams":
            expected *= 2
        assert ([payload.hex() for payload in frames], bool(error)) == (expected, fails), row[
            "name"
        ]


def test_real_record_files_keep_their_bytes(shared):
    for path, cls in corpus(shared, "tfrecord"):
        data = path.read_bytes()
        is_same = written(read_stream(cls, path), "tfrecord") == (
            gzip.decompress(data) if path.suffix == ".gz" else data
        )
        assert is_same, path.name


def test_a_file_that_takes_a_little_at_a_time_gets_everything():
    class Slow(io.RawIOBase):
        data = b""

        def write(self, data):
            self.data += data[:1000]
            return len(data[:1000])

    file = Slow()
    write_stream(MESSAGES, file, "grpc")
    assert file.data == written(MESSAGES, "grpc")


@pytest.mark.parametrize("file", [b"\0", io.StringIO()])
def test_what_is_no_binary_file_is_refused(file):
    with pytest.raises(PywireError, match="a binary file"):
        list(read_stream(M, file, "grpc"))


@pytest.mark.parametrize("framing", FRAMINGS)
def test_records_pass_as_they_are(framing):
    records = [b"\xff is no message", b"", bytearray(b"\x08\1")]
    assert list(read_stream(bytes, io.BytesIO(written(records, framing)), framing)) == records


@pytest.mark.parametrize("opener", [gzip.open, open])
def test_a_record_of_88_bytes_is_not_taken_for_zlib(tmp_path, opener):
    records = [b"\x09" + bytes(range(87)), b"more"]
    with opener(tmp_path / "s.gz", "wb") as file:
        write_stream(records, file, "delimited")
    with opener(tmp_path / "s.gz", "rb") as file:
        assert list(read_stream(bytes, file, "delimited")) == records


@pytest.mark.parametrize("name", ["w.jsonl", "w.pbtxt.gz", "w.txt"])
def test_a_name_for_text_takes_no_binary_stream(tmp_path, name):
    with pytest.raises(PywireError, match="a file of this name holds"):
        write_stream(MESSAGES, tmp_path / name, "delimited")
    assert not list(tmp_path.iterdir())


def test_reading_goes_on_only_while_frames_can_be_trusted():
    frames = [bytearray(frame(data, "tfrecord")) for data in (b"\x08\1", b"", b"\x08", b"", b"")]
    frames[1][-1] ^= 1
    frames[4][8] ^= 1
    skipped = []
    stream = read_stream(M, io.BytesIO(b"".join(frames)), on_damage=skipped.append)
    delivered, error = until_fault(stream)
    assert (delivered, error.record) == ([M(i=1), M()], 4)
    assert [(each.record, each.offset) for each in skipped] == [(1, 18), (2, 47)]


@pytest.mark.parametrize("framing", FRAMINGS)
def test_a_record_is_delivered_without_waiting_for_the_next(framing):
    class Socket:
        arrived = iter(written([M(i=1)], framing))

        def read(self, size):
            return bytes([next(self.arrived)])  # One more would raise.

    assert next(read_stream(M, Socket(), framing)) == M(i=1)


def test_a_length_claims_no_memory_before_its_bytes_arrive():
    tracemalloc.start()
    _, error = until_fault(read_stream(M, io.BytesIO(b"\x7f\xff\xff\xff\0"), "length32"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "cut short" in error.reason and peak < 10**6

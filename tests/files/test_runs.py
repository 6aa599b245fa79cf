"""Reading many frames at a time gives the records and the errors of reading them one by one."""

import gzip

import pytest

from pywire import DecodeError
from pywire.files.compression import inflated
from pywire.files.framing import FRAMINGS, frame, read_frames, read_runs, tfrecord_frames

PAYLOADS = [b"first", b"", b"x" * 40, b"ab", b"", b"last"]
DATA = b"".join(frame(payload, "tfrecord") for payload in PAYLOADS)


def outcome(records):
    found = []
    try:
        found.extend(records)
    except DecodeError as error:
        found.append((type(error), str(error)))
    return found


def in_runs(chunks, framing="tfrecord", max_size=100):
    for first, places, contents in read_runs(chunks, framing, max_size):
        yield from zip(range(first, first + len(places)), places, contents, strict=True)


def test_many_frames_are_written_as_each_is():
    assert tfrecord_frames(PAYLOADS) == DATA


def test_the_frames_at_hand_come_as_one_run():
    assert [run.contents for run in read_runs([DATA], "tfrecord", 100)] == [
        PAYLOADS[:1],
        PAYLOADS[1:],
    ]


@pytest.mark.parametrize("framing", FRAMINGS)
def test_it_does_not_matter_where_the_chunks_end(framing):
    data = b"".join(frame(payload, framing) for payload in PAYLOADS)
    expected = list(read_frames([data], framing, 100))
    for cut in range(len(data)):
        assert list(in_runs([data[:cut], data[cut:]], framing)) == expected


def test_a_fault_anywhere_gives_the_same_records_and_error():
    for index in range(len(DATA)):
        for data in (DATA[:index], DATA[:index] + bytes([DATA[index] ^ 4]) + DATA[index + 1 :]):
            assert outcome(in_runs([data])) == outcome(read_frames([data], "tfrecord", 100))
    assert outcome(in_runs([DATA], max_size=39)) == outcome(read_frames([DATA], "tfrecord", 39))
    packed = gzip.compress(DATA)
    for size in range(len(packed)):
        expected = outcome(read_frames(inflated([packed[:size]]), "tfrecord", 100))
        assert outcome(in_runs(inflated([packed[:size]]))) == expected

"""Sockets, pipes and open files: nothing is read ahead, and no record is kept waiting."""

import asyncio
import gzip
import io
import socket
import subprocess
import sys
import threading

import pytest

from pywire import PywireError, frame, read_stream
from pywire.files.kinds import FRAMINGS
from tests.samples import PROTOS, M

# As a delimited length, 31 is gzip's first byte, and 8 and 120 can be zlib's.
MESSAGES = [M(by=bytes(size - 2)) for size in (31, 8, 120)] + [M(), M(i=1), M(by=bytes(70_000))]


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize("buffering", [0, -1])
def test_no_byte_past_a_record_is_taken_from_an_open_file(tmp_path, framing, buffering):
    frames = [frame(message, framing) for message in MESSAGES]
    (tmp_path / "s").write_bytes(b"".join(frames) + b"the rest")
    with open(tmp_path / "s", "rb", buffering) as file:
        assert [next(read_stream(M, file, framing)) for _ in MESSAGES] == MESSAGES
        assert file.read() == b"the rest"


@pytest.mark.parametrize("framing", FRAMINGS)
def test_each_record_of_a_socket_can_be_read_by_a_call_of_its_own(framing):
    ours, theirs = socket.socketpair()
    ours.settimeout(30)
    with ours, theirs, ours.makefile("rb") as file:
        theirs.sendall(b"".join(frame(message, framing) for message in MESSAGES[:-1]))
        assert [next(read_stream(M, file, framing)) for _ in MESSAGES[:-1]] == MESSAGES[:-1]


def test_a_first_length_that_is_the_signature_of_gzip_is_a_length():
    data = frame(message := M(by=bytes(0x088B1F - 4)), "length32le")
    assert data.startswith(gzip.compress(b"")[:4])
    for stored in (data, gzip.compress(data)):
        assert list(read_stream(M, io.BytesIO(stored), "length32le")) == [message]


@pytest.mark.parametrize("buffering", [0, -1])
def test_a_socket_that_does_not_block_is_sent_to_the_stream_decoder(buffering):
    ours, theirs = socket.socketpair()
    ours.setblocking(False)
    with ours, theirs, ours.makefile("rb", buffering) as file:
        for source in (file, ours):
            with pytest.raises(PywireError, match="StreamDecoder"):
                next(read_stream(M, source, "delimited"))


def test_an_asyncio_reader_is_sent_to_the_stream_decoder():
    async def read():
        return next(read_stream(M, asyncio.StreamReader(), "delimited"))

    with pytest.raises(PywireError, match="StreamDecoder"):
        asyncio.run(read())


@pytest.mark.parametrize("framing", [*FRAMINGS, "json"])
def test_a_live_pipe_is_printed_as_it_comes(framing):
    words = ["convert", "-", "--proto", PROTOS / "small.proto", "-t", "M", "--to", "json"]
    words += ["--framing", "delimited" if framing == "json" else framing, "--limit", "3"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-m", "pywire", *words], **pipes) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        try:
            for number in (1, 2, 3):
                line = b'{"i": %d}\n' % number
                process.stdin.write(line if framing == "json" else frame(M(i=number), framing))
                assert process.stdout.readline() == line
            assert process.wait() == 0
        finally:
            watchdog.cancel()

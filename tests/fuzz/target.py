"""A persistent harness. Its arguments name the faults to plant."""

import os
import signal
import struct
import sys
import time
from dataclasses import dataclass

from pywire import BYTES, FIXED64, INT32, DecodeError, Message, decode, encode, field


@dataclass
class Small(Message):
    i: int = field(1, INT32)
    x: int = field(2, FIXED64)
    by: bytes = field(3, BYTES)


def reply(data, faults):
    try:
        message = decode(Small, data)
    except DecodeError:
        return struct.pack("<i", -1)
    if "crash" in faults and message.x == 2**63:
        os.kill(os.getpid(), signal.SIGKILL)
    if "raise" in faults and message.x == 2**32:
        raise OverflowError("x is too wide")
    if "hang" in faults and message.by == b"\xfb\xff":
        time.sleep(600)
    if "change" in faults:
        message.i = max(message.i, 0)
    return struct.pack("<i", len(encode(message))) + encode(message)


if __name__ == "__main__":
    with open("starts", "a") as starts:
        starts.write(".")
    while header := sys.stdin.buffer.read(4):
        sys.stdout.buffer.write(
            reply(sys.stdin.buffer.read(*struct.unpack("<i", header)), sys.argv)
        )
        sys.stdout.buffer.flush()

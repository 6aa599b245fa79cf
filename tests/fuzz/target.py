"""A persistent harness for `M`. Its arguments name the faults to plant."""

import os
import signal
import sys
import time

import pywire
from pywire.fuzz.processes import LENGTH

M = pywire.load_proto(sys.argv[1])["M"]
faults = sys.argv[2:]

with open("starts", "a") as starts:
    starts.write(".")

while header := sys.stdin.buffer.read(LENGTH.size):
    try:
        message = pywire.decode(M, sys.stdin.buffer.read(*LENGTH.unpack(header)))
    except pywire.DecodeError:
        sys.stdout.buffer.write(LENGTH.pack(-1))
    else:
        if "crash" in faults and message.x == 2**63:
            os.kill(os.getpid(), signal.SIGKILL)
        if "raise" in faults and message.x == 2**32:
            raise OverflowError("x is too wide")
        if "hang" in faults and message.by == b"\xfb\xff":
            time.sleep(600)
        if "change" in faults:
            message.i = max(message.i, 0)
        output = pywire.encode(message)
        sys.stdout.buffer.write(LENGTH.pack(len(output)) + output)
    sys.stdout.buffer.flush()

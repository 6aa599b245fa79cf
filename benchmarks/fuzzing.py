"""Inputs a second of the fuzzer against a quick target, with generating and judging included.

The target is Google's package: upb for binary, and its parsers in Python for JSON and text. Their
faults are shrunk along the way, as in any run. The last column is a whole `pywire fuzz` process,
by the wall clock; the others are in processor time. Each is the better of two runs.
"""

from __future__ import annotations

import shlex
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import repeat

from benchmarks.libraries import Google
from pywire import encode, full_name, fuzz, to_descriptor_set
from pywire.schemas.tensorflow import Example, NodeDef, SavedModel

_INPUTS = 2000

_HARNESS = """
import struct, sys
from google.protobuf import descriptor_pb2, message_factory
files = descriptor_pb2.FileDescriptorSet.FromString(open(sys.argv[1], "rb").read()).file
Message = message_factory.GetMessages(files)[sys.argv[2]]
while header := sys.stdin.buffer.read(4):
    try:
        data = Message.FromString(sys.stdin.buffer.read(*struct.unpack("<i", header)))
        reply = struct.pack("<i", data.ByteSize()) + data.SerializeToString()
    except Exception:
        reply = struct.pack("<i", -1)
    sys.stdout.buffer.write(reply)
    sys.stdout.buffer.flush()
"""


def main() -> None:
    warnings.simplefilter("ignore")  # Google's parsers warn of some inputs.
    print("| Fuzzing, inputs a second | `check`, binary | JSON | text | `--persistent`, binary |")
    print("|---" * 5 + "|")
    for cls in (Example, NodeDef, SavedModel):
        with tempfile.TemporaryDirectory() as folder:
            print(_row(cls, Path(folder)), flush=True)


def _row(cls: type, folder: Path) -> str:
    descriptors = encode(to_descriptor_set(cls))
    (folder / "set.binpb").write_bytes(descriptors)
    google = Google(full_name(cls), descriptors, "upb")
    targets = {
        "binary": lambda data: google.encode(google.decode(data)),
        "json": lambda text: google.to_json(google.from_json(text)),
        "text": lambda text: google.to_text(google.from_text(text)),
    }
    runs = [
        partial(fuzz.check, cls, target, format=name, examples=_INPUTS)
        for name, target in targets.items()
    ]
    harness = shlex.join(
        [sys.executable, "-c", _HARNESS, str(folder / "set.binpb"), full_name(cls)]
    )
    words = ["--type", full_name(cls), "--run", harness, "--persistent", "--examples", str(_INPUTS)]
    command = partial(subprocess.check_output, [sys.executable, "-m", "pywire", "fuzz", *words])
    rates = [*(_rate(run, time.process_time) for run in runs), _rate(command, time.perf_counter)]
    return f"| {cls.__name__} | {' | '.join(rates)} |"


def _rate(run: Callable[[], object], clock: Callable[[], float]) -> str:
    return f"{_INPUTS / min(repeat(run, 'gc.enable()', clock, repeat=2, number=1)):,.0f}"


if __name__ == "__main__":
    main()

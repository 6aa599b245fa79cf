"""Time and memory at a usual size and at ten times that. Both should grow about tenfold at most.

Each run has a process of its own, with a cap on its memory and its time. Linux only.
Usage: python -m benchmarks.limits [WORDS], for only the rows whose input and task hold WORDS.
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import gzip
import io
import json
import os
import random
import re
import resource
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import pywire
from benchmarks import tensorflow_data
from pywire import decode, encode, from_json, from_text, lab, to_json, to_text
from pywire.cli.main import main as command_line
from pywire.schemas.tensorflow import DataType, Example, GraphDef, NodeDef, OpList, TensorProto
from pywire.tensorflow import Checkpoint, load_checkpoint, to_attr, to_numpy, to_shape
from pywire.text.literals import escape
from tests.checkpoint_writer import write_checkpoint

Work = Callable[[], object]
Case = tuple[str, str, int, Callable[[int], Work]]
"""The input, the task, the larger size, and what prepares the work for a size."""

_TASKS = "decode encode to_text from_text to_json from_json diff explain disassemble assemble"
_TF_COMMANDS = "summary", "nodes", "check --ops ops.pb", "constants out.npz", "dot"
_SECONDS = 300
_MEMORY = 16 << 30
_MEMORY_TO_REFUSE = 1 << 30


def _cases() -> Iterator[Case]:
    yield from _message_cases()
    yield from _string_cases()
    yield from _collector_cases()
    yield from _file_cases()
    yield from _hostile_cases()


def _message_cases() -> Iterator[Case]:
    shapes: list[tuple[str, int, Any, Callable[[int], bytes]]] = [
        ("a chain of nodes", 100_000, GraphDef, lambda n: encode(tensorflow_data.graph(n))),
        ("a sub-message in pieces", 100_000, GraphDef, lambda n: b"\x22\2\x18\1" * n),
        ("unknown fields", 100_000, GraphDef, lambda n: b"\xa2\6\3abc" * n),
        ("empty sub-messages", 1_000_000, GraphDef, lambda n: b"\x0a\0" * n),
        (
            "a string, in bytes",
            50_000_000,
            NodeDef,
            lambda n: encode(NodeDef(name="a\n" * (n // 2))),
        ),
        ("a tensor, in bytes", 500_000_000, GraphDef, _one_tensor),
    ]
    for subject, size, cls, make in shapes:
        for task in _TASKS.split():
            yield subject, task, size, partial(_prepare, task, cls, make)
    for subject, size, _, make in (shapes[0], shapes[-1]):
        for words in _TF_COMMANDS:
            yield subject, f"tf {words.split()[0]}", size, partial(_command, words, make)


def _string_cases() -> Iterator[Case]:
    """The size counts characters of text, so that the memory can be read as a multiple of it."""
    rng = random.Random(0)
    noise = rng.randbytes(30_000)
    weights = np.random.default_rng(0).normal(0, 0.05, 7500).astype("<f4").tobytes()
    prose = bytes(rng.choices(b"abcdefghijklmnopqrstuvwxyz     ,.\n", k=30_000))
    in_hex = "".join(f"\\x{byte:02x}" for byte in noise)
    short = '"\n"'.join(escape(noise[start : start + 24]) for start in range(0, len(noise), 24))
    for subject, quote, unit, tasks in (
        ("random bytes", '"', escape(noise), "from_text from_bytes load"),
        ("float weights", '"', escape(weights), "from_text"),
        ("mostly printable", '"', escape(prose), "from_text from_bytes load assemble"),
        ("hex escapes", '"', in_hex, "from_text assemble"),
        ("Unicode escapes", '"', r"ab\u00e9\u4e2d", "from_text"),
        ("single quotes", "'", escape(noise), "from_text"),
        ("short adjacent strings", '"', short, "from_text"),
    ):
        for task in tasks.split():
            yield f"escaped text: {subject}", task, 10**8, partial(_string, task, quote, unit)


def _string(task: str, quote: str, unit: str, size: int) -> Work:
    literal = quote + unit * (size // len(unit)) + quote
    if task == "assemble":
        return partial(lab.assemble, literal)
    text = f"tensor_content: {literal}\n"
    if task == "load":
        Path("a.txtpb").write_text(text)
        return partial(pywire.load, TensorProto, "a.txtpb")
    return partial(from_text, TensorProto, text.encode() if task == "from_bytes" else text)


def _collector_cases() -> Iterator[Case]:
    """These rows show that the garbage collector is why `from_json` of the chain grows faster."""
    yield "a chain of nodes", "json.loads, for comparison", 100_000, _plain_json
    yield "a chain of nodes", "from_json, with few collections", 100_000, _few_collections


def _plain_json(size: int) -> Work:
    return partial(json.loads, to_json(tensorflow_data.graph(size)))


def _few_collections(size: int) -> Work:
    text = to_json(tensorflow_data.graph(size))
    gc.set_threshold(1_000_000)
    return partial(from_json, GraphDef, text)


def _file_cases() -> Iterator[Case]:
    yield "a checkpoint, in MB", "list it", 2000, partial(_checkpoint, _listing)
    yield "a checkpoint, in MB", "read one variable of 20 MB", 2000, partial(_checkpoint, _one)
    yield "a checkpoint, in MB", "read each variable in turn", 2000, partial(_checkpoint, _each)
    yield "variables in a checkpoint", "list it", 100_000, _many_variables
    yield "records", "read_stream", 100_000, _stream
    yield "messages in a .proto", "load_proto", 5000, _schema


def _hostile_cases() -> Iterator[Case]:
    yield "digits", "from_text", 10**6, _long_fraction
    for subject, read, cls, form, unit in (
        ("digits", from_json, NodeDef, '{"name": 1%s}', "0"),
        ("digits", from_text, GraphDef, "version: 1%s", "0"),
        ("nesting", from_text, TensorProto, "%s", "variant_val{tensors{"),
        ("nesting", from_json, GraphDef, "%s", "["),
        ("nesting", decode, GraphDef, b"%s", b"\x7b"),
    ):
        yield f"{subject} (refused)", read.__name__, 10**6, partial(_refusal, read, cls, form, unit)
    yield "gzip, in GB of zeros (refused)", "load", 30, _bomb
    yield "a tensor, in GB declared (refused)", "to_numpy", 30, _hollow_tensor


def _prepare(task: str, cls: Any, make: Callable[[int], bytes], size: int) -> Work:
    data = make(size)
    if task in ("decode", "explain", "disassemble"):
        return (
            partial(decode, cls, data)
            if task == "decode"
            else partial(getattr(lab, task), data, cls)
        )
    if task == "assemble":
        return partial(lab.assemble, lab.disassemble(data, cls))
    message = decode(cls, data)
    if task == "diff":
        changed = decode(cls, data[:-1] + bytes([data[-1] ^ 2]) if data[-1] else data[:-2])
        return partial(pywire.diff, message, changed)
    if task.startswith("from"):
        return partial(
            getattr(pywire, task), cls, (to_text if "text" in task else to_json)(message)
        )
    return partial(getattr(pywire, task), message)


def _one_tensor(size: int) -> bytes:
    content = bytes(range(1, 251)) * (size // 250)
    tensor = TensorProto(
        dtype=DataType.DT_UINT8, tensor_shape=to_shape([size]), tensor_content=content
    )
    return encode(GraphDef(node=[NodeDef(name="w", op="Const", attr={"value": to_attr(tensor)})]))


def _command(words: str, make: Callable[[int], bytes], size: int) -> Work:
    Path("model.pb").write_bytes(make(size))
    ops = 'op [{ name: "Const" output_arg {} }, { name: "Relu" input_arg {} output_arg {} }]'
    pywire.dump(from_text(OpList, ops), "ops.pb")
    name, *rest = words.split()

    def work() -> None:
        with (
            open(os.devnull, "w") as sink,
            contextlib.redirect_stdout(sink),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            assert command_line(["tf", name, "model.pb", *rest]) < 2

    return work


def _checkpoint(work: Callable[[Checkpoint], object], megabytes: int) -> Work:
    array = np.arange(5_000_000, dtype=np.float32)
    write_checkpoint("ckpt", {f"v{n}": array for n in range(megabytes // 20)})
    return lambda: work(load_checkpoint("ckpt"))


def _many_variables(count: int) -> Work:
    write_checkpoint("ckpt", {f"layer{n}/bias": n for n in range(count)})
    return lambda: _listing(load_checkpoint("ckpt"))


def _listing(checkpoint: Checkpoint) -> object:
    return [checkpoint.shape(key) for key in checkpoint]


def _one(checkpoint: Checkpoint) -> object:
    return checkpoint["v7"]


def _each(checkpoint: Checkpoint) -> object:
    return [checkpoint[key][-1] for key in checkpoint]


def _stream(size: int) -> Work:
    Path("a.tfrecord").write_bytes(tensorflow_data.records(100).data * (size // 100))
    return lambda: sum(1 for _ in pywire.read_stream(Example, "a.tfrecord"))


def _schema(size: int) -> Work:
    messages = (f"message M{n} {{ M{(n + 1) % size} next = 1; int32 n = 2; }}" for n in range(size))
    Path("a.proto").write_text('syntax = "proto3";' + "\n".join(messages))
    return lambda: decode(pywire.load_proto("a.proto")["M0"], b"")


def _long_fraction(digits: int) -> Work:
    return partial(from_text, TensorProto, f"float_val: 0.{'3' * digits}")


def _refused(work: Work) -> Work:
    def expect_refusal() -> None:
        held = _status("VmSize")
        resource.setrlimit(resource.RLIMIT_AS, (held + _MEMORY_TO_REFUSE,) * 2)
        with contextlib.suppress(pywire.PywireError):
            work()
            raise AssertionError("it was accepted")

    return expect_refusal


def _refusal(read: Any, cls: Any, form: Any, unit: Any, size: int) -> Work:
    return _refused(partial(read, cls, form % (unit * size)))


def _bomb(gigabytes: int) -> Work:
    Path("bomb.gz").write_bytes(gzip.compress(bytes(10**7)) * 100 * gigabytes)
    return _refused(partial(pywire.load, GraphDef, "bomb.gz"))


def _hollow_tensor(gigabytes: int) -> Work:
    tensor = TensorProto(
        dtype=DataType.DT_UINT8, tensor_shape=to_shape([gigabytes, 10**9]), int_val=[1]
    )
    return _refused(partial(to_numpy, tensor))


def _status(name: str) -> int:
    match = re.search(rf"{name}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    assert match
    return int(match[1]) * 1024


def _measure(prepare: Callable[[int], Work], size: int) -> tuple[float, float]:
    """Seconds, and the peak of new memory in MB. NaN if the run failed."""
    ours, theirs = os.pipe()
    if not (child := os.fork()):
        try:
            signal.alarm(_SECONDS)
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
            work = prepare(size)
            gc.collect()
            ctypes.CDLL(None).malloc_trim(0)
            Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
            before, start = _status("VmRSS"), time.perf_counter()
            work()
            seconds = time.perf_counter() - start
            os.write(theirs, f"{seconds} {max(_status('VmHWM') - before, 0) / 1e6}".encode())
        except BaseException as error:
            print(repr(error), file=sys.stderr)
        os._exit(0)
    os.close(theirs)
    os.waitpid(child, 0)
    with open(ours) as pipe:
        seconds_text, megabytes = (pipe.read() or "nan nan").split()
    return float(seconds_text), float(megabytes)


def main() -> None:
    print(
        "| Input | Size | Task | Seconds at a tenth | Seconds | MB at a tenth | MB |\n"
        + "|---" * 7
        + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for subject, task, size, prepare in _cases():
            if " ".join(sys.argv[1:]) in f"{subject} {task}":
                (t1, m1), (t2, m2) = _measure(prepare, size // 10), _measure(prepare, size)
                figures = f"{t1:.3f} | {t2:.3f} | {m1:.0f} | {m2:.0f}"
                print(f"| {subject} | {size:,} | {task} | {figures} |", flush=True)


if __name__ == "__main__":
    main()

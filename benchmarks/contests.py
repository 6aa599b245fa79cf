"""The rows of the table: for each, how to time pywire and the libraries that it is held against."""

from __future__ import annotations

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import tasks, tensorflow_data
from benchmarks.descriptors import PROTOC, descriptors_of, write_google_module
from benchmarks.libraries import GOOGLE_PURE, PURE_PEERS, PYWIRE, UPB
from benchmarks.real_data import ONNX_PROTO
from benchmarks.workload import Workload, encoded
from pywire.schemas.tensorflow import GraphDef, NodeDef

Run = Callable[[bool], "float | None"]
"""One timed run. Asked to check, it gives `None` if the result has other content than it should."""

_TEXT_AND_JSON = "to_text", "from_text", "to_json", "from_json"


class Contest(NamedTuple):
    """One row. Its ratio is against the fastest of `peers`; any other run is shown beside that."""

    subject: str
    task: str
    runs: dict[str, Run]
    peers: Sequence[str]


def of_every_task(workload: Workload, clock: tasks.Clock) -> Iterator[Contest]:
    """Binary against the pure peers, text and JSON against upb, and the rest against pywire."""
    for task in ("decode", "encode"):
        yield _in_workers(workload, task, PURE_PEERS, clock)
    floor: dict[str, Run] = {
        PYWIRE: partial(_run, PYWIRE, "decode", workload, clock),
        "pickle.loads": partial(_run, PYWIRE, "unpickle", workload, clock),
    }
    yield Contest(workload.name, "decode beside pickle", floor, ["pickle.loads"])
    for task in _TEXT_AND_JSON:
        yield _in_workers(workload, task, [UPB], clock)
    for task, other in (("load", "decode"), ("to_dict", "to_json"), ("from_dict", "from_json")):
        peer = f"pywire's {other}"
        runs: dict[str, Run] = {
            PYWIRE: partial(_run, PYWIRE, task, workload, clock),
            peer: partial(_run, PYWIRE, other, workload, clock),
        }
        yield Contest(workload.name, task, runs, [peer])


def of_tensorflow(files: list[Path], clock: tasks.Clock) -> Iterator[Contest]:
    """Models and op lists, from `files` or made, and then the extremes of size."""
    for workload in list(map(tensorflow_data.from_file, files)) or tensorflow_data.made_files():
        yield from of_every_task(workload, clock)
        if workload.cls is GraphDef:
            yield _in_workers(workload, "encode built", PURE_PEERS, clock)
            yield _in_workers(workload, "decode and read all", [UPB], clock)
            yield _names_and_ops(workload, clock)
            yield _names_and_ops(tensorflow_data.with_weights(workload, 200_000_000), clock)
    yield _in_workers(tensorflow_data.large_graph(), "encode", PURE_PEERS, clock)
    for workload in tensorflow_data.small_and_packed():
        for task in ("decode", "encode"):
            yield _in_workers(workload, task, PURE_PEERS, clock)
    yield _in_workers(tensorflow_data.records(5000), "read_stream", [GOOGLE_PURE], clock)
    nodes = encoded("20,000 nodes in a file", tensorflow_data.graph(20_000))
    runs: dict[str, Run] = {
        PYWIRE: partial(_run, PYWIRE, "read_elements", nodes, clock),
        "pywire's read_stream": partial(_run, PYWIRE, "read nodes as a stream", nodes, clock),
    }
    yield Contest(nodes.name, "read_elements", runs, ["pywire's read_stream"])


def _names_and_ops(workload: Workload, clock: tasks.Clock) -> Contest:
    """pywire decodes just those two fields. upb decodes all, and makes objects for those two."""
    contest = _in_workers(workload, "names and ops", [UPB], clock)
    contest.runs["pywire's decode"] = partial(_run, PYWIRE, "decode", workload, clock)
    return contest


def _in_workers(workload: Workload, task: str, peers: Sequence[str], clock: tasks.Clock) -> Contest:
    runs: dict[str, Run] = {
        name: partial(_run, name, task, workload, clock) for name in (PYWIRE, *peers, UPB)
    }
    return Contest(workload.name, task, runs, peers)


def _run(name: str, task: str, workload: Workload, clock: tasks.Clock, check: bool) -> float | None:
    descriptors = descriptors_of(workload.cls, workload.proto)
    return _worker(name).submit(tasks.run, name, task, workload, descriptors, clock, check).result()


@cache
def _worker(library: str) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def of_processes(folder: Path) -> Iterator[Contest]:
    """What it costs to start, in processes that run in `folder`."""
    module = write_google_module(NodeDef, folder)
    ours = "from pywire import decode; from pywire.schemas.tensorflow import NodeDef"
    ours += "; assert decode(NodeDef, b'\\n\\1a').name == 'a'"
    theirs = f"from {module} import NodeDef; assert NodeDef.FromString(b'\\n\\1a').name == 'a'"
    runs = {PYWIRE: _timed(["-c", ours], folder), UPB: _timed(["-c", theirs], folder)}
    yield Contest("a whole process", "import, decode a NodeDef", runs, [UPB])
    start, load = "from pywire import load_proto", f"load_proto({str(ONNX_PROTO)!r})"
    call = f"{start}; from time import perf_counter as now; t = now(); {load}; print(now() - t)"
    protoc = [*PROTOC, f"-I{ONNX_PROTO.parent}", "--python_out=.", ONNX_PROTO.name]
    for subject, program in (("the first call", call), ("a whole process", f"{start}; {load}")):
        runs = {PYWIRE: _timed(["-c", program], folder), "protoc": _timed(protoc, folder)}
        yield Contest(subject, "load onnx-ml.proto", runs, ["protoc"])


def _timed(words: list[str], folder: Path) -> Run:
    """A program's time is that of its process, unless it prints another."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}

    def once() -> float:
        start = time.perf_counter()
        printed = subprocess.check_output([sys.executable, *words], cwd=folder, env=environment)
        return float(printed or time.perf_counter() - start)

    return lambda check: median(once() for _ in range(5))

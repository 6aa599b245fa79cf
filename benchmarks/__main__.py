"""Measure, and print a table of ratios. A ratio above 1 means that pywire is faster.

The libraries take turns in every round, since a machine's speed drifts. Each time is a median.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from statistics import median

from benchmarks import tasks, workloads
from benchmarks.descriptors import DESCRIPTOR_SET, compile_schemas
from benchmarks.libraries import GOOGLE_PURE, PURE_PEERS, PYWIRE, UPB
from benchmarks.workloads import Workload

Run = Callable[[bool], "float | None"]
Contest = tuple[str, str, dict[str, Run]]

_GRAPH_TASKS = ("decode and read all", "to_text", "from_text", "to_json", "from_json")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="binary TensorFlow files to measure on")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", default="", help="only the rows that contain this text")
    arguments = parser.parse_args()
    files = [workloads.from_file(path) for path in arguments.files] or workloads.made_files()
    print(f"{platform.python_implementation()} {platform.python_version()}, {platform.machine()}\n")
    print(
        "| Input | Task | pywire, ms | Fastest pure peer | upb | Other peers |\n" + "|---" * 6 + "|"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compile_schemas(folder)
        for subject, task, runs in (*_in_workers(files, folder), *_as_processes(folder)):
            if arguments.only in f"{subject} {task}":
                print(_row(subject, task, _measure(runs, arguments.rounds)), flush=True)


def _in_workers(files: list[Workload], folder: Path) -> Iterator[Contest]:
    descriptors = (folder / DESCRIPTOR_SET).read_bytes()
    spawn = multiprocessing.get_context("spawn")
    workers = {name: ProcessPoolExecutor(1, spawn) for name in (PYWIRE, UPB, *PURE_PEERS)}

    def run(name: str, task: str, workload: Workload, check: bool) -> float | None:
        return workers[name].submit(tasks.run, name, task, workload, descriptors, check).result()

    def contest(workload: Workload, task: str, peers: Sequence[str]) -> Contest:
        runs: dict[str, Run] = {n: partial(run, n, task, workload) for n in (PYWIRE, UPB, *peers)}
        return workload.name, task, runs

    for workload in (*files, *workloads.small_and_packed()):
        yield from (contest(workload, task, PURE_PEERS) for task in ("decode", "encode"))
        if workload.type == "GraphDef":
            yield contest(workload, "encode built", PURE_PEERS)
            yield from (contest(workload, task, ()) for task in _GRAPH_TASKS)
    yield contest(workloads.records(5000), "read_stream", [GOOGLE_PURE])


def _as_processes(folder: Path) -> Iterator[Contest]:
    ours = "from pywire import decode; from pywire.schemas.tensorflow import NodeDef"
    programs = {
        PYWIRE: ["-c", f"{ours}; assert decode(NodeDef, b'\\n\\1a').name == 'a'"],
        UPB: [
            "-c",
            "from node_def_pb2 import NodeDef; assert NodeDef.FromString(b'\\n\\1a').name == 'a'",
        ],
    }
    yield "a whole process", "import, decode a NodeDef", _timed(programs, folder)
    onnx = Path(str(distribution("onnx").locate_file("onnx")))
    start, load = "from pywire import load_proto", f"load_proto({str(onnx / 'onnx-ml.proto')!r})"
    call = f"{start}; from time import perf_counter as now; t = now(); {load}; print(now() - t)"
    protoc = ["-m", "grpc_tools.protoc", f"-I{onnx}", "--python_out=.", "onnx-ml.proto"]
    for subject, program in (("the first call", call), ("a whole process", f"{start}; {load}")):
        programs = {PYWIRE: ["-c", program], UPB: protoc}
        yield subject, "load onnx-ml.proto, against protoc", _timed(programs, folder)


def _timed(programs: dict[str, list[str]], folder: Path) -> dict[str, Run]:
    """A program's time is that of its process, unless it prints another."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}

    def once(words: list[str]) -> float:
        start = time.perf_counter()
        printed = subprocess.check_output([sys.executable, *words], cwd=folder, env=environment)
        return float(printed or time.perf_counter() - start)

    def run(words: list[str], check: bool) -> float:
        return median(once(words) for _ in range(5))

    return {name: partial(run, words) for name, words in programs.items()}


def _measure(runs: dict[str, Run], rounds: int) -> dict[str, float | None]:
    """A first round warms up and checks. A peer that fails it has `None`."""
    times: dict[str, list[float]] = {}
    for name, run in runs.items():
        try:
            if run(True) is not None:
                times[name] = []
        except Exception as error:
            print(f"{name} failed: {error!r}", file=sys.stderr)
    if PYWIRE not in times:
        raise SystemExit("pywire gave a wrong result")
    for _ in range(rounds):
        for name, seconds in times.items():
            seconds.append(runs[name](False) or 0)
    return {name: median(times[name]) if name in times else None for name in runs}


def _row(subject: str, task: str, times: dict[str, float | None]) -> str:
    ours = times.pop(PYWIRE) or 0
    ratios = {name: seconds / ours for name, seconds in times.items() if seconds}
    against_upb = f"{ratios.pop(UPB):#.2g}x" if UPB in ratios else "other content"
    pure = [f"{ratio:.1f}x {name}" for name, ratio in sorted(ratios.items(), key=lambda r: r[1])]
    others = pure[1:] + [f"{name}: other content" for name in times if not times[name]]
    cells = subject, task, f"{ours * 1000:.1f}", "".join(pure[:1]), against_upb, ", ".join(others)
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()

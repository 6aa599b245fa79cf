"""Measure, and print tables of ratios. A ratio above 1 means that pywire is faster.

The libraries take turns in every round, since a machine's speed drifts. Each time is a median.
"""

from __future__ import annotations

import argparse
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks import contests
from benchmarks.contests import Contest
from benchmarks.libraries import PYWIRE
from benchmarks.made_data import made_workloads
from benchmarks.real_data import real_workloads

OTHER_BENCHMARKS: tuple[str, ...] = ("tables", "fuzzing")
"""Modules of this package that print tables of their own. Each is run as a program."""

_OUT_OF_THE_RACE = 1.5
"""A peer that takes this many times as long as the fastest is timed only once."""

Ratios = dict[str, dict[str, float]]
"""By task and then by input, the ratio to the fastest peer."""


def main() -> None:
    arguments = _arguments()
    clock = time.process_time if arguments.cpu else time.perf_counter
    print(f"{platform.python_implementation()} {platform.python_version()}, {platform.machine()}")
    varied = [*made_workloads(arguments.scale), *real_workloads()]
    rows = (row for workload in varied for row in contests.of_every_task(workload, clock))
    _summarise(_table(rows, arguments.only, arguments.rounds))
    with tempfile.TemporaryDirectory() as folder:
        others = [
            *contests.of_tensorflow(arguments.files, clock),
            *contests.of_processes(Path(folder)),
        ]
        _table(others, arguments.only, arguments.rounds)
    for module in filter(arguments.only.search, OTHER_BENCHMARKS):
        print(flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{module}"], check=True)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("files", nargs="*", type=Path, help="binary TensorFlow files, in the place of made ones")
    add("--only", type=re.compile, default="", help="a pattern to find in 'INPUT TASK' or a module")
    add("--rounds", type=int, default=3)
    add("--scale", type=float, default=1, help="the size of the made data of other schemas")
    add("--cpu", action="store_true", help="use processor time, which a busy machine disturbs less")
    return parser.parse_args()


def _table(rows: Iterable[Contest], only: re.Pattern[str], rounds: int) -> Ratios:
    """Measure and print the chosen rows."""
    chosen = [row for row in rows if only.search(f"{row.subject} {row.task}")]
    if chosen:
        _print_head("Input", "Task", "pywire, ms", "Ratio", "Against", "Others")
    found: Ratios = {}
    for row in chosen:
        times = _measure(row, rounds)
        ours = times.pop(PYWIRE)
        ratios = {name: times[name] / ours for name in sorted(times, key=times.__getitem__)}
        shown = {name: f"{ratio:#.3g}x" for name, ratio in ratios.items()}
        shown |= {name: "other content" for name in row.runs if name not in (PYWIRE, *times)}
        peer = next(name for name in shown if name in row.peers)
        if peer in ratios:
            found.setdefault(row.task, {})[row.subject] = ratios[peer]
        others = ", ".join(f"{name}: {text}" for name, text in shown.items() if name != peer)
        _print_row(row.subject, row.task, f"{ours * 1000:.1f}", shown[peer], peer, others)
    return found


def _measure(contest: Contest, rounds: int) -> dict[str, float]:
    """A first round warms up and checks. A library that fails it is left out."""
    times: dict[str, list[float]] = {}
    for name, run in contest.runs.items():
        try:
            if run(True) is not None:
                times[name] = []
        except Exception as error:
            print(f"{name} failed: {error!r:.200}", file=sys.stderr)
    if PYWIRE not in times:
        raise SystemExit(f"pywire gave a wrong result: {contest.subject}, {contest.task}")
    racing = list(times)
    for _ in range(rounds):
        for name in racing:
            times[name].append(contest.runs[name](False) or 0)
        peers = {name: min(times[name]) for name in times if name in contest.peers}
        slowest_kept = _OUT_OF_THE_RACE * min(peers.values(), default=0)
        racing = [name for name in racing if peers.get(name, 0) <= slowest_kept]
    return {name: median(seconds) for name, seconds in times.items()}


def _summarise(ratios: Ratios) -> None:
    if ratios:
        _print_head("Task", "Inputs", "Geometric mean", "Worst", "Worst input")
    for task, by_subject in ratios.items():
        worst = min(by_subject, key=by_subject.__getitem__)
        mean = geometric_mean(by_subject.values())
        _print_row(task, str(len(by_subject)), f"{mean:.1f}x", f"{by_subject[worst]:.1f}x", worst)


def _print_head(*titles: str) -> None:
    print()
    _print_row(*titles)
    print("|---" * len(titles) + "|")


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

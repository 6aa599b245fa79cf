"""Tables against a loop over upb, against other libraries, and against pywire's own loop.

Every contestant starts from the same bytes or table and ends with a table, or with a file. A ratio
above 1 means that `pywire.tables` is faster. All run in one thread, and take turns in every round.
"""

from __future__ import annotations

import argparse
import re
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import google_crc32c
import protarrow
import ptars
import pyarrow as pa
import tfrecord
from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.internal import api_implementation

import pywire
from benchmarks import table_data
from benchmarks.descriptors import descriptors_of
from pywire import tables
from pywire.schemas.tensorflow import Example
from pywire.tensorflow import iter_examples, read_examples, write_examples

UPB, OWN_LOOP = "upb and a loop", "pywire and a loop"

_KINDS = {pa.binary(): "bytes_list", pa.float32(): "float_list", pa.int64(): "int64_list"}
_HEADER = struct.Struct("<QI")


class Contest(NamedTuple):
    """One row. `is_right` judges what pywire gave, given what the first peer gave."""

    subject: str
    task: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    is_right: Callable[[Any, Any], bool]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tables", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="more TFRecord files of Examples")
    parser.add_argument("--only", type=re.compile, default="", help="a pattern in 'INPUT TASK'")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cpu", action="store_true", help="use processor time")
    arguments = parser.parse_args()
    assert api_implementation.Type() == "upb"
    pa.set_cpu_count(1)
    clock = time.process_time if arguments.cpu else time.perf_counter
    print("| Input | Task | pywire, ms | Ratios |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for contest in _contests(arguments.files, Path(folder)):
            if arguments.only.search(f"{contest.subject} {contest.task}"):
                print(_row(contest, arguments.rounds, clock), flush=True)
        if sys.platform == "linux" and arguments.only.search("1 GB of images memory"):
            megabytes = _peak_memory_for_labels(Path(folder, "images.tfrecord"))
            print(f"\nThe labels of 1 GB of images, with iter_examples: {megabytes} MB at the peak")


def _peak_memory_for_labels(path: Path) -> int:
    """In megabytes, for a whole process."""
    count = table_data.write_images(path)
    program = (
        "import sys; from pywire.tensorflow import iter_examples; "
        "batches = iter_examples(sys.argv[1], features={'label': 'int64'}); "
        f"assert sum(map(len, batches)) == {count}; "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    return int(subprocess.check_output([sys.executable, "-c", program, path])) * 1024 // 10**6


def _row(contest: Contest, rounds: int, clock: Callable[[], float]) -> str:
    """A first round warms up and checks. Each time is a median."""
    runs = [contest.ours, *contest.peers.values()]
    if not contest.is_right(*[run() for run in runs][:2]):
        raise SystemExit(f"pywire gave a wrong result: {contest.subject}, {contest.task}")
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(rounds):
        for run, seconds in zip(runs, times, strict=True):
            start = clock()
            run()
            seconds.append(clock() - start)
    ours, *others = map(median, times)
    ratios = [f"{t / ours:#.3g}x {name}" for name, t in zip(contest.peers, others, strict=True)]
    return f"| {contest.subject} | {contest.task} | {ours * 1000:.2f} | {', '.join(ratios)} |"


def _contests(files: list[Path], folder: Path) -> Iterator[Contest]:
    for subject, table in table_data.example_tables():
        yield from _of_examples(subject, table, folder)
    for path in files:
        yield from _of_examples(path.name, read_examples(path), folder)
    for subject, cls, records in table_data.flat_records():
        google = _google_class(cls)
        schema = tables.decode(cls, []).schema
        handler = ptars.HandlerPool([google.DESCRIPTOR.file]).get_for_message(google.DESCRIPTOR)
        peers = {
            UPB: partial(_loop, google.FromString, records, schema),
            "ptars": partial(handler.list_to_record_batch, records),
            "protarrow": partial(_protarrow, google, records),
        }
        yield Contest(subject, "to a table", partial(tables.decode, cls, records), peers, _same)
    for subject, cls, records in table_data.awkward_records():
        decode = partial(pywire.decode, cls)
        peers = {
            OWN_LOOP: partial(_loop, decode, records, tables.decode(cls, []).schema),
            "`decode` alone": lambda decode=decode, records=records: list(map(decode, records)),
        }
        yield Contest(subject, "to a table", partial(tables.decode, cls, records), peers, _same)


def _of_examples(subject: str, table: pa.Table, folder: Path) -> Iterator[Contest]:
    path, ours, theirs = (folder / f"{name}.tfrecord" for name in ("read", "ours", "theirs"))
    write_examples(table, path)
    table_data.shuffle_features(path)
    google = _google_class(Example)
    peers = {
        UPB: partial(_upb_read, google, path, table.schema),
        "tfrecord": lambda: list(tfrecord.reader.tfrecord_loader(str(path), None)),
    }
    yield Contest(subject, "a file to columns", partial(read_examples, path), peers, _same)
    yield from _of_batches(subject, path, table)
    peers = {
        UPB: partial(_upb_write, google, table, theirs),
        "tfrecord": partial(_tfrecord_write, table, folder / "other.tfrecord"),
    }

    def is_right(*_: Any) -> bool:
        return [*pywire.read_stream(Example, ours)] == [*pywire.read_stream(Example, theirs)]

    yield Contest(
        subject, "columns to a file", partial(write_examples, table, ours), peers, is_right
    )


def _of_batches(subject: str, path: Path, table: pa.Table) -> Iterator[Contest]:
    """`iter_examples` against `read_examples` of every feature. No batch is kept."""
    declared = table_data.declared_features(table)
    first = table.column_names[0]
    tasks = {
        "a file to batches": None,
        "a file to batches of declared features": declared,
        "a file to batches of one feature": {first: declared[first]},
    }
    peers = {"`read_examples`": partial(read_examples, path)}
    for task, features in tasks.items():
        batches = partial(iter_examples, path, features=features)
        yield Contest(
            subject, task, partial(_drain, batches), peers, partial(_same_values, batches)
        )


def _drain(batches: Callable[[], Iterator[pa.RecordBatch]]) -> int:
    return sum(map(len, batches()))


def _same_values(batches: Callable[[], Iterator[Any]], count: int, lists: pa.Table) -> bool:
    def as_list(cell: Any) -> Any:
        return cell if cell is None or isinstance(cell, list) else [cell]

    columns = pa.Table.from_batches(batches()).to_pydict()
    return count == len(lists) and all(
        list(map(as_list, cells)) == lists[name].to_pylist() for name, cells in columns.items()
    )


def _same(ours: pa.Table, theirs: pa.Table) -> bool:
    return ours.num_columns == theirs.num_columns and ours.select(theirs.column_names).equals(
        theirs
    )


def _google_class(cls: type) -> Any:
    files = descriptor_pb2.FileDescriptorSet.FromString(descriptors_of(cls, None)).file
    return message_factory.GetMessages(files)[pywire.full_name(cls)]


def _loop(parse: Callable[[bytes], Any], records: list[bytes], schema: pa.Schema) -> pa.Table:
    messages = list(map(parse, records))
    return pa.table([_column(messages, field) for field in schema], schema=schema)


def _column(messages: list[Any], field: pa.Field) -> pa.Array:
    cells = list(map(attrgetter(field.name), messages))
    if pa.types.is_list(field.type) and pa.types.is_struct(field.type.value_type):
        names = field.type.value_type.names
        get = attrgetter(*names)
        cells = [list(map(get, cell)) for cell in cells]
    return pa.array(cells, field.type)


def _protarrow(google: Any, records: list[bytes]) -> pa.Table:
    return protarrow.messages_to_table(list(map(google.FromString, records)), google)


def _masked_crc(data: bytes) -> int:
    crc = google_crc32c.value(data)
    return (crc >> 15 | crc << 17) + 0xA282EAD8 & 0xFFFFFFFF


def _upb_read(google: Any, path: Path, schema: pa.Schema) -> pa.Table:
    """The loop is told each feature's kind, which pywire has to find out."""
    columns = [(field.name, attrgetter(f"{_kind(field)}.value"), []) for field in schema]
    with open(path, "rb") as file:
        while header := file.read(12):
            size, crc = _HEADER.unpack(header)
            record = file.read(size)
            if crc != _masked_crc(header[:8]) or file.read(4) != _crc_bytes(record):
                raise ValueError("corrupt")
            features = google.FromString(record).features.feature
            for name, values_of, cells in columns:
                cells.append(values_of(features[name])[:] if name in features else None)
    return pa.table([cells for _, _, cells in columns], schema=schema)


def _upb_write(google: Any, table: pa.Table, path: Path) -> None:
    getters = [(field.name, attrgetter(f"{_kind(field)}.value")) for field in table.schema]
    with open(path, "wb") as file:
        for row in zip(*table.to_pydict().values(), strict=True):
            example = google()
            features = example.features.feature
            for (name, values_of), values in zip(getters, row, strict=True):
                if values is not None:
                    values_of(features[name]).extend(values)
            record = example.SerializeToString()
            size = len(record).to_bytes(8, "little")
            file.write(b"".join((size, _crc_bytes(size), record, _crc_bytes(record))))


def _tfrecord_write(table: pa.Table, path: Path) -> None:
    short = {"bytes_list": "byte", "float_list": "float", "int64_list": "int"}
    kinds = {field.name: short[_kind(field)] for field in table.schema}
    writer = tfrecord.TFRecordWriter(str(path))
    for row in table.to_pylist():
        writer.write({name: (cell, kinds[name]) for name, cell in row.items() if cell is not None})
    writer.close()


def _crc_bytes(data: bytes) -> bytes:
    return _masked_crc(data).to_bytes(4, "little")


def _kind(field: pa.Field) -> str:
    return _KINDS[field.type.value_type]


if __name__ == "__main__":
    main()

"""Seeded records for `benchmarks.tables`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import ascii_lowercase

import pyarrow as pa
import pyarrow.compute as pc

import pywire
from pywire import BOOL, BYTES, DOUBLE, FLOAT, INT32, INT64, STRING, Message, field, repeated
from pywire.schemas.tensorflow import Example
from pywire.tensorflow import to_example

Records = tuple[str, type[Message], list[bytes]]


@dataclass(kw_only=True)
class Trip(Message):
    id: int = field(1, INT64)
    started: int = field(2, INT64)
    city: str = field(3, STRING)
    driver: str = field(4, STRING)
    fare: float = field(5, DOUBLE)
    distance: float = field(6, FLOAT)
    riders: int = field(7, INT32)
    change: int = field(8, INT32)
    shared: bool = field(9, BOOL)


@dataclass(kw_only=True)
class Day(Message):
    trips: list[Trip] = repeated(1, Trip)
    words: list[str] = repeated(2, STRING)
    counts: list[int] = repeated(3, INT64)
    unpacked: list[int] = repeated(4, INT64, packed=False)
    picture: bytes = field(5, BYTES)


def example_tables(count: int = 10_000) -> Iterator[tuple[str, pa.Table]]:
    """Examples of single numbers, and Examples with strings, lists and absent features."""
    random = Random(0)
    rows = range(count)
    numbers = {f"measure_{n}": [[random.random()] for _ in rows] for n in range(7)}
    numbers |= {f"category_{n}": [[random.randrange(3**n)] for _ in rows] for n in range(1, 11)}
    yield f"{count:,} Examples of 17 numbers", _example_table(numbers)
    mixed = {
        "id": [[random.getrandbits(63)] for _ in rows],
        "label": [[random.randrange(-1, 2)] for _ in rows],
        "title": [[" ".join(_words(random, 6)).encode()] for _ in rows],
        "tags": [[word.encode() for word in _words(random, random.randint(1, 5))] for _ in rows],
        "tokens": [random.choices(range(30_000), k=random.randint(1, 40)) for _ in rows],
        "embedding": [[random.random() for _ in range(16)] for _ in rows],
        "price": [[random.random()] if random.random() < 0.5 else None for _ in rows],
        "brand": [[b"acme"] if random.random() < 0.1 else None for _ in rows],
    }
    yield f"{count:,} Examples of text and lists", _example_table(mixed)


def declared_features(table: pa.Table) -> dict[str, tuple[str, list[int | None]]]:
    """The `features=` for a table of lists: a plain value or a fixed list wherever one will do."""
    kinds = {pa.binary(): "bytes", pa.float32(): "float32", pa.int64(): "int64"}
    features = {}
    for name, lists in zip(table.column_names, table.columns, strict=True):
        shortest, longest = pc.min_max(pc.list_value_length(lists)).as_py().values()
        shape = [longest if shortest == longest > 0 else None]
        features[name] = (kinds[lists.type.value_type], [] if shape == [1] else shape)
    return features


def write_images(path: Path, count: int = 10_000) -> int:
    """Write Examples of a label and an image of 100 kB, and return their number."""
    image = Random(0).randbytes(100_000)
    pywire.write_stream((to_example({"image": image, "label": n % 10}) for n in range(count)), path)
    return count


def shuffle_features(path: Path) -> None:
    """Give each Example its own order of features, as TensorFlow's writers do."""
    random = Random(0)
    examples = list(pywire.read_stream(Example, path))
    for example in examples:
        entries = list(example.features.feature.items())
        example.features.feature = dict(random.sample(entries, len(entries)))
    pywire.write_stream(examples, path)


def flat_records(count: int = 50_000) -> Iterator[Records]:
    """Records with nearly every field, and records in which each is missing as often as not."""
    random = Random(0)
    for subject, share in (("of 9 values", 1), ("with half of 9 values", 0.5)):
        records = [pywire.encode(_trip(random, share)) for _ in range(count)]
        yield f"{count:,} flat records {subject}", Trip, records


def awkward_records() -> Iterator[Records]:
    """Input in which there is little to do in lockstep."""
    random = Random(0)
    short = [Day(words=_words(random, 3)) for _ in range(1000)]
    numbers = [random.getrandbits(random.randrange(1, 40)) for _ in range(100_000)]
    cases = {
        "3 records of 5,000 sub-messages": [Day(trips=[_trip(random) for _ in range(5000)])] * 3,
        "3 records of 10 MB": [Day(picture=random.randbytes(10**7))] * 3,
        "100,000 strings in one of 1,001 records": [*short, Day(words=_words(random, 100_000))],
        "100,000 packed numbers in one record": [Day(counts=numbers)],
        "100,000 unpacked numbers in one record": [Day(unpacked=numbers)],
        "10 flat records": [_trip(random) for _ in range(10)],
    }
    for subject, messages in cases.items():
        yield subject, type(messages[0]), list(map(pywire.encode, messages))


def _trip(random: Random, share: float = 1) -> Trip:
    values = {
        "id": random.getrandbits(32),
        "started": 1_700_000_000_000 + random.getrandbits(32),
        "city": random.choice(["Lagos", "Zürich", "Lima", "Ho Chi Minh City"]),
        "driver": " ".join(_words(random, 2)),
        "fare": random.expovariate(0.05),
        "distance": random.expovariate(0.2),
        "riders": random.randint(1, 5),
        "change": random.randint(-200, 800),
        "shared": random.random() < 0.3,
    }
    return Trip(**{name: value for name, value in values.items() if random.random() < share})


def _words(random: Random, count: int) -> list[str]:
    return ["".join(random.choices(ascii_lowercase, k=random.randint(2, 10))) for _ in range(count)]


def _example_table(columns: dict[str, list]) -> pa.Table:
    table = pa.table(columns)
    narrow = {pa.list_(pa.float64()): pa.list_(pa.float32())}
    return table.cast(pa.schema([(f.name, narrow.get(f.type, f.type)) for f in table.schema]))

"""Sharded TFRecord files, read by Dask's worker processes. Needs dask[distributed]."""

import tempfile
from pathlib import Path

import dask.bag
from dask.distributed import Client

import pywire
from pywire.schemas.tensorflow import Example, Feature, Features, Int64List


def example(number: int) -> Example:
    return Example(features=Features(feature={"n": Feature(int64_list=Int64List(value=[number]))}))


def read_shard(path: Path) -> list[Example]:
    return list(pywire.read_stream(Example, path))


def number_in(record: Example) -> int:
    return record.features.feature["n"].int64_list.value[0]


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Client(n_workers=2, host="127.0.0.1", dashboard_address=None),
    ):
        shards = [Path(folder, f"numbers.tfrecord-{index}-of-4.gz") for index in range(4)]
        for index, path in enumerate(shards):
            pywire.write_stream(map(example, range(index, 1000, 4)), path)

        records = dask.bag.from_sequence(shards).map(read_shard).flatten()
        print("sum:", records.map(number_in).sum().compute())
        # Messages pickle, so they can come back from the workers whole.
        (largest,) = records.topk(1, key=number_in).compute()
        print("largest:", pywire.to_json(largest))

"""Convert TFRecord shards to Parquet on Dask's workers. Needs dask[distributed] and pyarrow."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
from dask.distributed import Client

from pywire.tensorflow import read_examples, write_examples


def to_parquet(shard: Path) -> Path:
    output = shard.with_suffix(".parquet")
    pq.write_table(read_examples(shard), output)
    return output


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Client(n_workers=2, host="127.0.0.1", dashboard_address=None) as client,
    ):
        shards = [Path(folder, f"numbers-{index}-of-4.tfrecord") for index in range(4)]
        for index, shard in enumerate(shards):
            write_examples({"n": np.arange(index, 1000, 4)}, shard)

        outputs = client.gather(client.map(to_parquet, shards))

        table = pq.read_table(outputs)
        print(f"{table.num_rows} rows in {len(outputs)} Parquet files")
        print("sum:", pc.sum(pc.list_flatten(table["n"])))

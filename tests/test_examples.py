import subprocess
import sys

import pytest

from tests.samples import ROOT


def output_of(example, *words):
    command = [sys.executable, ROOT / "examples" / example, *words]
    return subprocess.check_output(command, text=True, timeout=300).splitlines()


def test_the_sample_model_is_what_its_program_writes(tmp_path):
    changes = output_of("build_graph.py", tmp_path / "model.pb")
    assert changes == ['added node["dense/Relu"]', 'changed node["y"].input[0]']
    assert (tmp_path / "model.pb").read_bytes() == (ROOT / "examples/model.pb").read_bytes()


def test_a_grpc_client_gets_its_servers_answer():
    assert output_of("grpc_service.py") == ["Mean(value=3.0)"]


@pytest.mark.heavy
def test_dask_workers_read_every_shard():
    assert output_of("dask_records.py") == ["1000 rows in 4 Parquet files", "sum: 499500"]


def test_an_asyncio_client_and_server_exchange_delimited_messages():
    assert output_of("asyncio_stream.py") == ["Mean(value=3.0)", "Mean(value=49999.5)"]

import gc
import io
import os
import sys
from pathlib import Path
from typing import NamedTuple

import hypothesis
import pytest

from pywire.cli.main import main

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("PYWIRE_TEST_EXAMPLES", 60)),
    suppress_health_check=[hypothesis.HealthCheck.too_slow],  # It depends on the machine's load.
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder that holds corpus/ and golden/."""
    if not os.environ.get("PYWIRE_TEST_DATA"):
        pytest.skip("PYWIRE_TEST_DATA does not name a folder of real files")
    return Path(os.environ["PYWIRE_TEST_DATA"]).resolve()


class Run(NamedTuple):
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()


@pytest.fixture
def cli(capsysbinary, monkeypatch, tmp_path):
    """Runs the command line in this process, in an empty working directory."""
    monkeypatch.chdir(tmp_path)
    thresholds = gc.get_threshold()

    def run(*words, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
        out, err = capsysbinary.readouterr()
        return Run(status, out, err.decode())

    yield run
    gc.set_threshold(*thresholds)

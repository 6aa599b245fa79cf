import importlib
import sys

import pytest


@pytest.fixture
def imported(cli, monkeypatch, tmp_path):
    """`import_module` for what a test printed. The modules are forgotten after the test."""
    monkeypatch.syspath_prepend(tmp_path)

    def load(name):
        importlib.invalidate_caches()
        return importlib.import_module(name)

    yield load
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]

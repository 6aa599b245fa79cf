import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Saves a file below the working directory, which starts empty."""
    monkeypatch.chdir(tmp_path)

    def write(text, name="a.proto"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write

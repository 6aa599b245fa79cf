import gzip
import tracemalloc

import pytest

from pywire import DecodeError, encode, load
from pywire.files.raw_bytes import chunks
from pywire.schemas.tensorflow import TensorProto


def test_a_compressed_file_claims_little_memory_until_it_is_known_to_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "_MOST_IN_MEMORY", 1_000_000)
    tensor = TensorProto(tensor_content=bytes(40_000_000))
    (path := tmp_path / "tensor.pb.gz").write_bytes(gzip.compress(encode(tensor), 1))
    assert load(TensorProto, path) == tensor
    tracemalloc.start()
    with pytest.raises(DecodeError, match="max_size"):
        load(TensorProto, path, max_size=39_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000

import os
import subprocess
import sys

import pytest

from pywire import decode, encode, fuzz
from pywire.schemas.google import Empty
from pywire.schemas.tensorflow import AttrValue, NodeDef
from tests.samples import EVERY_KIND, ROOT, TYPES, M, Sub


@pytest.mark.parametrize("mutate_bytes", [None, lambda data, most: data[::-1] + b"\xff"])
@pytest.mark.parametrize("cls", [*EVERY_KIND, NodeDef, TYPES["closed.Strict"]])
def test_each_result_is_another_whole_message_within_the_size(cls, mutate_bytes):
    mutate, data, seen = fuzz.mutator(cls, mutate_bytes), b"\xff is no message", set()
    for seed in range(300):
        data = mutate(data, 120, seed)
        assert len(data) <= 120 and encode(decode(cls, data)) == data
        seen.add(data)
    assert len(seen) > 150


def test_the_result_depends_only_on_the_arguments():
    data = encode(M(i=5, r=[1, 2], s="abc"))
    first, second = ([fuzz.mutator(M)(data, 99, seed) for seed in range(50)] for _ in range(2))
    assert first == second


@pytest.mark.parametrize(
    "edited",
    [
        lambda m: m.i == 2**31 - 1,
        lambda m: m.i == 12346,
        lambda m: m.i == 0 and m.sub == Sub(a=777, b=888),
        lambda m: m.sub and m.sub.b == 12345,
        lambda m: m.om == Sub(a=777, b=888),
        lambda m: m.me and m.me.sub,
        lambda m: m.r == [1, 3],
        lambda m: len(m.r) == 257,
    ],
    ids=["boundary", "near", "clear", "copy", "splice", "deep", "delete", "lengthen"],
)
def test_each_kind_of_edit_is_made(edited):
    mutate, data = fuzz.mutator(M), encode(M(i=12345, r=[1, 2, 3], sub=Sub(a=777, b=888)))
    assert any(edited(decode(M, mutate(data, 999, seed))) for seed in range(10_000))


def test_a_map_grows_long():
    mutate, data = fuzz.mutator(NodeDef), encode(NodeDef(attr={"T": AttrValue(i=1)}))
    assert any(len(decode(NodeDef, mutate(data, 20_000, n)).attr) > 1024 for n in range(2000))


def test_what_cannot_fit_or_change_still_gives_a_message():
    assert len(fuzz.mutator(M)(encode(M(s="x" * 500, by=b"y" * 500)), 8, 0)) <= 8
    assert fuzz.mutator(M)(b"", 0, 0) == fuzz.mutator(Empty)(b"", 99, 0) == b""


@pytest.mark.heavy
@pytest.mark.parametrize(("words", "is_found"), [([], True), (["--bytes"], False)])
def test_atheris_reaches_the_examples_fault_only_by_the_schema(tmp_path, words, is_found):
    pytest.importorskip("atheris")
    command = [sys.executable, ROOT / "examples/atheris_mutator.py", "-runs=100000", "-seed=1"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    result = subprocess.run([*command, *words], cwd=tmp_path, env=environment, capture_output=True)
    assert (b"found the fault" in result.stdout + result.stderr) == is_found
    assert (result.returncode != 0) == is_found

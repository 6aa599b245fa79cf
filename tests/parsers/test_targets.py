"""The fuzz targets hold on their seeds, and on every input that ever broke one."""

import pytest

from tests.parsers import targets

FINDINGS = [
    # A long packed field, inside a sub-message that declares more bytes than there are.
    (targets.framing, b"\0\6" + bytes.fromhex("5a7a 223a 0101")),
]


@pytest.mark.parametrize("target", targets.SEEDS, ids=lambda target: target.__name__)
def test_a_target_holds_on_its_seeds_whole_and_cut(target):
    seeds = list(targets.SEEDS[target]())
    assert len(seeds) > 3
    for seed in seeds:
        target(seed)
        target(seed[: len(seed) * 2 // 3])


@pytest.mark.parametrize(("target", "data"), FINDINGS)
def test_a_past_finding_stays_fixed(target, data):
    target(data)

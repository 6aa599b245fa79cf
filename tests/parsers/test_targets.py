"""The fuzz targets hold on their seeds, and on every input that ever broke one."""

import pytest

from tests.parsers import targets

FINDINGS = []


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

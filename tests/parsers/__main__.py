"""Coverage-guided fuzzing of one parser. Usage: python -m tests.parsers NAME SECONDS

The corpus, and any input that fails, are kept under .cache/fuzz.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["pywire"]):
    from tests.parsers import targets

    name, seconds = sys.argv[1:]
    target = getattr(targets, name)
    corpus = Path(".cache/fuzz", name)
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(targets.SEEDS[target]()):
        target(seed)  # The first use imports what the target needs, which must happen in here.
        (corpus / f"seed-{index}").write_bytes(seed)

options = [
    f"-max_total_time={seconds}",
    "-timeout=10",
    "-max_len=4096",
    f"-artifact_prefix={corpus}-",
]
atheris.Setup([sys.argv[0], str(corpus), *options], target)
atheris.Fuzz()

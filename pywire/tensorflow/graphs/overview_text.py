"""The facts of `overview` as lines for people."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

from pywire.errors import printable
from pywire.tensorflow.graphs.overview import Facts
from pywire.tensorflow.text_tables import table_lines

Paint: TypeAlias = Callable[[str, str], str]

_LARGEST_WEIGHTS = 10
_BAR = 30
_PARTS_OF_A_CELL = " ▏▎▍▌▋▊▉"


def overview_lines(facts: Facts, rows: int, paint: Paint) -> Iterator[str]:
    """The summary of one graph. No list in it has more than `rows` entries, unless that is 0."""
    yield paint(_title(facts), "heading")
    for heading, lists in _sections(facts, rows, paint):
        yield from ("", paint(printable(heading), "heading")) if any(lists) else ()
        for lines in lists:
            yield from ("  " + line for line in lines[: rows or None])
            if 0 < rows < len(lines):
                yield paint(f"  ... and {len(lines) - rows} more", "aside")


def _title(facts: Facts) -> str:
    parts = [f"{facts['type']}: {facts['nodes']:,} nodes"]
    if facts["nodes_in_functions"]:
        parts.append(f"{facts['functions']:,} functions with {facts['nodes_in_functions']:,} more")
    if facts["tags"]:
        parts.append("tags " + " ".join(facts["tags"]))
    if facts["tensorflow_version"]:
        parts.append(f"written by TensorFlow {facts['tensorflow_version']}")
    return printable(", ".join(parts))


def _sections(facts: Facts, rows: int, paint: Paint) -> Iterator[tuple[str, list[list[str]]]]:
    """Each heading, with the lists below it."""
    for name, signature in facts["signatures"].items():
        lines = table_lines(
            (side, key, _type(tensor), tensor["tensor"])
            for side in ("input", "output")
            for key, tensor in signature[f"{side}s"].items()
        )
        inputs = len(signature["inputs"])
        yield f"Signature {name}", [lines[:inputs], lines[inputs:]]
    if not facts["signatures"]:
        placeholders = facts["inputs"].items()
        default = " (has a default)"
        yield (
            "Inputs",
            [table_lines((n, _type(p) + default * p["has_default"]) for n, p in placeholders)],
        )
        yield "Outputs (nodes that nothing reads)", [table_lines(facts["outputs"].items())]
    yield f"Parameters ({facts['parameters']:,})", [_parameters(facts)]
    largest = facts["weights"][: _LARGEST_WEIGHTS if rows else None]
    yield "Largest weights", [table_lines((w["name"], _type(w), _count(w)) for w in largest)]
    assets = facts["assets"]
    yield f"Assets ({len(assets)})", [table_lines((a["name"], _file_size(a)) for a in assets)]
    yield (
        f"Ops ({len(facts['ops'])} kinds)",
        [_bars(facts["ops"], sum(facts["ops"].values()), paint)],
    )
    yield f"Bytes ({facts['bytes']:,})", [_bars(facts["bytes_by_part"], facts["bytes"], paint)]
    constants = facts["bytes_by_part"].get("constants", 0)
    yield "Largest constants (bytes)", [_bars(facts["largest_constants"], constants, paint)]


def _parameters(facts: Facts) -> list[str]:
    if not facts["weights"]:
        return []
    line = "the model does not say which are trainable"
    if facts["trainable_parameters"] is not None:
        line = "{trainable_parameters:,} trainable, {non_trainable_parameters:,} not".format(
            **facts
        )
    unknown = sum(weight["size"] is None for weight in facts["weights"])
    return [line + (f"; not counted: {unknown} of unknown size" if unknown else "")]


def _count(weight: Facts) -> str:
    return "?" if weight["size"] is None else f"{weight['size']:,}"


def _file_size(asset: Facts) -> str:
    if asset["missing"]:
        return "missing"
    return "" if asset["bytes"] is None else f"{asset['bytes']:,} bytes"


def _type(tensor: Facts) -> str:
    sizes = ",".join("?" if size is None else str(size) for size in tensor["shape"] or ())
    return f"{tensor['dtype']} " + ("<unknown>" if tensor["shape"] is None else f"[{sizes}]")


def _bars(amounts: dict[str, int], total: int, paint: Paint) -> list[str]:
    most = max(amounts.values(), default=0) or 1
    lines = []
    for name, amount in amounts.items():
        cells, eighths = divmod(round(8 * _BAR * amount / most), 8)
        bar = ("█" * cells + _PARTS_OF_A_CELL[eighths].strip()).ljust(_BAR)
        figures = f"{amount:>{len(f'{most:,}')},} {amount / (total or 1):6.1%}"
        lines.append(f"{figures} {paint(bar, 'bar')} {printable(name)}")
    return lines

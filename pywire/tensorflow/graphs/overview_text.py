"""Turns the facts from `overview` into the text that `pywire tf summary` prints."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from pywire.errors import printable
from pywire.tensorflow.graphs.overview import Facts
from pywire.tensorflow.text_tables import table_lines

_LARGEST_WEIGHTS = 10
_BAR = 30
_PARTS_OF_A_CELL = " ▏▎▍▌▋▊▉"


def overview_lines(facts: Facts, rows: int, paint: Callable[[str, str], str]) -> Iterator[str]:
    """Yield the lines of one graph's summary.

    Each list is cut to `rows` lines, unless `rows` is 0. `paint(text, role)` adds colour.
    """
    yield paint(_title(facts), "heading")
    for heading, lists in _sections(facts, rows, paint):
        if any(lists):
            yield ""
            yield paint(printable(heading), "heading")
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


def _sections(
    facts: Facts, rows: int, paint: Callable[[str, str], str]
) -> Iterator[tuple[str, list[list[str]]]]:
    """Yield each heading, with the lists of lines that go below the heading."""
    for name, signature in facts["signatures"].items():
        lines = table_lines(
            (side, key, _type(tensor), tensor["tensor"])
            for side in ("input", "output")
            for key, tensor in signature[f"{side}s"].items()
        )
        inputs = len(signature["inputs"])
        yield f"Signature {name}", [lines[:inputs], lines[inputs:]]
    if not facts["signatures"]:
        placeholders = [(name, _input_type(each)) for name, each in facts["inputs"].items()]
        yield "Inputs", [table_lines(placeholders)]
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
        line = f"{facts['trainable_parameters']:,} trainable, "
        line += f"{facts['non_trainable_parameters']:,} not"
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


def _input_type(placeholder: Facts) -> str:
    return _type(placeholder) + (" (has a default)" if placeholder["has_default"] else "")


def _bars(amounts: dict[str, int], total: int, paint: Callable[[str, str], str]) -> list[str]:
    """Return a bar chart. Each line has an amount, its share of `total`, a bar and a name."""
    most = max(amounts.values(), default=0) or 1
    width = len(f"{most:,}")
    lines = []
    for name, amount in amounts.items():
        cells, eighths = divmod(round(8 * _BAR * amount / most), 8)
        bar = ("█" * cells + _PARTS_OF_A_CELL[eighths].strip()).ljust(_BAR)
        figures = f"{amount:>{width},} {amount / (total or 1):6.1%}"
        lines.append(f"{figures} {paint(bar, 'bar')} {printable(name)}")
    return lines

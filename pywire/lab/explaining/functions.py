"""`explain` and `explain_html`, and the result that a notebook shows as a page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from pywire.files.kinds import FileFormat, Framing
from pywire.files.options import ReadOptions
from pywire.files.paths import PathOrFile
from pywire.lab.explaining.inputs import open_explain_input
from pywire.lab.explaining.page.html import make_page, page_for_notebook
from pywire.lab.explaining.selection import FieldSelection
from pywire.lab.explaining.text import TextOptions, text_lines
from pywire.model.message import Message
from pywire.wellknown import Types
from pywire.wire import MAX_SIZE, Buffer

_Explainable: TypeAlias = "Buffer | Message | PathOrFile"


class Explanation(str):
    """The text that `explain` returns. A notebook displays the HTML page instead of this text."""

    _make_html: Callable[[], str]

    def _repr_html_(self) -> str:
        return self._make_html()

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)  # A pickle or a copy holds only the text.


def explain(
    data: _Explainable,
    cls: type[Message] | None = None,
    *,
    varints: bool = False,
    full: bool = False,
    sizes: bool = False,
    path: str | None = None,
    depth: int | None = None,
    raw: bool = False,
    registry: Types | None = None,
    format: FileFormat | None = None,
    framing: Framing | None = None,
    skip_bytes: int = 0,
    force: bool = False,
    max_size: int = MAX_SIZE,
) -> str:
    """Return an annotated hex dump of bytes, a message or a file. Faults are marked, not raised.

    With no `cls`, the type is guessed as `convert` guesses it, unless `raw` is set. `varints` shows
    the bits of each varint, and `full` shows long payloads to their end. `sizes` gives a table of
    the bytes that each field takes. `path` shows only the fields at that path, and `depth` shows
    only that many levels of nesting.
    """
    options = ReadOptions(
        format, framing, skip_bytes, force, registry=registry, max_size=max_size, on_damage=_ignore
    )
    selection = FieldSelection(path, depth)
    with open_explain_input(data, cls, options, raw) as opened:
        input = replace(opened, records=list(opened.records))  # The page may need them later.
    lines = text_lines(input, selection, TextOptions(varints, full, sizes), _ignore)
    result = Explanation("".join(line + "\n" for line in lines))
    result._make_html = partial(page_for_notebook, input, selection, full)
    return result


def explain_html(
    data: _Explainable,
    cls: type[Message] | None = None,
    *,
    full: bool = False,
    path: str | None = None,
    depth: int | None = None,
    raw: bool = False,
    registry: Types | None = None,
    format: FileFormat | None = None,
    framing: Framing | None = None,
    skip_bytes: int = 0,
    force: bool = False,
    max_size: int = MAX_SIZE,
) -> str:
    """Return the same explanation as `explain`, as an HTML page that needs no other file."""
    options = ReadOptions(
        format, framing, skip_bytes, force, registry=registry, max_size=max_size, on_damage=_ignore
    )
    with open_explain_input(data, cls, options, raw) as input:
        return make_page(input, FieldSelection(path, depth), full).html


def _ignore(fault: Exception) -> None:
    """Do nothing with a fault, since the explanation itself shows the fault."""

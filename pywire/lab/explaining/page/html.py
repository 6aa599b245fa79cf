"""Putting the content, the style and the scripts together as one HTML file."""

from __future__ import annotations

import html
import json
import os
from importlib.resources import files
from string import Template
from typing import NamedTuple

from pywire.errors import PywireError, printable
from pywire.lab.explaining.inputs import ExplainInput
from pywire.lab.explaining.page.content import Content
from pywire.lab.explaining.selection import FieldSelection

_SCRIPTS = ["dom", "model", "bytes", "tree", "arithmetic", "details", "sizes", "search", "main"]


class Page(NamedTuple):
    """A finished page."""

    html: str
    faults: list[PywireError]
    """The first fault of each record."""
    left_out: str
    """If the input was too large to show whole, a sentence that says where the page stops."""


def make_page(input: ExplainInput, selection: FieldSelection, full: bool) -> Page:
    """Return the page for an input. With `full`, long payloads are not shortened."""
    content = Content(input, selection, full)
    # Escape every `<`, so that a `</script>` in the input cannot end the script element.
    data = json.dumps(content.as_json(), separators=(",", ":")).replace("<", "\\u003c")
    text = Template(_resource("page.html")).substitute(
        title=html.escape(printable(os.path.basename(input.name)) or "Bytes"),
        style=_resource("page.css"),
        data=data,
        script="\n".join(_resource(f"{name}.js") for name in _SCRIPTS),
    )
    return Page(text, content.faults, content.left_out)


def page_for_notebook(input: ExplainInput, selection: FieldSelection, full: bool) -> str:
    """Return the page in an iframe, which keeps its style and scripts apart from the notebook's."""
    source = html.escape(make_page(input, selection, full).html)
    style = "width: 100%; height: 680px; border: 1px solid #8886; border-radius: 6px"
    attributes = f'title="The bytes, explained" sandbox="allow-scripts" style="{style}"'
    return f'<div><iframe {attributes} srcdoc="{source}"></iframe></div>'


def _resource(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")

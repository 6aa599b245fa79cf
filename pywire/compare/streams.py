"""The changes between two streams, which are compared as two lists of messages."""

from __future__ import annotations

import dataclasses

from pywire.compare.changes import Change, diff
from pywire.model.declarations import repeated
from pywire.model.message import Message


def diff_records(old: list[Message], new: list[Message], max_depth: int) -> list[Change]:
    """Return the differences between two streams, at paths such as `record[3].name`."""
    if not (old or new):
        return []
    # Wrap each stream in a message whose only field is the list `record`, and compare those.
    record = ("record", list, repeated(1, type((old or new)[0])))
    stream = dataclasses.make_dataclass("Stream", [record], bases=(Message,), kw_only=True)
    return diff(stream(record=old), stream(record=new), max_depth=max_depth + 1)

"""A run as short as the command's default reaches every size in every field."""

from collections import defaultdict
from contextlib import suppress

import pytest

from pywire import PywireError, load_proto
from pywire.fuzz.cases import cases
from pywire.fuzz.formats.input_formats import FORMATS
from pywire.model.storage import held_fields

TYPES = [
    "string",
    "bytes",
    "repeated string",
    "repeated int32",
    "repeated Wide",
    "map<string, bytes>",
]
FIELDS = [f"{TYPES[number % len(TYPES)]} f{number} = {number};" for number in range(1, 17)]
SOURCE = f"""
syntax = "proto3";
message Wide {{
  {" ".join(FIELDS)}
  oneof pick {{ string a = 17; bytes b = 18; string c = 19; }}
  Wide next = 20;
}}
"""


def around(*edges):
    return {edge + offset for edge in edges for offset in (-1, 0, 1)}


def depth(message):
    return 1 + depth(message.next) if message.next else 0


@pytest.mark.parametrize("format", FORMATS)
def test_each_of_twenty_fields_is_on_both_sides_of_each_size(tmp_path, format):
    (tmp_path / "wide.proto").write_text(SOURCE)
    cls = load_proto(tmp_path / "wide.proto")["Wide"]
    messages, lengths, counts = [], defaultdict(set), defaultdict(set)
    for data in cases(cls, 200, 0, format):
        with suppress(PywireError):
            messages.append(FORMATS[format].read(cls, data))
    for field, value in (pair for message in messages for pair in held_fields(message)):
        if field.repeated or field.entry:
            counts[field].add(len(value))
        for key, element in field.elements(value):
            for place, each in (("key", key), ("value", element)):
                if isinstance(each, (str, bytes)):
                    lengths[field, place].add(len(each))
    assert (len(lengths), len(counts)) == (15, 11)
    assert all(seen >= around(128, 256, 16_384, 65_536) for seen in lengths.values())
    assert all(seen >= around(16, 128, 256, 1024) for seen in counts.values())
    assert max(map(depth, messages)) == (100 if format == "binary" else 99)

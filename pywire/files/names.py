"""What a file's name says about its content, in any letter case."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pywire.files.formats import FileFormat, Format
    from pywire.files.framing import Framing

GZIP_SUFFIXES = (".gz", ".gzip")
ZLIB_SUFFIXES = (".zlib", ".zz")

_JSON_LINES = (".jsonl", ".ndjson")
_JSON = (".json", *_JSON_LINES)
_TEXT = (".pbtxt", ".prototxt", ".txtpb", ".textproto")
_MOSTLY_TEXT = (".txt", ".text", ".textpb", ".pbtext", ".prototext", ".asciipb", ".asciiproto")
_SETTINGS = (".config", ".conf", ".cfg")
_SPELLED: dict[str, FileFormat] = {".hex": "hex", ".b64": "base64", ".base64": "base64"}
_BINARY = (".pb", ".binpb", ".bin")
_ONE_MESSAGE = (".pb", ".binpb", *_JSON, *_TEXT, *_MOSTLY_TEXT)


def suffix_of(name: str) -> str:
    """The last suffix but for one of compression: `.json` for `A.JSON.gz`."""
    stem, suffix = os.path.splitext(name.lower())
    return os.path.splitext(stem)[1] if suffix in GZIP_SUFFIXES + ZLIB_SUFFIXES else suffix


def format_of_name(name: str) -> Format | None:
    """The format that a file of this name must be in."""
    if suffix_of(name) in _JSON:
        return "json"
    return "text" if suffix_of(name) in _TEXT else None


def format_to_write(name: str) -> FileFormat | None:
    """The format that people expect of this name. A file that exists may still be in another."""
    suffix = suffix_of(name)
    return "text" if suffix in _MOSTLY_TEXT else _SPELLED.get(suffix) or format_of_name(name)


def is_same_kind(name: str, other: str) -> bool:
    """Whether two names share a suffix that says nothing of their format, as in `a.x` and `b.x`."""
    return suffix_of(name) == suffix_of(other) and suffix_of(name) not in ("", *_BINARY)


def holds_settings(name: str) -> bool:
    """Whether the name is that of a file of settings. Most are text, but some are binary."""
    return suffix_of(name) in _SETTINGS


def holds_json_lines(name: str) -> bool:
    """Whether the name implies a stream in JSON."""
    return suffix_of(name) in _JSON_LINES


def holds_parquet(name: str) -> bool:
    """Whether the name is that of a Parquet file."""
    return suffix_of(name) == ".parquet"


def framing_of_name(name: str) -> Framing | None:
    """The framing that the name implies. `data.tfrecord.stats.pb` implies none."""
    name = os.path.basename(name).lower()
    is_marked = ".tfrec" in name or "tfevents" in name
    return "tfrecord" if is_marked and suffix_of(name) not in _ONE_MESSAGE else None

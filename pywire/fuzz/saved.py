"""Reads and writes the files that are kept between runs: saved inputs and known findings."""

from __future__ import annotations

import codecs
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeGuard

from pywire.errors import Advice, PywireError, shown
from pywire.files.errors import errors_in_file
from pywire.files.kinds import (
    ANY_TEXT,
    BINARY,
    JSON_LINES,
    SETTINGS,
    UNKNOWN,
    compression_of_name,
    kind_of_name,
)
from pywire.files.outputs import write_chunks
from pywire.files.paths import FilePath
from pywire.fuzz.causes.findings import Finding
from pywire.fuzz.formats.input_formats import FORMATS, InputFormat, bytes_of
from pywire.source import source_text
from pywire.wire import MAX_SIZE

GivenInput: TypeAlias = FilePath | bytes | Finding
Known: TypeAlias = FilePath | Finding | Iterable[str | Finding]

_ID = re.compile(r"[a-z]+-[0-9a-f]{10}")
_PATH = re.compile(r"(?:[A-Za-z]:[\\/])?[\w./\\~*@+ -]+")
"""A string like this is taken for a path, so that a mistyped one is not run as JSON or text."""

_BYTE_ORDER_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


class SavedInput(NamedTuple):
    """An input to replay."""

    data: bytes
    name: str = ""
    """The id of the finding that the input came from, as far as the name of its file tells."""
    file: str | None = None


def json_value(value: object) -> object:
    """Return a value as `--json` prints it: bytes in hex, and any other value unchanged."""
    return value.hex() if isinstance(value, bytes) else value


def known_findings(known: Known) -> dict[str, object]:
    """Map the id of each known finding to its input as `json_value` gives it, or else to `None`.

    `known` is a finding, an id, a list of those, or the path of a file that `--json` printed. A
    finding that is given only as an id has no input.
    """
    if isinstance(known, Finding) or (isinstance(known, str) and _ID.fullmatch(known)):
        return _by_id([known])
    if not isinstance(known, (str, os.PathLike)):
        return _by_id(list(known) if isinstance(known, Iterable) else known)
    with errors_in_file(os.fspath(known)):
        text = source_text(Path(known).read_bytes(), MAX_SIZE)
        try:
            return _by_id(json.loads(text))
        except (json.JSONDecodeError, RecursionError):
            found = f"text that starts with {shown(text)}" if text else "an empty file"
            raise PywireError(
                f"expected the JSON output of `pywire fuzz --json`, found {found}"
            ) from None


def _by_id(rows: object) -> dict[str, object]:
    """Map ids to inputs, for a list of findings, of ids, or of the objects that `--json` prints."""
    if not isinstance(rows, list):
        raise PywireError(f"expected a list of known findings, found {shown(rows)}")
    inputs = {}
    for row in rows:
        values = row if isinstance(row, dict) else {"id": row}
        if isinstance(row, Finding):
            values = {"id": row.id, "data": json_value(row.data)}
        if not isinstance(values.get("id"), str):
            raise PywireError(
                f"expected the id of a known finding, found {shown(values.get('id'))}"
            )
        inputs[values["id"]] = values.get("data")
    return inputs


def save_input(
    finding: Finding, folder: FilePath, format: InputFormat, shows_fault: Callable[[bytes], bool]
) -> str:
    """Save a finding's input in a file that is named by its id, and return the file's path.

    No file is replaced. If a file of that name exists and still shows the fault, nothing is
    written. `shows_fault` takes the file's content and tells whether it shows the fault. Otherwise
    a number is added to the new file's name.
    """
    data = bytes_of(finding.data)
    numbers = count(2)
    path = os.path.join(folder, finding.id + format.suffix)
    while os.path.exists(path):
        earlier = Path(path).read_bytes()
        if earlier == data or shows_fault(earlier):
            return path
        path = os.path.join(folder, f"{finding.id}.{next(numbers)}{format.suffix}")
    write_input(data, path)
    return path


def write_input(data: bytes, path: str) -> None:
    """Write one input to a file, and create the folder if it is missing."""
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    write_chunks([data], path)


def input_list(inputs: GivenInput | Iterable[GivenInput]) -> list[GivenInput]:
    """Return the `inputs` option as a list. The user may give one input or several."""
    if isinstance(inputs, (str, bytes)) or not isinstance(inputs, Iterable):
        return [inputs]
    return list(inputs)


def format_of_inputs(inputs: list[GivenInput], known_file: object) -> str:
    """Return the format that the names of the input files agree on, or else "binary".

    `known_file` is the `known` option. If that names a file, the file is not counted as an input.
    """
    files = [file for each in inputs if _is_file_or_folder(each) for file in _files(each)]
    named = {_format_of(file) for file in files if not _is_same_file(file, known_file)} & {*FORMATS}
    if len(named) > 1 and "binary" not in named:
        error = PywireError("the inputs are both JSON and text")
        raise error.advise(Advice("choose one with {}", format=None))
    return str(named.pop()) if len(named) == 1 else "binary"


def read_inputs(
    inputs: list[GivenInput], format: InputFormat, known_file: object
) -> tuple[list[SavedInput], int]:
    """Return the inputs to replay, and the number of files that were left out.

    A file in a folder is left out if its name implies another format. `known_file` is as for
    `format_of_inputs`.
    """
    found, left_out = [], 0
    for each in inputs:
        if isinstance(each, Finding):
            found.append(SavedInput(bytes_of(each.data), each.id))
        elif isinstance(each, (bytes, bytearray, memoryview)):
            found.append(SavedInput(bytes(each)))
        elif not isinstance(each, (str, os.PathLike)):
            raise PywireError(f"expected an input or a path, found {shown(each)}")
        elif os.path.isdir(each):
            files = [file for file in _files(each) if not _is_same_file(file, known_file)]
            fitting = [file for file in files if _format_of(file) in (None, format.name)]
            found += [_read(file, format) for file in fitting]
            left_out += len(files) - len(fitting)
        elif isinstance(each, str) and not os.path.exists(each):
            found.append(SavedInput(_literal_input(each, format)))
        else:
            found.append(_read(os.fspath(each), format))
    if not found:
        raise PywireError(f"there is no {format.name} input to replay")
    return found, left_out


def _is_file_or_folder(given: object) -> TypeGuard[FilePath]:
    return isinstance(given, (str, os.PathLike)) and os.path.exists(given)


def _is_same_file(file: str, other: object) -> bool:
    return _is_file_or_folder(other) and os.path.samefile(file, other)


def _files(path: FilePath) -> Iterator[str]:
    """Yield `path` if it is a file, or else every file at any depth of that folder.

    Names in a folder that start with a dot, such as .gitkeep, are skipped.
    """
    if not os.path.isdir(path):
        yield os.fspath(path)
        return
    for name in sorted(os.listdir(path)):
        if not name.startswith("."):
            yield from _files(os.path.join(path, name))


def _format_of(file: str) -> str | None:
    """Return the format that a file's name implies, or `None` if the name implies no format.

    For a file that cannot be an input, return a description such as "compressed data".
    """
    kind = kind_of_name(file)
    if compression_of_name(file):
        return "compressed data"
    if kind in (UNKNOWN, SETTINGS, ANY_TEXT):
        return None
    if kind is BINARY:
        return "binary"
    if kind.format and kind is not JSON_LINES:
        return kind.format
    return kind.description


def _read(file: str, format: InputFormat) -> SavedInput:
    data = Path(file).read_bytes()
    with errors_in_file(file):
        named = _format_of(file)
        if named not in (None, format.name):
            raise PywireError(
                f"expected a {format.name} input, but the file's name indicates {named}"
            )
        if format.name != "binary":
            data = _plain_utf8(data)
    return SavedInput(data, os.path.basename(file).partition(".")[0].lower(), file)


def _plain_utf8(data: bytes) -> bytes:
    """Return text as UTF-8 with no byte order mark.

    An editor may add such a mark, and a target is allowed to refuse the mark.
    """
    if not data.startswith(_BYTE_ORDER_MARKS):
        # Keep valid UTF-8 as it is. `source_text` would take it for UTF-16 or UTF-32 if it had a
        # NUL among its first bytes.
        with suppress(UnicodeDecodeError):
            data.decode()
            return data
    return source_text(data, MAX_SIZE).encode()


def _literal_input(text: str, format: InputFormat) -> bytes:
    """Return the input for a string that is not the name of a file.

    The string is read as hex if possible. Otherwise, in the JSON and text formats, the string
    itself is the input, unless it looks like a path.
    """
    with suppress(ValueError):
        return bytes.fromhex(text)
    if format.name == "binary" or _PATH.fullmatch(text):
        raise PywireError(f"expected a file, a folder or bytes in hex, found {shown(text)}")
    return source_text(text, MAX_SIZE).encode()

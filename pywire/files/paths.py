"""What a caller can give for a file: a path, a glob, a SavedModel folder or an open file."""

from __future__ import annotations

import errno
import io
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from mmap import mmap
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from pywire.errors import EncodeError, PywireError, printable, shown
from pywire.files.kinds import FileFormat
from pywire.model.message import Message
from pywire.model.schema import full_name

if TYPE_CHECKING:
    import pathlib

FilePath: TypeAlias = str | os.PathLike[str]
PathOrFile: TypeAlias = FilePath | IO[Any]

MODEL_FILES = {"binary": "saved_model.pb", "text": "saved_model.pbtxt"}
NEEDS_BINARY_MODE = "binary needs a file that is opened in binary mode"


def name_of(path_or_file: PathOrFile, allow_text: bool = False) -> str:
    """The path, or the name of an open file, which may be empty. Anything else is refused."""
    if isinstance(path_or_file, (str, os.PathLike)):
        return os.fsdecode(path_or_file)
    is_file = hasattr(path_or_file, "read") or hasattr(path_or_file, "write")
    if not is_file or (is_text_file(path_or_file) and not allow_text):
        reason = f"expected a path or a binary file, found {shown(path_or_file)}"
        if hasattr(path_or_file, "recv"):
            reason += '; use its makefile("rb") or ("wb"), or pywire.StreamDecoder and frame'
        elif is_file:
            reason += '; open it with "rb" or "wb"'
        raise PywireError(reason)
    if path_or_file is getattr(sys.stdin, "buffer", None):
        return "standard input"
    name = getattr(path_or_file, "name", "")
    return os.fsdecode(name) if isinstance(name, (str, os.PathLike)) else ""


def is_path_or_file(source: object) -> bool:
    """Whether a source names or is a file, as opposed to being the bytes themselves."""
    return isinstance(source, (str, os.PathLike)) or (
        hasattr(source, "read") and not isinstance(source, mmap)
    )


def is_text_file(file: object) -> bool:
    """Whether an open file is in text mode. Those of `tempfile` are no `TextIOBase`."""
    return hasattr(file, "encoding")


def is_direct(file: object) -> bool:
    """Whether an open file has nothing between it and the system, such as a decompressor."""
    return isinstance(getattr(file, "raw", file), io.FileIO)


def regular_file(path_or_file: PathOrFile) -> os.stat_result | None:
    """The status of a file on a disk, or `None` for a pipe, a file in memory or a missing one."""
    with suppress(OSError, ValueError, AttributeError):
        if isinstance(path_or_file, (str, os.PathLike)):
            status = os.stat(path_or_file)
        else:
            status = os.fstat(path_or_file.fileno())
        return status if stat.S_ISREG(status.st_mode) else None
    return None


def is_same_file(first: PathOrFile, second: PathOrFile) -> bool:
    """Whether both are one file on a disk, under any names."""
    status, other = regular_file(first), regular_file(second)
    return bool(status and other and os.path.samestat(status, other))


def refuse_overwrite(target: PathOrFile, *sources: PathOrFile) -> None:
    """Raise if the output is one of the inputs, under any name."""
    for source in sources:
        if is_same_file(source, target):
            name = printable(name_of(source, allow_text=True))
            raise PywireError(f"the output would overwrite the input ({name}); name another file")


def path_list(sources: PathOrFile | Iterable[PathOrFile]) -> list[Any]:
    """One path or open file, or several, as a list."""
    is_one = isinstance(sources, (str, bytes)) or hasattr(sources, "read")
    return list(sources) if isinstance(sources, Iterable) and not is_one else [sources]


def expanded(sources: PathOrFile | Iterable[PathOrFile]) -> list[PathOrFile]:
    """The files that one or several paths, globs or open files stand for."""
    files: list[PathOrFile] = []
    for source in path_list(sources):
        name = name_of(source, allow_text=True)
        if not isinstance(source, (str, os.PathLike)) or os.path.exists(name):
            files.append(source)
            continue
        import glob

        matches = sorted(glob.glob(name, recursive=True))
        if not matches:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
        files += matches
    return files


def or_standard_input(source: PathOrFile) -> PathOrFile:
    """Standard input for `-`, as on the command line. Anything else is returned as it is."""
    return sys.stdin.buffer if source == "-" else source


def or_standard_output(target: PathOrFile) -> PathOrFile:
    """Standard output for `-`, as on the command line. Anything else is returned as it is."""
    if target != "-":
        return target
    sys.stdout.flush()
    return getattr(sys.stdout, "buffer", sys.stdout)  # That of a notebook has no buffer.


def model_folder(source: PathOrFile) -> pathlib.Path | None:
    """`source` as a `FilePath` if it is a folder, and otherwise `None`."""
    if not (isinstance(source, (str, os.PathLike)) and os.path.isdir(source)):
        return None
    import pathlib  # It is slow to import, and most inputs are files.

    return pathlib.Path(source)


def model_file(source: PathOrFile) -> PathOrFile:
    """The file to read: a SavedModel folder stands for the message in it."""
    if not (isinstance(source, (str, os.PathLike)) and os.path.isdir(source)):
        return source
    folder = os.fsdecode(source)
    if found := find_model_file(folder):
        return found
    raise IsADirectoryError(errno.EISDIR, "a directory with no saved_model.pb", folder)


def model_file_to_write(target: PathOrFile, cls: type, format: FileFormat | None) -> PathOrFile:
    """The file to write a `cls` to. Only a SavedModel goes into a folder."""
    if not (isinstance(target, (str, os.PathLike)) and os.path.isdir(target)):
        return target
    folder = os.fsdecode(target)
    if not issubclass(cls, Message) or full_name(cls) != "tensorflow.SavedModel":
        raise IsADirectoryError(errno.EISDIR, "a directory takes only a SavedModel", folder)
    new_name = MODEL_FILES["text" if format == "text" else "binary"]
    found = find_model_file(folder) or os.path.join(folder, new_name)
    if format and os.path.basename(found).lower() != MODEL_FILES.get(format):
        raise EncodeError(f"{found} cannot hold {format}; name a file in the place of the folder")
    return found


def find_model_file(folder: str) -> str | None:
    names = sorted(os.listdir(folder), reverse=True)  # Lower case first.
    found = (name for wanted in MODEL_FILES.values() for name in names if name.lower() == wanted)
    return next((os.path.join(folder, name) for name in found), None)

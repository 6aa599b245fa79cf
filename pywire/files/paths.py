"""The ways to name a file: a path, a glob, an open file or the folder of a SavedModel.

A SavedModel is a TensorFlow model that is stored as a folder, with its message in `saved_model.pb`.
"""

from __future__ import annotations

import errno
import io
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from mmap import mmap
from typing import IO, TYPE_CHECKING, Any, TypeAlias, TypeGuard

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
    """Return a path as a string, or the name of an open file, which may be empty.

    Any other object is refused. So is a file in text mode, unless `allow_text` is set.
    """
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
    """Whether a file is open in text mode. A text file from `tempfile` is not a `TextIOBase`."""
    return hasattr(file, "encoding")


def is_unwrapped_file(file: object) -> bool:
    """Whether `file` is a plain binary file object, such as `open(path, "rb")` returns.

    This is false for a wrapper such as `gzip.open(...)`, and for an `io.BytesIO`.
    """
    return isinstance(getattr(file, "raw", file), io.FileIO)


def regular_file(path_or_file: PathOrFile) -> os.stat_result | None:
    """Return the `os.stat` of a file on disk, or `None` for a pipe, a buffer or a missing file."""
    with suppress(OSError, ValueError, AttributeError):
        if isinstance(path_or_file, (str, os.PathLike)):
            status = os.stat(path_or_file)
        else:
            status = os.fstat(path_or_file.fileno())
        return status if stat.S_ISREG(status.st_mode) else None
    return None


def is_same_file(first: PathOrFile, second: PathOrFile) -> bool:
    """Whether `first` and `second` are the same file on disk, even under different names."""
    status, other = regular_file(first), regular_file(second)
    return bool(status and other and os.path.samestat(status, other))


def refuse_overwrite(target: PathOrFile, *sources: PathOrFile) -> None:
    """Raise if the output is one of the inputs, under any name."""
    for source in sources:
        if is_same_file(source, target):
            name = printable(name_of(source, allow_text=True))
            raise PywireError(f"the output would overwrite the input ({name}); name another file")


def path_list(sources: PathOrFile | Iterable[PathOrFile]) -> list[Any]:
    """Return a list of paths or open files, whether `sources` is a single file or several."""
    is_one = isinstance(sources, (str, bytes)) or hasattr(sources, "read")
    return list(sources) if isinstance(sources, Iterable) and not is_one else [sources]


def expanded(sources: PathOrFile | Iterable[PathOrFile]) -> list[PathOrFile]:
    """Return `sources` as a list of files, with each glob replaced by its sorted matches."""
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
    """Return standard input if `source` is `-`, and otherwise `source` itself."""
    return sys.stdin.buffer if source == "-" else source


def or_standard_output(target: PathOrFile) -> PathOrFile:
    """Return standard output if `target` is `-`, and otherwise `target` itself."""
    if target != "-":
        return target
    sys.stdout.flush()
    # In a Jupyter notebook, `sys.stdout` has no `buffer`.
    return getattr(sys.stdout, "buffer", sys.stdout)


def is_folder(source: PathOrFile) -> TypeGuard[FilePath]:
    """Whether `source` is the path of an existing folder."""
    return isinstance(source, (str, os.PathLike)) and os.path.isdir(source)


def model_folder(source: PathOrFile) -> pathlib.Path | None:
    """Return `source` as a `pathlib.Path` if it names a folder, and otherwise `None`."""
    if not is_folder(source):
        return None
    import pathlib  # It is slow to import, and most inputs are files.

    return pathlib.Path(source)


def model_file(source: PathOrFile) -> PathOrFile:
    """Return the file to read: `source` itself or, for a folder, the `saved_model.pb` in it."""
    if not is_folder(source):
        return source
    folder = os.fsdecode(source)
    if found := find_model_file(folder):
        return found
    raise IsADirectoryError(errno.EISDIR, "a directory with no saved_model.pb", folder)


def model_file_to_write(target: PathOrFile, cls: type, format: FileFormat | None) -> PathOrFile:
    """Return the file to write a `cls` to: `target` itself or, for a folder, its model file.

    Only a SavedModel can be written to a folder.
    """
    if not is_folder(target):
        return target
    folder = os.fsdecode(target)
    if not issubclass(cls, Message) or full_name(cls) != "tensorflow.SavedModel":
        raise IsADirectoryError(errno.EISDIR, "a directory takes only a SavedModel", folder)
    new_name = MODEL_FILES["text" if format == "text" else "binary"]
    found = find_model_file(folder) or os.path.join(folder, new_name)
    if format and os.path.basename(found).lower() != MODEL_FILES.get(format):
        raise EncodeError(f"{found} cannot hold {format}; name a file instead of the folder")
    return found


def find_model_file(folder: str) -> str | None:
    """Return the path of a folder's `saved_model.pb`, or else of its `saved_model.pbtxt`."""
    names = sorted(os.listdir(folder), reverse=True)  # Lower case first.
    for wanted in MODEL_FILES.values():
        for name in names:
            if name.lower() == wanted:
                return os.path.join(folder, name)
    return None

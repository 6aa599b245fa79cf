"""Replacing a file safely: only once the new content is complete, and leaving nothing behind."""

from __future__ import annotations

import errno
import io
import os
import re
import signal
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, BinaryIO, cast

from pywire.errors import EncodeError, printable
from pywire.files.paths import FilePath

_DESCRIPTOR = re.compile(r"/(?:dev|proc/(\d+)(?:/task/\d+)?)/fd/(\d+)")
_MOST_LINKS = 40
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

_unfinished: dict[str, int] = {}
"""The temporary files and folders that are being written, each with the id of its process."""


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Open a new file, which replaces `path` if the block succeeds.

    The new file gets the owner and the permissions of the old file. A path that cannot be replaced,
    such as a pipe or `/dev/stdout`, is written to directly.
    """
    path = os.fsdecode(path)
    if path.endswith(("/", os.sep)) and not os.path.isdir(path):
        raise EncodeError(
            f"cannot write to {printable(path)}: there is no such folder; name a file instead, "
            "or create the folder first if it is to hold a SavedModel"
        )
    if not is_replaceable(path):
        with _open_in_place(path) as file:
            yield forward_only(file)
        return
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    with draft_of(target, path) as draft, open(draft, "xb") as file:
        _copy_access(target, draft)
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def draft_of(target: str, shown_as: str) -> Iterator[str]:
    """Give a hidden path for a new file or folder, and rename it to `target` if the block succeeds.

    An error names `shown_as` instead of the hidden path.
    """
    draft = os.path.join(os.path.dirname(target), f".pywire-{os.urandom(8).hex()}")
    try:
        with _removed_at_the_end(draft):
            yield draft
            os.replace(draft, target)
    except OSError as error:
        if error.filename == draft:
            error.filename = shown_as
        raise


def is_replaceable(path: str) -> bool:
    """Whether a path names a plain file, or nothing yet."""
    is_special = os.path.exists(path) and not os.path.isfile(path)
    return bool(os.path.basename(path)) and not is_special and not _descriptor(path)


def forward_only(file: IO[bytes]) -> BinaryIO:
    """Wrap `file` so that it cannot seek, and so that `write` always writes all of its bytes.

    A file in append mode says that it can seek, but always writes at its end. That would ruin a zip
    archive, whose writer goes back to fill in sizes if it can.
    """
    return cast("BinaryIO", _ForwardOnly(file))


class _ForwardOnly(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def writable(self) -> bool:
        return True

    def flush(self) -> None:
        if hasattr(self._file, "flush"):
            self._file.flush()

    def close(self) -> None:
        """Do nothing, because the caller who opened the file also flushes and closes it."""

    def write(self, data: Any) -> int:
        rest = bytes(data)
        size = len(rest)
        taken: int | None = self._file.write(rest)
        while taken is not None and taken < len(rest):  # An unbuffered file may take only a part.
            rest = rest[taken:]
            taken = self._file.write(rest)
        if taken is None and isinstance(self._file, io.RawIOBase):
            raise BlockingIOError(errno.EAGAIN, "the file would block")
        return size


def _descriptor(path: str) -> re.Match[str] | None:
    """Follow the links of a path, and return the match if it leads to an open file descriptor.

    For example, `/dev/stdout` leads to `/proc/<id>/fd/1`. The match has the id of the process, if
    there is one, and then the number of the descriptor.
    """
    for _ in range(_MOST_LINKS):
        folder = os.path.realpath(os.path.dirname(path))
        path = os.path.join(folder, os.path.basename(path))
        if (match := _DESCRIPTOR.fullmatch(path)) or not os.path.islink(path):
            return match
        path = os.path.join(folder, os.readlink(path))
    return None


def _open_in_place(path: str) -> BinaryIO:
    match = _descriptor(path)
    if match and match[1] in (None, str(os.getpid())) and os.path.exists(path):
        # Reuse the descriptor. Opening the path again would give a separate file offset, so later
        # writes to the descriptor would overwrite this output.
        return open(int(match[2]), "wb", closefd=False)
    return open(path, "ab")


def _copy_access(old: str, new: str) -> None:
    """Give the file `new` the group, owner and permissions of `old`, as far as that is allowed."""
    if not os.path.exists(old):
        return
    status = os.stat(old)
    if hasattr(os, "chown"):
        with suppress(OSError):  # Two calls, because only root may change the owner.
            os.chown(new, -1, status.st_gid)
        with suppress(OSError):
            os.chown(new, status.st_uid, -1)
    os.chmod(new, stat.S_IMODE(status.st_mode))


@contextmanager
def _removed_at_the_end(temporary: str) -> Iterator[None]:
    """Remove a file or folder after the block, and also if a signal ends the process inside it.

    A signal that the program handles or ignores is left alone.
    """
    _unfinished[temporary] = os.getpid()
    taken = []
    with suppress(ValueError):  # Only the main thread can set a handler.
        for number in _ENDING_SIGNALS:
            if signal.getsignal(number) is signal.SIG_DFL:
                signal.signal(number, _clean_up_and_end)
                taken.append(number)
    try:
        yield
    finally:
        _remove(temporary)
        del _unfinished[temporary]
        for number in taken:
            if signal.getsignal(number) is _clean_up_and_end:
                signal.signal(number, signal.SIG_DFL)


def _clean_up_and_end(number: int, frame: object) -> None:
    """Handle a signal: remove the unfinished files, and then let the signal end the process."""
    for temporary, process in list(_unfinished.items()):
        if process == os.getpid():  # A forked worker inherits the handler, but not the file.
            _remove(temporary)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _remove(path: str) -> None:
    if os.path.isdir(path):
        import shutil  # It is slow to import, and only a model is written as a folder.

        shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        os.remove(path)

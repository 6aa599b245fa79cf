"""Lists, protects and copies the files in the folder of a SavedModel."""

from __future__ import annotations

import errno
import os
import shutil
from collections import deque
from pathlib import Path
from typing import NamedTuple

from pywire.errors import EncodeError, printable
from pywire.files.kinds import UNKNOWN, compression_of_name, kind_of_name
from pywire.files.outputs import looks_like_another_input, refuse_terminal
from pywire.files.paths import MODEL_FILES, PathOrFile, model_folder, name_of, refuse_overwrite
from pywire.files.replacing import draft_of
from pywire.files.writing import dump
from pywire.model.message import Message

ASSETS = ("assets", "assets.extra", "keras_metadata.pb")
"""The files and folders that belong to a model, apart from its message and its variables.

`fingerprint.pb` is not among them, because it only identifies one export.
"""


def model_files(folder: Path) -> list[Path]:
    """Return the paths of the message, the variables and the assets in a SavedModel's folder."""
    return list(files_of(folder, *MODEL_FILES.values(), "variables", *ASSETS).values())


def protect_model(model: PathOrFile, target: PathOrFile) -> None:
    """Raise if writing `target` would overwrite the model, or any file of a SavedModel's folder."""
    folder = model_folder(model)
    refuse_overwrite(target, model, *(model_files(folder) if folder else ()))


def refuse_second_model(model: PathOrFile, target: PathOrFile) -> None:
    """Raise if the file `target` exists, and its name differs from `model` only in digits.

    The shell may have expanded `g-*.pb` to `g-1.pb g-2.pb`. The second model would then be taken
    for the output, and overwritten.
    """
    if looks_like_another_input(model, target):
        reason = "exists, and looks like a second model that a glob matched"
        raise EncodeError(f"{printable(name_of(target))} {reason}; remove it, or name another file")


def write_model(model: Message, source: Path | None, target: PathOrFile) -> None:
    """Write an edited model to `target`.

    If the model came from the folder `source`, then `target` becomes a new folder with copies of
    the variables and assets. A `target` that ends in `.pb` or `.pbtxt` gets only the message.
    """
    if isinstance(target, (str, os.PathLike)) and source:
        name = os.fsdecode(target)
        if not name.lower().endswith((".pb", ".pbtxt")):
            if kind_of_name(name) is not UNKNOWN or compression_of_name(name):
                raise EncodeError(
                    f"{printable(name)} is the name of a file, but this model is a folder; name a "
                    "new folder, or a .pb or .pbtxt file for the model without its variables"
                )
            _write_folder(model, source, Path(name))
            return
    refuse_terminal(target)
    dump(model, target)


def _write_folder(model: Message, source: Path, target: Path) -> None:
    """Make the folder `target`, with the model and copies of the variables and assets in `source`.

    The folder appears only once it is complete. If `target` exists, it must be an empty folder.
    """
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise FileExistsError(errno.EEXIST, "it exists already; name a new folder", str(target))
    target.parent.mkdir(parents=True, exist_ok=True)
    with draft_of(os.path.realpath(target), str(target)) as draft:
        Path(draft, "variables").mkdir(parents=True)
        files, links = list_folder(source, "variables", *ASSETS)
        for name, path in files.items():
            Path(draft, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(draft, name))
        for name, leads_to in links.items():
            link = Path(draft, name)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(os.path.relpath(Path(draft, leads_to), link.parent), True)
        dump(model, Path(draft, MODEL_FILES["binary"]))


class FolderListing(NamedTuple):
    """The files and links found in a model's folder. The keys are paths within that folder."""

    files: dict[str, Path]
    links: dict[str, str]
    """The target of each link that was not followed.

    Such a link leads to a folder that is already listed, or to a folder that holds the model.
    """


def list_folder(folder: Path, *parts: str) -> FolderListing:
    """List the files at or below the names `parts` in a folder.

    Links are followed, but no folder is entered twice.
    """
    listing = FolderListing({}, {})
    root = folder.resolve()
    entered = {each: Path(os.path.relpath(each, root)).as_posix() for each in (root, *root.parents)}
    pending = deque((part, top) for part in parts if (top := find_in_any_case(folder / part)))
    while pending:
        name, path = pending.popleft()
        if path.is_file():
            listing.files[name] = path
        elif path.is_dir() and path.resolve() in entered:
            listing.links[name] = entered[path.resolve()]
        elif path.is_dir():
            entered[path.resolve()] = name
            for child in sorted(path.iterdir()):
                # Links wait until last, so that a folder is listed under its own name.
                if child.is_symlink():
                    pending.append((f"{name}/{child.name}", child))
                else:
                    pending.appendleft((f"{name}/{child.name}", child))
    return listing


def files_of(folder: Path, *parts: str) -> dict[str, Path]:
    """Return the files at or below the names `parts`, by their paths within the folder."""
    return list_folder(folder, *parts).files


def saved_model_index(folder: Path) -> Path | None:
    """Return the path of a SavedModel's `variables/variables.index`, or `None` if it is missing."""
    variables = find_in_any_case(folder / "variables")
    return find_in_any_case(variables / "variables.index") if variables else None


def find_in_any_case(path: Path) -> Path | None:
    """Return `path` if it exists, or else a file beside it whose name differs only in letter case.

    Returns `None` if there is neither.
    """
    if os.path.exists(path):
        return path
    siblings = sorted(path.parent.iterdir()) if os.path.isdir(path.parent) else []
    return next((each for each in siblings if each.name.lower() == path.name.lower()), None)

"""The files in the folder of a SavedModel."""

from __future__ import annotations

import errno
import os
import shutil
from collections import deque
from pathlib import Path
from typing import NamedTuple

from pywire.errors import EncodeError, printable
from pywire.files.kinds import UNKNOWN, compression_of_name, kind_of_name
from pywire.files.outputs import is_second_match, refuse_terminal
from pywire.files.paths import MODEL_FILES, PathOrFile, model_folder, name_of, refuse_overwrite
from pywire.files.replacing import draft_of
from pywire.files.writing import dump
from pywire.model.message import Message

ASSETS = ("assets", "assets.extra", "keras_metadata.pb")
"""What a model has beside its message and variables. `fingerprint.pb` only identifies an export."""


def model_files(folder: Path) -> list[Path]:
    """All the files that make up a model."""
    return list(files_of(folder, *MODEL_FILES.values(), "variables", *ASSETS).values())


def protect_model(model: PathOrFile, target: PathOrFile) -> None:
    """Refuse an output that is the model, or one of the files of a SavedModel."""
    folder = model_folder(model)
    refuse_overwrite(target, model, *(model_files(folder) if folder else ()))


def refuse_second_model(model: PathOrFile, target: PathOrFile) -> None:
    """Refuse an output that seems to be a second model which a glob such as `g-*.pb` matched."""
    if is_second_match(model, target):
        reason = "exists, and looks like a second model that a glob matched"
        raise EncodeError(f"{printable(name_of(target))} {reason}; remove it, or name another file")


def write_model(model: Message, source: Path | None, target: PathOrFile) -> None:
    """Write an edited model. One that came from the folder `source` goes to a new folder.

    A name that ends in `.pb` or `.pbtxt` asks for the message alone.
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
    """Make a folder with copies of the variables and assets in `source`.

    It appears only once it is complete, and replaces nothing but an empty folder.
    """
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise FileExistsError(errno.EEXIST, "it exists already; name a new folder", str(target))
    target.parent.mkdir(parents=True, exist_ok=True)
    with draft_of(os.path.realpath(target), str(target)) as draft:
        Path(draft, "variables").mkdir(parents=True)
        files, links = contents_of(source, "variables", *ASSETS)
        for name, path in files.items():
            Path(draft, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(draft, name))
        for name, leads_to in links.items():
            link = Path(draft, name)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(os.path.relpath(Path(draft, leads_to), link.parent), True)
        dump(model, Path(draft, MODEL_FILES["binary"]))


class Contents(NamedTuple):
    """What is in some parts of a model's folder, by paths within that folder."""

    files: dict[str, Path]
    links: dict[str, str]
    """For each link to a folder that is listed already, or that holds the model: that folder."""


def contents_of(folder: Path, *parts: str) -> Contents:
    """List some parts of a folder. Links are followed, but no folder is entered twice."""
    contents = Contents({}, {})
    root = folder.resolve()
    entered = {each: Path(os.path.relpath(each, root)).as_posix() for each in (root, *root.parents)}
    pending = deque((part, top) for part in parts if (top := existing(folder / part)))
    while pending:
        name, path = pending.popleft()
        if path.is_file():
            contents.files[name] = path
        elif path.is_dir() and path.resolve() in entered:
            contents.links[name] = entered[path.resolve()]
        elif path.is_dir():
            entered[path.resolve()] = name
            for child in sorted(path.iterdir()):
                # Links wait until last, so that a folder is listed under its own name.
                add = pending.append if child.is_symlink() else pending.appendleft
                add((f"{name}/{child.name}", child))
    return contents


def files_of(folder: Path, *parts: str) -> dict[str, Path]:
    """The files in some parts of a folder, by their paths within it."""
    return contents_of(folder, *parts).files


def saved_model_index(folder: Path) -> Path | None:
    """The index of the variables of a SavedModel, if it has one."""
    variables = existing(folder / "variables")
    return variables and existing(variables / "variables.index")


def existing(path: Path) -> Path | None:
    """`path` if it exists, or else the one whose name differs only in letter case."""
    if os.path.exists(path):
        return path
    siblings = sorted(path.parent.iterdir()) if os.path.isdir(path.parent) else []
    return next((each for each in siblings if each.name.lower() == path.name.lower()), None)

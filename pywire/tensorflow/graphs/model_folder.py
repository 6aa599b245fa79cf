"""The files in the folder of a SavedModel."""

from __future__ import annotations

import errno
import os
import shutil
import tempfile
from pathlib import Path

from pywire import Message, dump

MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")

ASSETS = ("assets", "assets.extra", "keras_metadata.pb")
"""What a model has beside its message and variables. `fingerprint.pb` only identifies an export."""


def model_files(folder: Path) -> list[Path]:
    """All the files that make up a model."""
    return list(files_of(folder, *MODEL_FILES, "variables", *ASSETS).values())


def write_folder(model: Message, source: Path, target: Path) -> None:
    """Make a folder for an edited model, with copies of the variables and assets in `source`.

    It appears only once it is complete, and replaces nothing but an empty folder.
    """
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise FileExistsError(errno.EEXIST, "it exists already; name a new folder", str(target))
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".pywire-", dir=target.parent) as scratch:
        draft = Path(scratch, "model")
        (draft / "variables").mkdir(parents=True)
        for name, path in files_of(source, "variables", *ASSETS).items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, draft / name)
        dump(model, draft / MODEL_FILES[0])
        draft.replace(target)


def files_of(folder: Path, *parts: str) -> dict[str, Path]:
    """The files in some parts of a folder, by their paths within it."""
    files = {}
    for part in parts:
        if top := existing(folder / part):
            walk = os.walk(top, followlinks=True)
            for path in [top, *(Path(root, name) for root, _, names in walk for name in names)]:
                if path.is_file():
                    files[(part / path.relative_to(top)).as_posix()] = path
    return files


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

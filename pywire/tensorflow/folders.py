"""The files in the folder of a SavedModel."""

from __future__ import annotations

import os
from pathlib import Path

MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")

ASSETS = ("assets", "assets.extra", "keras_metadata.pb")
"""What a model has beside its message and variables. `fingerprint.pb` only identifies an export."""


def model_files(folder: Path) -> list[Path]:
    """All the files that make up a model."""
    return list(files_of(folder, *MODEL_FILES, "variables", *ASSETS).values())


def files_of(folder: Path, *parts: str) -> dict[str, Path]:
    """The files in some parts of a folder, by their paths within it."""
    files = {}
    for part in parts:
        if top := existing(folder / part):
            for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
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

"""A folder of Parquet files, as pandas, Spark and DuckDB write one table."""

from __future__ import annotations

import os
from collections.abc import Iterator

from pywire.errors import WrongFileError, shown
from pywire.files.errors import errors_in_file
from pywire.files.kinds import PARQUET, kind_of_name
from pywire.files.paths import MODEL_FILES, PathOrFile


def with_parquet_parts(sources: list[PathOrFile]) -> list[PathOrFile]:
    """The sources, with each folder of Parquet files replaced by those files.

    The glob `table/**` matches a folder and also its files, which still count only once.
    """
    paths = [source for source in sources if isinstance(source, (str, os.PathLike))]
    listed = set(map(os.path.abspath, paths))
    files: list[PathOrFile] = []
    for source in sources:
        parts = _parquet_files_in(os.fsdecode(source)) if isinstance(source, (str, os.PathLike)) else []
        if not parts:
            files.append(source)
        files += [part for part in parts if os.path.abspath(part) not in listed]
        listed.update(map(os.path.abspath, parts))
    return files


def _parquet_files_in(folder: str) -> list[str]:
    """The Parquet files at any depth of a folder. A file or a SavedModel has none."""
    if not os.path.isdir(folder):
        return []
    if any(name.lower() in MODEL_FILES.values() for name in os.listdir(folder)):
        return []
    files = list(_data_files(folder, frozenset()))
    others = [file for file in files if kind_of_name(file) is not PARQUET]
    if len(others) == len(files):
        return []
    if others:
        other = shown(os.path.relpath(others[0], folder))
        with errors_in_file(folder):
            raise WrongFileError(f"{other} is not Parquet; choose the files to read with a glob")
    return files


def _data_files(folder: str, ancestors: frozenset[str]) -> Iterator[str]:
    """By Hive's rule, a name such as `_SUCCESS` or `.part.crc` holds no rows."""
    real_path = os.path.realpath(folder)
    if real_path in ancestors:  # A link leads back up.
        return
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        if name.startswith((".", "_")) and "=" not in name:
            continue
        if os.path.isdir(path):
            yield from _data_files(path, ancestors | {real_path})
        else:
            yield path

"""Finding the Parquet files in a folder. pandas, Spark and DuckDB can store one table that way."""

from __future__ import annotations

import os
from collections.abc import Iterator

from pywire.errors import WrongFileError, shown
from pywire.files.errors import errors_in_file
from pywire.files.kinds import PARQUET, kind_of_name
from pywire.files.paths import PathOrFile, find_model_file, is_folder


def with_parquet_parts(sources: list[PathOrFile]) -> list[PathOrFile]:
    """The sources, with each folder of Parquet files replaced by those files.

    The glob `table/**` matches a folder and also its files, which still count only once.
    """
    paths = [source for source in sources if isinstance(source, (str, os.PathLike))]
    listed = set(map(os.path.abspath, paths))
    files: list[PathOrFile] = []
    for source in sources:
        inside = _parquet_files_in(source)
        if not inside:
            files.append(source)
        files += [path for path in inside if os.path.abspath(path) not in listed]
        listed.update(map(os.path.abspath, inside))
    return files


def _parquet_files_in(source: PathOrFile) -> list[str]:
    """Return the Parquet files at any depth of a folder. A file or a SavedModel gives none."""
    if not is_folder(source):
        return []
    folder = os.fsdecode(source)
    if find_model_file(folder):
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
    """Yield the files at any depth of a folder, except for names like `_SUCCESS` or `.part.crc`.

    By Hive's convention, such files hold no rows. `ancestors` has the folders that led here.
    """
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

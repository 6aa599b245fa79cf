"""Lists the variables of a checkpoint as a table, or saves them to an `.npz` file."""

from __future__ import annotations

from collections.abc import Callable

from pywire.files.paths import FilePath, PathOrFile, refuse_overwrite
from pywire.tensorflow.checkpoints.reader import load_checkpoint
from pywire.tensorflow.checkpoints.variables import by_variable_name
from pywire.tensorflow.graphs.model_folder import model_files
from pywire.tensorflow.tensors.archives import save_archive
from pywire.tensorflow.tensors.dtypes import python_name
from pywire.tensorflow.tensors.shapes import summarize_shape, to_shape
from pywire.tensorflow.text_tables import table_lines
from pywire.wire import MAX_SIZE


def variable_lines(source: FilePath) -> list[str]:
    """Return the lines of a table with the name, dtype and shape of each variable."""
    variables = by_variable_name(load_checkpoint(source))
    return table_lines(
        (name, python_name(variables.dtype(name)), summarize_shape(to_shape(variables.shape(name))))
        for name in sorted(variables)
    )


def save_variables(
    source: FilePath, target: PathOrFile, max_size: int | None, report: Callable[[str], None]
) -> None:
    """Write the variables to an `.npz` file. A file of the checkpoint or model is never replaced.

    If `max_size` is `None`, the limit is the size of the checkpoint plus 2 GiB. `report` is called
    with each note for the user.
    """
    variables = by_variable_name(load_checkpoint(source))
    files = [path for path in variables.files() if path.exists()]
    folder = variables.index.parent
    refuse_overwrite(target, source, *files, folder / "checkpoint", *model_files(folder.parent))
    if max_size is None:
        max_size = MAX_SIZE + sum(path.stat().st_size for path in files)
    names = sorted(variables)
    stored = save_archive(names, map(variables.tensor, names), target, max_size, report)
    report(f"stored {stored} of {len(names)} variables")

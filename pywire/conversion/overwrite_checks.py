"""Checks that stop a conversion from destroying data by accident."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pywire.errors import Advice, PywireError, printable
from pywire.files.diagnosis.sniffing import has_comments
from pywire.files.framing.records import Record
from pywire.files.inputs import Input
from pywire.files.outputs import has_content, looks_like_another_input, refuse_emptying
from pywire.files.paths import PathOrFile, refuse_overwrite
from pywire.files.reading import TypedInput


def refuse_output_matched_by_glob(source: str, target: str) -> None:
    """Raise if `target` seems to be meant as a second input, and not as the output.

    The shell may expand `pywire convert train-*` to `pywire convert train-0 train-1`, which would
    overwrite `train-1`.
    """
    if looks_like_another_input(source, target):
        first, second = printable(source), printable(target)
        raise PywireError(
            f"{second} exists, and looks like a second input that a glob matched; "
            f"to read both, add -o OUTPUT; to replace it, run `pywire convert {first} -o {second}`"
        )


def refuse_lossy_overwrite(files: Sequence[PathOrFile], target: PathOrFile, is_lossy: bool) -> None:
    """Raise if the output is one of the inputs, unless it is safe to convert that file in place.

    That is safe only for a single input that is converted whole (`is_lossy` is false) and replaced
    at the end. Output that is appended to its own input would be read again, without end.
    """
    if is_lossy or len(files) > 1 or not has_content(target):
        refuse_overwrite(target, *files)


def refuse_empty_pipe(input: Input, target: PathOrFile) -> None:
    """Raise if an empty input, as from a failed command in a pipe, would empty `target`."""
    is_empty = not input.head or (input.head.isspace() and input.format != "binary")
    if is_empty and input.options.format != "binary":
        refuse_emptying(target, input.source, Advice("pass {} if that is meant", format="binary"))


def refusing_comments(typed: TypedInput) -> TypedInput:
    """Return `typed`, changed to raise when it meets a comment in the text format.

    This is for converting a file in place, which would delete the file's comments.
    """

    def checked() -> Iterator[Record]:
        for record in typed.records:
            if has_comments(record.content):
                error = PywireError("it has comments, which converting it in place would delete")
                force = Advice("pass {} to delete them", force=True)
                raise error.advise(Advice("name another output"), force)
            yield record

    return typed._replace(records=checked()) if typed.format == "text" else typed

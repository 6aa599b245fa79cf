"""`convert`: reads messages from one or more inputs, and writes them to one output."""

from __future__ import annotations

import errno
import warnings
from collections.abc import Callable, Iterable

from pywire.conversion.pipeline import Pipeline
from pywire.errors import Advice, PywireError
from pywire.files.framing.records import OnDamage
from pywire.files.kinds import FileFormat, Framing
from pywire.files.options import ReadOptions, check_count, selecting
from pywire.files.parquet_folders import with_parquet_parts
from pywire.files.paths import (
    FilePath,
    PathOrFile,
    expanded,
    is_folder,
    model_file,
    model_file_to_write,
    or_standard_input,
    or_standard_output,
    path_list,
)
from pywire.files.type_names import chosen_schema, find_class
from pywire.files.writing import WriteOptions
from pywire.model.message import Message
from pywire.wellknown import Types
from pywire.wire import MAX_DEPTH, MAX_SIZE


def convert(
    sources: PathOrFile | Iterable[PathOrFile],
    target: PathOrFile | None = None,
    cls: type[Message] | str | None = None,
    *,
    from_: FileFormat | None = None,
    to: FileFormat | None = None,
    framing: Framing | None = None,
    raw: bool = False,
    only: Iterable[str] | None = None,
    each: str | None = None,
    limit: int | None = None,
    skip_bytes: int = 0,
    skip_damaged: bool | OnDamage = False,
    force: bool = False,
    registry: Types | None = None,
    proto: FilePath | Iterable[FilePath] = (),
    include: FilePath | Iterable[FilePath] = (),
    descriptor_set: FilePath | None = None,
    on_guess: Callable[[str, type[Message]], object] | None = None,
    ignore_unknown: bool = False,
    drop_unknown: bool = False,
    deterministic: bool = False,
    partial: bool = False,
    utf8: bool = False,
    include_defaults: bool = False,
    proto_names: bool = False,
    enum_numbers: bool = False,
    time_unit: str | None = None,
    enum_names: bool = False,
    squeeze: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> None:
    """Convert a message or a stream, as `pywire convert` does. The keywords are its options.

    `sources` is a path, a glob, an open file or a list of these. Several inputs become one stream.
    With no `target`, the text format is printed to standard output.

    `cls` is a message class or its name. If it is `None`, the type is guessed, and `on_guess` is
    called with the name of the file and the guessed class.

    With `skip_damaged=True`, each damaged record is skipped with a warning. If `skip_damaged` is a
    function, it is called with the record's error in place of the warning.
    """
    cls, registry = chosen_schema(cls, registry, proto, include, descriptor_set)
    if raw and (cls or registry or deterministic or drop_unknown or each or only is not None):
        raise PywireError(
            "raw text is printed with no schema, so options that need one do not apply"
        )
    if limit is not None:
        check_count("limit", limit)
    on_damage: OnDamage | None = None
    if callable(skip_damaged):
        on_damage = skip_damaged
    elif skip_damaged:
        on_damage = _warn
    reading = ReadOptions(
        format=from_,
        framing=framing,
        skip_bytes=skip_bytes,
        force=force,
        ignore_unknown=ignore_unknown,
        registry=registry,
        max_depth=max_depth,
        max_size=max_size,
        on_damage=on_damage,
        on_guess=on_guess,
        select=selecting(only),
    )
    writing = WriteOptions(
        deterministic=deterministic,
        partial=partial or only is not None,
        drop_unknown=drop_unknown,
        utf8=utf8,
        include_defaults=include_defaults,
        proto_names=proto_names,
        enum_numbers=enum_numbers,
        registry=registry,
        max_depth=max_depth,
    )
    for_parquet = {"time_unit": time_unit, "enum_names": enum_names, "squeeze": squeeze}
    parquet = {name: value for name, value in for_parquet.items() if value}
    named = with_parquet_parts(expanded(map(or_standard_input, path_list(sources))))
    files = [model_file(file) for file in named]
    if not files:
        raise PywireError("expected at least one input, found none")
    folder = None
    if target is None:
        target, to = "-", to or "text"
    elif target != "-" and is_folder(target):
        if raw or framing or len(files) > 1:
            raise IsADirectoryError(errno.EISDIR, "a directory takes only one SavedModel", target)
        cls = cls or find_class("tensorflow.SavedModel", None)
        folder, target = target, model_file_to_write(target, cls, to)
    output = or_standard_output(target)
    try:
        Pipeline(files, output, cls, to, raw, each, limit, reading, writing, folder, parquet).run()
    except PywireError as error:
        for index, advice in enumerate(error.advice):
            # The advice names the keyword `format`, as `pywire.load` calls it. In `convert`, the
            # keyword for the input's format is `from_`.
            if "format" in advice.options:
                error.advice[index] = Advice(advice.sentence, from_=advice.options["format"])
        raise


def _warn(error: PywireError) -> None:
    warnings.warn(f"skipped: {error}", stacklevel=1)

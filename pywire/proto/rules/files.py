"""The rules of the language for a file as a whole."""

from __future__ import annotations

from pywire.errors import shown
from pywire.proto.linking.features import EDITIONS
from pywire.proto.linking.import_order import ImportGraph
from pywire.proto.parsing.parsed_file import File
from pywire.schemas.google.descriptor_options import FileOptions


def is_lite(file: File) -> bool:
    """Whether a file is for the lite runtime of C++ and Java, which has no descriptors."""
    options = file.descriptor.options
    return options is not None and options.optimize_for is FileOptions.OptimizeMode.LITE_RUNTIME


def check_files(graph: ImportGraph) -> None:
    """Raise `SchemaError` if the imports or the options of a file are faulty."""
    for file, imports in graph.items():
        seen = set()
        for name, imported in zip(file.imports, imports, strict=True):
            if name in seen:
                raise file.import_error(f"{shown(name)} is imported twice", name)
            if is_lite(imported) and not is_lite(file):
                reason = f"{shown(name)} is for the lite runtime, so this file must be too"
                raise file.import_error(reason, name)
            seen.add(name)
        if file.descriptor.options:
            _check_options(file, file.descriptor.options)


def _check_options(file: File, options: FileOptions) -> None:
    generic = options.cc_generic_services or options.java_generic_services
    if generic and is_lite(file) and file.descriptor.service:
        reason = "a file for the lite runtime cannot have generic services"
        raise file.error(reason, file.descriptor.service[0])
    if options.java_string_check_utf8 and file.edition in EDITIONS:
        reason = "editions have no such option; use features.(pb.java).utf8_validation"
        raise file.error(reason, file.descriptor, "java_string_check_utf8")

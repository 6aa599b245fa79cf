"""Follows imports, and orders files so that each file comes after the files that it imports."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from pywire.errors import printable
from pywire.proto.parsing.parsed_file import File

ImportGraph: TypeAlias = dict[File, list[File]]
"""For each file, the files that it imports. A file is a key only after all of its imports."""


def follow_imports(roots: Iterable[File], find: Callable[[File, str], File]) -> ImportGraph:
    """Return the graph of `roots` and all files that they import. Raise for circular imports.

    `find(importer, name)` returns an imported file, and must always return the same object for the
    same file.
    """
    graph: ImportGraph = {}
    for root in roots:
        if root in graph:
            continue
        # The chain of imports from the root to the current file. Each file has the names that it
        # has yet to import, and the files that were found for it so far.
        chain = {root: (iter(root.imports), list[File]())}
        while chain:
            file = next(reversed(chain))
            names, found = chain[file]
            name = next(names, None)
            if name is None:
                graph[file] = found
                chain.popitem()
                continue
            imported = find(file, name)
            found.append(imported)
            if imported in chain:
                files = [*chain, imported]
                circle = printable(" -> ".join(f.path for f in files[files.index(imported) :]))
                raise file.import_error(f"the imports are circular: {circle}", name)
            if imported not in graph:
                chain[imported] = iter(imported.imports), []
    return graph

"""Following imports, to put files in an order in which each comes after those that it imports."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from pywire.errors import printable
from pywire.proto.parsing.parsed_file import File

ImportGraph: TypeAlias = dict[File, list[File]]
"""For each file, in that order, the files that its `imports` mean."""


def follow_imports(roots: Iterable[File], find: Callable[[File, str], File]) -> ImportGraph:
    """All files that `roots` need. `find` gives the same object whenever it means the same file."""
    graph: ImportGraph = {}
    for root in roots:
        # The chain of imports from the root, with the names that each file has yet to follow.
        chain = {} if root in graph else {root: (iter(root.imports), list[File]())}
        while chain:
            file = next(reversed(chain))
            names, found = chain[file]
            name = next(names, None)
            if name is None:
                graph[file] = found
                chain.popitem()
                continue
            found.append(imported := find(file, name))
            if imported in chain:
                paths = [each.path for each in (*chain, imported)][list(chain).index(imported) :]
                circle = printable(" -> ".join(paths))
                raise file.import_error(f"the imports are circular: {circle}", name)
            if imported not in graph:
                chain[imported] = iter(imported.imports), []
    return graph

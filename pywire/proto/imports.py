"""Following imports, to put files in an order in which each comes after those that it imports."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from pywire.errors import printable
from pywire.proto.files import File

ImportGraph: TypeAlias = dict[File, list[File]]
"""For each file, in that order, the files that its `imports` mean."""


def follow_imports(roots: Iterable[File], find: Callable[[File, str], File]) -> ImportGraph:
    """All files that `roots` need. `find` gives the same object whenever it means the same file."""
    graph: ImportGraph = {}
    for root in roots:
        unfinished: ImportGraph = {} if root in graph else {root: []}
        while unfinished:
            file, done = unfinished.popitem()
            if len(done) == len(file.imports):
                graph[file] = done
                continue
            unfinished[file] = done
            name = file.imports[len(done)]
            imported = find(file, name)
            if imported in unfinished:
                chain = list(unfinished)
                paths = [each.path for each in (*chain[chain.index(imported) :], imported)]
                circle = printable(" -> ".join(paths))
                raise file.import_error(f"the imports are circular: {circle}", name)
            done.append(imported)
            if imported not in graph:
                unfinished[imported] = []
    return graph

"""The direction of imports, and the lists that must name every module."""

import ast
import configparser
import os
import re
import sys
from importlib import import_module
from pathlib import Path

import pytest

import pywire
from pywire.model import storage
from tests.samples import ROOT

LAYERS = [
    "errors lazy extras",
    "wire",
    "model source",
    "schemas",
    "binary",
    "wellknown",
    "text protojson dicts",
    "proto pydantic",
    "files",
    "compare tables rpc",
    "tensorflow",
    "lab fuzz conversion",
    "cli",
    "__main__",
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts.split()}
OUTSIDE = {
    "construct": "lab",
    "hypothesis": "fuzz",
    "numpy": "tables tensorflow",
    "pyarrow": "tables tensorflow",
    "grpc": "rpc",
    "pydantic_core": "pydantic",
    "typing_extensions": "rpc",  # Only type checkers import it.
    "ml_dtypes": "tensorflow",
    "google_crc32c": "files",
    "tqdm": "files",
}
"""The packages beyond the standard library, each with the parts that may use it."""

UPWARD = {("pywire.model.message", "pywire.pydantic.hooks")}
"""pydantic looks for its hooks on the class. They import their module when pydantic calls them."""

FILES = sorted([*ROOT.glob("pywire/**/*.py"), *ROOT.glob("schemas/**/*.py")])
LAZY = [
    "pywire",
    "pywire.schemas.tensorflow",
    "pywire.schemas.google",
    "pywire.fuzz",
    "pywire.lab",
    "pywire.tensorflow",
]


def module_of(path):
    name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    return name if name.startswith("pywire") else f"pywire.{name}"


def modules_used(path):
    """A name taken from `pywire` itself counts as the module that defines it."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name != "pywire")
        elif isinstance(node, ast.ImportFrom) and node.module != "pywire":
            yield node.module
        elif isinstance(node, ast.ImportFrom):
            yield from (
                getattr(pywire, a.name).__module__ for a in node.names if a.name in pywire.__all__
            )
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "pywire":
            yield getattr(pywire, node.attr).__module__


def test_each_part_imports_only_from_those_below_it():
    assert len(FILES) > 100
    for path in FILES:
        part = [*module_of(path).split("."), "__init__"][1]
        for module in modules_used(path) if part != "__init__" else ():
            top, used = [*module.split("."), ""][:2]
            if (module_of(path), module) in UPWARD:
                continue
            if top == "pywire":
                assert used == part or LEVELS[used] < LEVELS[part], (path, module)
            else:
                assert top in sys.stdlib_module_names or part in OUTSIDE[top].split(), path


def test_no_code_is_generated():
    for path in FILES:
        names = {n.id for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.Name)}
        assert not names & {"exec", "eval", "compile"}, path


def test_the_top_level_is_as_the_owner_fixed_it():
    assert (ROOT / "setup.cfg").is_file() and (ROOT / "Makefile").is_file()
    for name in ("pywire", "schemas", "tests", "benchmarks"):
        assert (ROOT / name).is_dir() and not (ROOT / name).is_symlink()
    assert not os.path.lexists(ROOT / "pywire/schemas")
    assert (
        Path(import_module("pywire.schemas.tensorflow").__file__).parent.parent == ROOT / "schemas"
    )


def test_setup_cfg_lists_every_folder_as_a_package():
    assert [path for path in FILES if not path.with_name("__init__.py").exists()] == []
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    packages = [module_of(path) for path in FILES if path.name == "__init__.py"]
    assert setup["options"]["packages"].split() == sorted(packages)


@pytest.mark.parametrize("name", LAZY)
def test_a_lazy_package_exports_what_type_checkers_see(name):
    package = import_module(name)
    with open(package.__file__, encoding="utf-8") as file:
        aliases = [node for node in ast.walk(ast.parse(file.read())) if isinstance(node, ast.alias)]
    assert sorted(alias.asname for alias in aliases if alias.asname) == package.__all__
    assert all(getattr(package, export) for export in package.__all__)


def test_only_the_storage_module_names_the_dict_of_a_message():
    trees = {path: ast.walk(ast.parse(path.read_bytes())) for path in FILES}
    found = [
        p for p, nodes in trees.items() if "__dict__" in (getattr(n, "attr", "") for n in nodes)
    ]
    assert found == [ROOT / "pywire/model/storage.py"]


USERS_OF_STORED = {
    "model/writing.py",  # It works out the steps of the writers' loop from the keys of the dict.
    "binary/writer.py",  # These four run that loop, where a call for each field would be too slow.
    "text/writer.py",
    "protojson/writer.py",
    "dicts/writer.py",
    "binary/merging.py",  # It runs the same loop to copy a message.
    "tables/irregular.py",  # It has its own loop, which `held_fields` makes about a fifth slower.
}


def uses_stored(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module == "pywire.model.storage":
            if any(alias.name == "stored" for alias in node.names):
                return True
        elif isinstance(node, ast.Attribute) and ast.unparse(node).endswith("storage.stored"):
            return True
    return False


def test_only_the_loops_that_write_a_message_read_its_dict():
    found = {path for path in FILES if uses_stored(path)}
    assert found == {ROOT / "pywire" / name for name in USERS_OF_STORED}
    documented = re.findall(r"^- `.*", storage.__doc__, re.M)
    assert set(re.findall(r"`(\S+\.py)`", " ".join(documented))) == USERS_OF_STORED

"""pywire outside its checkout: copied, zipped, installed, and in a browser's Python."""

import configparser
import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.samples import PROTOS, ROOT

MODEL = ROOT / "examples/model.pb"

ALL_FORMATS = f"""
import sys
sys.path.insert(0, sys.argv[1])
import pywire
from pywire.schemas.tensorflow import GraphDef
assert pywire.__file__.startswith(sys.argv[1])
graph = pywire.load(GraphDef, {str(MODEL)!r})
assert pywire.from_text(GraphDef, pywire.to_text(graph)) == graph
assert pywire.from_json(GraphDef, pywire.to_json(graph)) == graph
assert "open.Known" in pywire.load_proto({str(PROTOS / "open.proto")!r})
pywire.write_stream([graph], "g.tfrecord")
sys.stdout.buffer.write(pywire.encode(*pywire.read_stream(GraphDef, "g.tfrecord")))
"""

IN_PYODIDE = """
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";
const [wheel, model] = process.argv.slice(2).map((path) => new Uint8Array(readFileSync(path)));
const python = await loadPyodide();
python.unpackArchive(wheel, "wheel");
python.FS.writeFile("model.pb", model);
python.runPython(`
import pywire
from pywire.schemas.tensorflow import GraphDef, Int64List
numbers = Int64List(value=[n ** 7 for n in range(-300, 300)])
assert pywire.decode(Int64List, pywire.encode(numbers)) == numbers
print(pywire.to_json(pywire.load(GraphDef, "model.pb")))
`);
"""


def run(*words, cwd):
    return subprocess.check_output([str(word) for word in words], cwd=cwd)


@pytest.mark.parametrize("zipped", [False, True])
def test_a_vendored_copy_needs_only_the_standard_library(tmp_path, zipped):
    copy = tmp_path / "third party"
    run("make", "vendor", f"DEST={copy}", cwd=ROOT)
    if zipped:
        copy = shutil.make_archive(tmp_path / "packed", "zip", copy)
    assert run(sys.executable, "-ISB", "-c", ALL_FORMATS, copy, cwd=tmp_path) == MODEL.read_bytes()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """An sdist of the last commit, and a wheel made from that."""
    folder = tmp_path_factory.mktemp("built")
    run("git", "clone", "-q", ROOT, "clone", cwd=folder)
    run(sys.executable, "-m", "build", "-o", folder, "clone", cwd=folder)
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}


@pytest.mark.heavy
@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_every_way_of_installing_prints_a_graph(tmp_path, built, source):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run("env/bin/pip", "install", "-q", built.get(source, f"git+{ROOT.as_uri()}"), cwd=tmp_path)
    assert b'op: "Relu"' in run("env/bin/pywire", "convert", MODEL, cwd=tmp_path)
    assert not list(tmp_path.glob("env/lib/*/site-packages/schemas"))


PAGES = {"tensorflow": "tensorflow", "tables": "tables", "rpc": "rpc", "fuzz": "fuzzing"}
"""For each extra, its page of the manual."""

SETUP = configparser.ConfigParser()
SETUP.read(ROOT / "setup.cfg")


def test_each_extra_has_a_page():
    assert set(SETUP["options.extras_require"]) == {*PAGES, "dev"}


@pytest.mark.heavy
@pytest.mark.parametrize("extra", PAGES)
@pytest.mark.parametrize(("python", "versions"), [("3.10", "lowest"), ("3.14", "newest")])
def test_an_extra_alone_runs_its_page(tmp_path, built, extra, python, versions):
    needs = [f"{built['wheel']}[{extra}]", "pytest"]
    if versions == "lowest":
        declared = SETUP["options"]["install_requires"] + SETUP["options.extras_require"][extra]
        needs += declared.replace(">=", "==").split()
    if extra == "fuzz":
        needs.append("grpcio-tools")  # The page fuzzes Google's package.
    interpreter = run(ROOT / ".ci/find-python", python, cwd=ROOT).decode().strip()
    run(interpreter, "-m", "venv", "env", cwd=tmp_path)
    run("env/bin/pip", "install", "-q", *needs, cwd=tmp_path)
    for folder in ("docs", "examples", "tests"):  # With no pywire/, only the wheel is imported.
        shutil.copytree(ROOT / folder, tmp_path / folder)
    test = f"tests/test_docs.py::test_the_examples_print_what_the_page_shows[{PAGES[extra]}.md]"
    words = [tmp_path / "env/bin/python", "-m", "pytest", "-q", "--noconftest", test]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(words, cwd=tmp_path, env=environment, check=True)


@pytest.mark.heavy
def test_the_wheel_decodes_a_graph_in_pyodide(tmp_path, built):
    (tmp_path / "main.mjs").write_text(IN_PYODIDE)
    run("npm", "install", "--silent", "--prefix", ".", "pyodide@0.29", cwd=tmp_path)
    graph = json.loads(run("node", "main.mjs", built["wheel"], MODEL, cwd=tmp_path))
    assert [node["op"] for node in graph["node"]][-2:] == ["Relu", "Identity"]

"""Every example in the manual runs, page by page, in a folder that holds examples/.

- `pycon` blocks are doctests, and `python` blocks just run, all in one namespace.
- In a `console` block, each `$` line runs in a shell and must print the lines below it.
- A block whose first line is a comment with only a file's name is saved as that file.
"""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest

from tests.samples import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(markdown):
    return re.findall(r"^```(\w*)\n(.*?)^```$", markdown, re.M | re.S)


def run_console(text):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1"}
    for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
        command, _, expected = step.partition("\n")
        found = subprocess.run(
            ["bash", "-c", command],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ).stdout.decode()
        assert doctest.OutputChecker().check_output(expected, found, FLAGS), f"$ {command}\n{found}"


@pytest.fixture
def run_examples(tmp_path, monkeypatch):
    """Runs the blocks of some Markdown, in one folder and one namespace."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", module)

    def run(markdown):
        for language, text in blocks(markdown):
            if file := re.match(r"(?:#|//) (\w+\.\w+)\n", text):
                Path(file[1]).write_text(text, encoding="utf-8")
            elif language == "python":
                exec(text, vars(module))
            elif language == "pycon":
                test = doctest.DocTestParser().get_doctest(text, {}, "page", "page", 0)
                test.globs = vars(module)
                runner = doctest.DocTestRunner(optionflags=FLAGS)
                assert not runner.run(test, clear_globs=False).failed
            elif language == "console":
                run_console(text)

    return run


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(page, run_examples):
    run_examples(page.read_text(encoding="utf-8"))


def test_each_section_of_the_tutorial_runs_the_functions_that_it_links_to(run_examples):
    sections = (ROOT / "docs/wire-format.md").read_text(encoding="utf-8").split("\n## ")
    called, checked = set(), 0
    for section in sections:
        called.clear()
        sys.setprofile(lambda frame, event, _: called.add(frame.f_code))
        try:
            run_examples(section)
        finally:
            sys.setprofile(None)
        functions = {(code.co_name, Path(code.co_filename).resolve()) for code in called}
        for name, file in re.findall(r"\[`(\w+)`\]\(\.\./(\S+\.py)\)", section):
            assert (name, (ROOT / file).resolve()) in functions, section.partition("\n")[0]
            checked += 1
    assert checked > 20


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_sections_lead_to_headings(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / file if file else page).read_text(encoding="utf-8")
        headings = re.findall(r"^#+ (.*)", text, re.M)
        assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_to_the_functions_they_name(page):
    prose = re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)
    for label, target in re.findall(r"\[([^]]*)\]\(([^)#:]+)(?:#[\w-]+)?\)", prose):
        assert (page.parent / target).exists(), target
        if target.endswith(".py") and re.fullmatch(r"`\w+`", label):
            source = (page.parent / target).read_text(encoding="utf-8")
            assert re.search(rf"(def|class) {label.strip('`')}\b", source), label


def test_the_labs_page_prints_the_real_grammar():
    page = (ROOT / "docs/lab.md").read_text(encoding="utf-8")
    (printed,) = [text for language, text in blocks(page) if language == "py"]
    assert printed in (ROOT / "pywire/lab/grammar.py").read_text()


def test_the_chart_of_speed_is_current():
    draw = runpy.run_path(str(ROOT / "docs/figures.py"))["speed_chart"]
    assert (ROOT / "docs/speed.svg").read_text(encoding="utf-8") == draw()

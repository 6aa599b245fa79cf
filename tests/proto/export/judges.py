"""What protoc, ruff, mypy and pyright make of printed schemas."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from google.protobuf import descriptor_pb2

from tests.oracle import described, pool_of
from tests.proto import compiler
from tests.samples import ROOT

CHECKERS = ["mypy", pytest.param("pyright", marks=pytest.mark.heavy)]


def write_files(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")


def compiled(folder, *names):
    """protoc's descriptor set for some files, or else for all in the folder."""
    names = names or [path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.proto")]
    data = compiler.compiled(folder, *names)
    assert data, f"protoc refuses {names}"
    return data


def files_in(data):
    """The descriptors in a set by their names, less their comments."""
    files = descriptor_pb2.FileDescriptorSet.FromString(data).file
    for file in files:
        file.ClearField("source_code_info")
    return {file.name: file for file in files}


def behaviour(data, names=None):
    """By full name, all that upb knows of the declarations in a set, or in some files."""
    pool, found = pool_of(data), {}
    scopes = [pool.FindFileByName(name) for name in names or files_in(data)]
    for service in [each for file in scopes for each in file.services_by_name.values()]:
        found[service.full_name] = [
            (
                m.name,
                m.input_type.full_name,
                m.output_type.full_name,
                m.client_streaming,
                m.server_streaming,
            )
            for m in service.methods
        ]
    for scope in scopes:
        inner = getattr(scope, "nested_types_by_name", None)
        for message in (scope.message_types_by_name if inner is None else inner).values():
            if not message.GetOptions().map_entry:  # `described` has its key and its value.
                found[message.full_name] = {field.name: _field(field) for field in message.fields}
                scopes.append(message)
        for enum in scope.enum_types_by_name.values():
            found[enum.full_name] = enum.is_closed, [(v.name, v.number) for v in enum.values]
        for extension in scope.extensions_by_name.values():
            found[extension.full_name] = extension.containing_type.full_name, _field(extension)
    return found


def _field(field):
    return described(field), field.has_default_value and repr(field.default_value)


def assert_clean_python(folder):
    """The modules in a folder pass ruff, with its own settings and with ours, and mypy."""
    commands = [["mypy", "--strict", "--follow-imports=silent"]]
    for settings in ["--isolated"], ["--config", ROOT / "pyproject.toml"]:
        commands += [
            ["ruff", "check", "-n", *settings],
            ["ruff", "format", "-n", "--diff", *settings],
        ]
    with tempfile.TemporaryDirectory() as outside:  # The copy must not count as one of the modules.
        vendored = vendor(outside)
        for command in commands:
            words = [sys.executable, "-m", *command, Path(folder).resolve()]
            where = vendored if command[0] == "mypy" else ROOT
            result = subprocess.run(words, cwd=where, capture_output=True, text=True)
            assert result.returncode == 0, result.stdout + result.stderr


def vendor(folder):
    """Type checkers find `pywire.schemas` only in a copy that is laid out as an install is."""
    folder = Path(folder).resolve()
    subprocess.run(["make", "-s", "vendor", f"DEST={folder}"], cwd=ROOT, check=True)
    return folder


def assert_finds_the_marked_lines(checker, folder, program):
    """mypy or pyright refuses the lines of a program that end in `# error`, and no others."""
    Path(folder, "program.py").write_text(program)
    options = {
        "mypy": ["--strict", "--follow-imports=silent"],
        "pyright": ["--outputjson", "--pythonpath", sys.executable],
    }
    words = [sys.executable, "-m", checker, *options[checker], "program.py"]
    report = subprocess.run(words, cwd=vendor(folder), capture_output=True, text=True).stdout
    if checker == "mypy":
        found = {int(line) for line in re.findall(r"program\.py:(\d+): error", report)}
    else:
        errors = [d for d in json.loads(report)["generalDiagnostics"] if d["severity"] == "error"]
        found = {error["range"]["start"]["line"] + 1 for error in errors}
    marked = {n for n, line in enumerate(program.split("\n"), 1) if line.endswith("# error")}
    assert found == marked, report

import re
import subprocess
import sys

from tests.samples import ROOT

PROGRAM = """
from dataclasses import dataclass
from pywire import INT32, STRING, Message, decode, field, mapping, optional, repeated
from pywire.schemas.tensorflow import DataType, NodeDef

@dataclass(kw_only=True)
class Point(Message):
    name: str = field(1, STRING)
    sizes: list[int] = repeated(2, INT32)
    type: DataType | None = optional(3, DataType)
    nodes: dict[str, NodeDef] = mapping(4, STRING, lambda: NodeDef)
    wrong: int = field(5, STRING)  # error
    absent: NodeDef = optional(6, NodeDef)  # error

Point(name="a", sizes=[1], unknown_fields=b"")
Point(name=1)  # error
Point(nmae="a")  # error
name: str = decode(NodeDef, b"").name
size: str = decode(Point, b"").sizes[0]  # error
"""


def test_mypy_finds_exactly_the_wrong_lines(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    subprocess.run(["make", "-s", "vendor", f"DEST={tmp_path}"], cwd=ROOT, check=True)
    command = ["-m", "mypy", "--strict", "--follow-imports=silent", f"--cache-dir={tmp_path}"]
    result = subprocess.run(
        [sys.executable, *command, tmp_path / "program.py"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    found = {int(line) for line in re.findall(r"program\.py:(\d+): error", result.stdout)}
    assert found == {n for n, line in enumerate(PROGRAM.split("\n"), 1) if "# error" in line}

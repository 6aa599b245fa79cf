"""What is written, and where: text stays text, and nothing is lost or left behind."""

import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from pywire import dump, encode, load, to_text
from pywire.schemas.tensorflow import GraphDef, MetaGraphDef, SavedModel
from tests.samples import GRAPH_BYTES, node, small_graph

TEXT = to_text(small_graph())

needs_a_shell = pytest.mark.skipif(sys.platform != "linux", reason="uses bash and /proc")


def shell(command):
    Path("m.pb").write_bytes(GRAPH_BYTES)
    script = f'pywire() {{ "$0" -m pywire "$@"; }}; {command}'
    return subprocess.run(["bash", "-c", script, sys.executable], capture_output=True)


@pytest.mark.parametrize("name", ["a.textpb", "a.pb.txt", "a.asciipb", "A.TXT", "models.config"])
def test_a_name_for_text_gets_text_and_is_read_by_content(cli, name):
    cli("convert", "-", name, stdin=GRAPH_BYTES)
    assert Path(name).read_text() == TEXT
    Path(name).write_bytes(GRAPH_BYTES)
    assert cli("convert", name).out == TEXT


@pytest.mark.parametrize("name", ["settings", "g.pb"])
@pytest.mark.parametrize("format", ["text", "json", "hex"])
def test_a_file_keeps_its_format_unless_binary_is_asked_for(cli, name, format):
    dump(small_graph(), name, format=format)
    before = Path(name).read_bytes()
    dump(load(GraphDef, name, format=format), name)
    cli("convert", "-", name, stdin=GRAPH_BYTES)
    assert Path(name).read_bytes() == before
    cli("convert", "-", name, "--to", "binary", stdin=GRAPH_BYTES)
    assert Path(name).read_bytes() == GRAPH_BYTES


def test_binary_settings_stay_binary(cli):
    Path("a.config").write_bytes(b"\x18\1")
    dump(small_graph(), "a.config")
    assert Path("a.config").read_bytes() == GRAPH_BYTES


@pytest.mark.parametrize(
    ("suffix", "content"), [(".own", TEXT.encode()), (".pb", GRAPH_BYTES)], ids=["own", "pb"]
)
def test_text_stays_text_under_a_suffix_of_its_own(cli, suffix, content):
    Path(f"a{suffix}").write_text(TEXT)
    cli("convert", f"a{suffix}", f"b{suffix}")
    assert Path(f"b{suffix}").read_bytes() == content


def test_assemble_puts_no_binary_over_text(cli):
    Path("a").write_text(TEXT)
    assert cli("assemble", "-", "a", stdin=b"1: 1").status == 2 and Path("a").read_text() == TEXT


def test_a_folder_takes_a_saved_model(cli):
    model = SavedModel(meta_graphs=[MetaGraphDef(graph_def=small_graph())])
    os.mkdir("model")
    assert cli("convert", "-", "model", stdin=to_text(model).encode()).status == 0
    assert cli("convert", "-", "model", stdin=GRAPH_BYTES).status == 2
    assert Path("model/saved_model.pb").read_bytes() == encode(model)


@pytest.mark.parametrize("words", ["tf constants m.pb", "convert --raw m.pb", "assemble m.pb"])
@pytest.mark.parametrize("output", ["m.pb", "link"])
def test_output_over_input_is_refused(cli, words, output):
    Path("m.pb").write_bytes(GRAPH_BYTES)
    Path("link").symlink_to("m.pb")
    result = cli(*words.split(), output)
    assert result.status == 2 and "overwrite" in result.err
    assert Path("m.pb").read_bytes() == GRAPH_BYTES


def test_no_constant_leaves_the_folder_or_takes_the_value_of_another(cli):
    names = ["../../up", "/abs/x", "w", "w.npy"]
    graph = GraphDef(node=[node(n, "Const", value=np.array([i])) for i, n in enumerate(names)])
    cli("tf", "constants", "-", "w.npz", stdin=encode(graph))
    for member in zipfile.ZipFile("w.npz").namelist():
        assert Path(member).resolve().is_relative_to(Path.cwd().resolve())
    with np.load("w.npz") as archive:
        assert sorted(int(archive[key][0]) for key in archive) == [0, 1, 2, 3]


@needs_a_shell
@pytest.mark.parametrize("output", ["/dev/stdout >", "- >>"])
def test_a_zip_on_standard_output_is_sound(cli, output):
    shell(f"pywire tf constants m.pb {output} w.npz")
    with np.load("w.npz") as archive:
        assert archive["layer/w"].tolist() == [1.5, -2]


@needs_a_shell
@pytest.mark.parametrize(("output", "redirection"), [("/proc/self/fd/1", ">>"), ("link", ">")])
def test_a_path_to_an_open_file_adds_to_it(cli, output, redirection):
    Path("link").symlink_to("/dev/stdout")
    shell(f"{{ echo a; pywire convert m.pb {output} --to text; echo z; }} {redirection} log")
    assert Path("log").read_text() == f"a\n{TEXT}z\n"


@needs_a_shell
def test_closed_streams_give_no_traceback_and_no_stray_note(cli):
    assert shell("pywire convert m.pb - 2>&-").stdout == GRAPH_BYTES
    result = shell("pywire convert m.pb -t GraphDef >&-")
    assert result.returncode == 2
    assert result.stderr == b"pywire: error: standard input or output is closed\n"
    assert shell("pywire convert m.pb out.pb <&- >&- 2>&-").returncode == 0
    assert Path("out.pb").read_bytes() == GRAPH_BYTES


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root gives files away")
def test_replacing_keeps_the_owner(cli):
    Path("m.pb").touch()
    os.chown("m.pb", 1234, 5678)
    dump(small_graph(), "m.pb")
    assert (os.stat("m.pb").st_uid, os.stat("m.pb").st_gid) == (1234, 5678)


@needs_a_shell
def test_a_program_that_is_ended_while_writing_leaves_nothing(cli):
    Path("s").write_text("old")
    program = (
        "import pywire, signal\n"
        "pywire.write_stream((signal.raise_signal(15) for _ in 'x'), 's', 'grpc')"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGTERM
    assert (os.listdir(), Path("s").read_text()) == (["s"], "old")


def test_writing_leaves_the_signal_handlers_as_they_were(cli):
    before = signal.getsignal(signal.SIGTERM)
    dump(small_graph(), "m.pb")
    assert signal.getsignal(signal.SIGTERM) is before

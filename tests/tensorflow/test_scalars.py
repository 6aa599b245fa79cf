import csv
import io
import math

import pytest

from pywire import PywireError, write_stream
from pywire.schemas.tensorflow import DataType, Event, Summary, SummaryMetadata, TensorProto
from pywire.tensorflow import read_scalars, to_example, to_shape
from pywire.tensorflow.logs.curves import chart


def event(step, tag, plugin=None, **value):
    metadata = plugin and SummaryMetadata(
        plugin_data=SummaryMetadata.PluginData(plugin_name=plugin)
    )
    values = [Summary.Value(tag=tag, metadata=metadata, **value)]
    return Event(step=step, wall_time=100 + step, summary=Summary(value=values))


def tensor(*floats, shape=()):
    return TensorProto(dtype=DataType.DT_FLOAT, tensor_shape=to_shape(shape), float_val=[*floats])


def log(folder, *events, name="events.out.tfevents.1.host"):
    folder.mkdir(parents=True, exist_ok=True)
    write_stream([Event(file_version="brain.Event:2"), *events], folder / name)
    return folder / name


def test_every_run_is_read_with_both_kinds_of_value(tmp_path):
    count = TensorProto(dtype=DataType.DT_INT64, tensor_content=(7).to_bytes(8, "little"))
    log(tmp_path, event(0, "zero", simple_value=0))
    log(tmp_path / "a/train", event(2, "loss", tensor=tensor(0.25)), name="x.tfevents.2")
    log(tmp_path / "a/train", event(1, "loss", "scalars", tensor=tensor(0.5)))
    file = log(tmp_path / "b", event(3, "count", "scalars", tensor=count))
    (tmp_path / "b/._events.out.tfevents.1").write_bytes(b"\0\5\x16\7" * 9)
    (tmp_path / "b/up").symlink_to(tmp_path)
    assert read_scalars(tmp_path) == [
        (".", "zero", 0, 100, 0),
        ("a/train", "loss", 1, 101, 0.5),
        ("a/train", "loss", 2, 102, 0.25),
        ("b", "count", 3, 103, 7),
    ]
    (row,) = read_scalars(file)
    assert (row.run, row.tag, row.step, row.wall_time, row.value) == (".", "count", 3, 103, 7)


def test_other_summaries_are_not_scalars(tmp_path):
    log(
        tmp_path,
        event(0, "settings", "hparams", tensor=tensor(0)),
        event(1, "settings", tensor=tensor(0)),
        event(0, "weights", tensor=tensor(1, 2, shape=[2])),
        event(0, "picture", image=Summary.Image()),
    )
    assert read_scalars(tmp_path) == []


def test_a_file_that_is_being_written_gives_its_whole_records(tmp_path):
    whole = len(log(tmp_path, event(1, "x", simple_value=1)).read_bytes())
    file = log(tmp_path, event(1, "x", simple_value=1), event(2, "x", simple_value=2))
    data = file.read_bytes()
    for size in range(len(data)):
        file.write_bytes(data[:size])
        assert [row.step for row in read_scalars(tmp_path)] == [1] * (size >= whole)


def test_damage_a_bad_scalar_and_a_folder_with_no_logs_are_errors(tmp_path):
    with pytest.raises(PywireError, match="tfevents"):
        read_scalars(tmp_path)
    file = log(tmp_path, event(0, "x", "scalars", tensor=tensor(1, 2, shape=[2])))
    with pytest.raises(PywireError, match=r"host: the tag 'x': expected one real number"):
        read_scalars(tmp_path)
    file.write_bytes(file.read_bytes()[:-1] + b"?")
    with pytest.raises(PywireError, match=r"host: record 1, .*checksum"):
        read_scalars(tmp_path)


def test_records_of_another_type_are_not_an_empty_log(tmp_path):
    log(tmp_path, to_example({"x": 1}))
    with pytest.raises(PywireError, match="not a log"):
        read_scalars(tmp_path)


def test_a_real_log(shared):
    rows = read_scalars(shared / "corpus/events_2016_train.tfevents")
    assert len(rows) == 58 and {row.tag for row in rows} == {"loss", "global_step/sec"}


@pytest.mark.parametrize(
    ("values", "bars"),
    [
        (range(8), "▁▂▃▄▅▆▇█"),
        ([0.1] * 100, "▁" * 24),
        ([0] * 24 + [1] * 24, "▁" * 12 + "█" * 12),
        ([-1.7e308, math.nan, 1.7e308, math.inf], "▁!█!"),
    ],
)
def test_a_chart_spans_the_finite_values(values, bars):
    assert chart(values) == bars


def test_the_command_shows_each_curves_last_value(cli, tmp_path):
    log(tmp_path / "run", *(event(n, "lo\x1bss", simple_value=2 - n / 2) for n in range(3)))
    assert [line.split() for line in cli("tf", "scalars", ".").out.splitlines()] == [
        ["run", "tag", "values", "step", "last"],
        ["run", r"lo\x1bss", "3", "2", "1", "█▅▁"],
    ]


def test_in_csv_a_name_stays_text(cli, tmp_path):
    tags = ["=1+1", " @x", 'a,"b"', "\r=1", "é"]
    log(tmp_path / "-run", *(event(1, tag, simple_value=-0.5) for tag in tags))
    heading, *rows = csv.reader(io.StringIO(cli("tf", "scalars", ".", "--csv").out))
    assert heading == ["run", "tag", "step", "wall_time", "value"]
    assert [row[1] for row in rows] == ["'=1+1", "' @x", 'a,"b"', r"\r=1", "é"]
    assert rows[0] == ["'-run", "'=1+1", "1", "101.0", "-0.5"]


def three_steps(folder):
    return log(folder, *(event(step, "x", simple_value=step) for step in range(3)))


def zero_tail(file):
    file.write_bytes(file.read_bytes() + bytes(4096))


def flip_second_value(file):
    file.write_bytes(file.read_bytes().replace(b"\0\0\x80\x3f", b"\0\0\x80\x3e"))


def mark_as_downloaded(file):
    file.with_name(f"{file.name}:Zone.Identifier").write_text("[ZoneTransfer]\r\nZoneId=3\r\n")


def add_bad_scalar(file):
    log(file.parent, event(0, "y", "scalars", tensor=tensor(1, 2, shape=[2])), name="a.tfevents")


@pytest.mark.parametrize(
    ("damage", "steps", "words"),
    [
        (zero_tail, [0, 1, 2], "the rest of the file cannot be read"),
        (flip_second_value, [0, 2], "host: record 2, offset"),
        (mark_as_downloaded, [0, 1, 2], "Zone.Identifier: this is not a log"),
        (add_bad_scalar, [0, 1, 2], "a.tfevents: the tag 'y'"),
    ],
)
def test_one_bad_log_hides_no_good_value_and_is_named(cli, tmp_path, damage, steps, words):
    damage(three_steps(tmp_path / "a"))
    three_steps(tmp_path / "b")
    errors = []
    rows = read_scalars(tmp_path, on_damage=errors.append)
    assert [row.step for row in rows] == [*steps, 0, 1, 2]
    assert len(errors) == 1 and words in str(errors[0])
    with pytest.raises(PywireError, match="on_damage="):
        read_scalars(tmp_path)
    for options, lines in (([], 3), (["--csv"], len(rows) + 1)):
        result = cli("tf", "scalars", ".", *options)
        assert result.status == 1 and words in result.err
        assert len(result.out.splitlines()) == lines


def test_a_named_file_that_is_no_log_is_bad_input(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("This is not a log at all.")
    assert cli("tf", "scalars", "notes.txt").status == 2

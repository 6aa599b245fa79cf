"""Whatever the layout of a table, its messages are `from_dict` of its plain rows."""

from datetime import datetime, timedelta, timezone
from itertools import accumulate, groupby
from random import Random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pywire import EncodeError, encode, from_dict, tables
from pywire.tables import batches
from tests.samples import Known, Open

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
SEEDS = range(150)

# A shape is a leaf, a list with the shape of its elements, a dict for a sub-message, or a tuple
# with the shapes of a map's keys and values. A leaf has values, and Arrow types that hold them.


class Leaf:
    def __init__(self, values, *types):
        self.values, self.types = values, types


SMALL = Leaf([0, 1, 100], pa.int8(), pa.uint16(), pa.int64(), pa.float32(), pa.float64())
LARGE = Leaf([0, -1, 2**62 + 1], pa.int64())
REAL = Leaf([0.0, -0.0, 1.5, float("inf")], pa.float32(), pa.float64())
FLAG = Leaf([True, False], pa.bool_())
TEXT = Leaf(
    ["", "é", "a\0", "longer than a view"], pa.string(), pa.large_string(), pa.string_view()
)
RAW = Leaf([b"", b"\xff", b"longer than a view"], pa.binary(), pa.large_binary(), pa.binary_view())
NAME = Leaf(["BLACK", "RED", "FAR"], pa.string(), pa.string_view())
TIME = Leaf([EPOCH, EPOCH - timedelta(milliseconds=1)], pa.timestamp("ms", "UTC"))
SPAN = Leaf([timedelta(0), timedelta(seconds=-1.5)], pa.duration("us"), pa.duration("ms"))

INNER = {"one_int32": SMALL, "maybe_text": TEXT, "many_bool": [FLAG], "child": {"maybe": SMALL}}
SHAPES = {
    Open: {
        **{"one_int32": SMALL, "one_int64": LARGE, "one_double": REAL, "one_bool": FLAG},
        **{"one_string": TEXT, "one_bytes": RAW, "colour": NAME, "child": INNER},
        **{"many_sint32": [SMALL], "many_float": [REAL], "many_string": [TEXT], "colours": [NAME]},
        **{"children": [INNER], "maybe": SMALL, "by_name": (TEXT, INNER), "blobs": (TEXT, RAW)},
    },
    Known: {"duration": SPAN, "time": TIME, "flags": (TEXT, {"value": FLAG})},
}


def value_of(random, shape, nullable=True):
    if nullable and random.random() < 0.25:
        return None
    if isinstance(shape, Leaf):
        return random.choice(shape.values)
    if isinstance(shape, dict):
        return {name: value_of(random, child) for name, child in shape.items()}
    if isinstance(shape, list):
        return [value_of(random, shape[0], False) for _ in range(random.randrange(3))]
    keys = sorted(random.sample(shape[0].values, random.randrange(3)))
    return {key: value_of(random, shape[1], False) for key in keys}


def arrow_array(random, shape, cells, depth=2):
    """The cells in a random layout, at a random offset, with other values under the nulls."""
    before = [value_of(random, shape, False) for _ in range(random.randrange(3))]
    padded = [*before, *cells, value_of(random, shape, False)]
    choice = random.randrange(5) if depth else None
    if choice == 0:
        order = random.sample(range(len(padded)), len(padded))
        dictionary = arrow_array(random, shape, [padded[i] for i in order], depth - 1)
        indices = [order.index(i) for i in range(len(padded))]
        indices = [None if padded[i] is None and i % 2 else at for i, at in enumerate(indices)]
        whole = pa.DictionaryArray.from_arrays(pa.array(indices, pa.int16()), dictionary)
    elif choice == 1:
        runs = [list(run) for _, run in groupby(padded, repr)]
        values = arrow_array(random, shape, [run[0] for run in runs], depth - 1)
        ends = pa.array(accumulate(map(len, runs)), pa.int32())
        type = pa.run_end_encoded(ends.type, values.type)
        whole = pa.Array.from_buffers(type, len(padded), [None], children=[ends, values])
    else:
        hidden = [value_of(random, shape, False) if cell is None else cell for cell in padded]
        whole = unencoded(random, shape, hidden, [cell is not None for cell in padded])
    return whole.slice(len(before), len(cells))


def unencoded(random, shape, cells, valid):
    bitmap = pa.py_buffer(np.packbits(valid, bitorder="little"))
    if isinstance(shape, Leaf):
        array = pa.array(cells, random.choice(shape.types))
        return pa.Array.from_buffers(array.type, len(cells), [bitmap, *array.buffers()[1:]])
    if isinstance(shape, dict):
        names = random.sample(list(shape), len(shape))
        children = [arrow_array(random, shape[n], [cell[n] for cell in cells]) for n in names]
        return pa.StructArray.from_arrays(children, names, mask=pa.array(np.logical_not(valid)))
    element = shape[0]
    if isinstance(shape, tuple):
        element = {"key": shape[0], "value": shape[1]}
        cells = [[{"key": key, "value": value} for key, value in cell.items()] for cell in cells]
    make = random.choice([pa.list_, pa.large_list, pa.list_view, pa.large_list_view])
    dtype = "i8" if make in (pa.large_list, pa.large_list_view) else "i4"
    sizes = np.array([len(cell) for cell in cells])
    if make in (pa.list_, pa.large_list):
        parts = [np.append(0, sizes.cumsum())]
    else:  # A view may lie anywhere, so these lie backwards.
        cells, parts = cells[::-1], [sizes.sum() - sizes.cumsum(), sizes]
    values = arrow_array(random, element, [item for cell in cells for item in cell])
    type, buffers = make(values.type), [pa.py_buffer(part.astype(dtype)) for part in parts]
    if len(set(sizes)) == len(parts) == 1:
        type, buffers = pa.list_(values.type, int(sizes[0])), []
    return pa.Array.from_buffers(type, len(cells), [bitmap, *buffers], children=[values])


def numpy_column(random, shape, cells):
    if shape in (SMALL, LARGE, REAL, FLAG):
        filled = [shape.values[1] if cell is None else cell for cell in cells]
        array = np.array(filled, random.choice(["u1", ">i4", "f2"]) if shape is SMALL else None)
        return np.ma.array(array.repeat(2)[::2], mask=[cell is None for cell in cells])
    if shape in (TEXT, NAME):
        return np.array(cells, np.dtypes.StringDType(na_object=None))
    if shape is SPAN:
        return np.array(cells, "m8[us]").astype("m8[500ms]")
    column = np.empty(len(cells), object)
    for row, cell in enumerate(cells):
        is_vector = cell is not None and shape in ([SMALL], [REAL])
        column[row] = np.array(cell, "f4") if is_vector else cell
    return column


def pandas_column(random, shape, cells):
    if random.random() < 0.3:
        return pd.Series([pd.NA if cell is None else cell for cell in cells], dtype=object)
    if shape is LARGE or shape is REAL:  # By default pandas would round an id, and make a NaN.
        return pd.Series(cells, dtype="Int64" if shape is LARGE else "Float64")
    return pd.Series(cells, dtype=random.choice([None, "category"]) if shape is NAME else None)


def case(seed):
    random = Random(seed)
    cls = Known if seed % 5 == 0 else Open
    names = random.sample(list(SHAPES[cls]), 3)
    shapes = {name: SHAPES[cls][name] for name in names}
    rows = [value_of(random, shapes, False) for _ in range(random.randrange(1, 9))]
    expected = [encode(from_dict(cls, row), deterministic=True) for row in rows]
    return random, cls, shapes, rows, expected


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 5)


def test_arrows_layouts_give_the_messages_of_their_rows():
    for seed in SEEDS:
        random, cls, shapes, rows, expected = case(seed)
        columns = {}
        for name, shape in shapes.items():
            array = arrow_array(random, shape, [row[name] for row in rows])
            cut = random.randrange(len(rows) + 1)
            columns[name] = pa.chunked_array([array[:cut], array[cut:]])
        assert tables.encode(cls, pa.table(columns)) == expected, seed


@pytest.mark.parametrize(
    ("make_column", "make_table"),
    [(lambda *given: given[2], dict), (numpy_column, dict), (pandas_column, pd.DataFrame)],
    ids=["lists", "numpy", "pandas"],
)
def test_other_columns_give_the_messages_of_their_rows(make_column, make_table):
    for seed in SEEDS:
        random, cls, shapes, rows, expected = case(seed)
        columns = {
            name: make_column(random, shape, [row[name] for row in rows])
            for name, shape in shapes.items()
        }
        assert tables.encode(cls, make_table(columns)) == expected, seed


def test_a_column_of_any_other_shape_is_refused_or_agrees_with_from_dict():
    outcomes = set()
    for seed in SEEDS:
        random = Random(seed)
        name, shape = random.choice(list(SHAPES[Open])), random.choice([*SHAPES[Open].values()])
        if (name, shape) in [("child", RAW), ("by_name", (TEXT, RAW))]:  # An encoded message.
            continue
        cells = [value_of(random, shape, False) for _ in range(4)]
        if not any(cells):  # An empty list is also a map with no pairs.
            continue
        for column in (cells, arrow_array(random, shape, cells)):
            try:
                found = tables.encode(Open, {name: column})
            except EncodeError:
                outcomes.add("refused")
            else:
                outcomes.add("written")
                assert found == [encode(from_dict(Open, {name: cell})) for cell in cells], seed
    assert outcomes == {"refused", "written"}


def test_a_union_is_refused():
    union = pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])])
    with pytest.raises(EncodeError, match=r"^maybe: expected values of one type"):
        tables.encode(Open, {"maybe": union})

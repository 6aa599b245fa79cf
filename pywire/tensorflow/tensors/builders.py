"""Builds a tensor piece by piece, with a cursor that moves forward in row-major order.

Cells that the cursor skips are zero, false or empty. A call that raises changes nothing.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from pywire.errors import shown
from pywire.schemas.tensorflow import DataType, TensorProto
from pywire.tensorflow.errors import TensorError
from pywire.tensorflow.tensors.dtypes import DTYPES, Dtype, dtype_with_values
from pywire.tensorflow.tensors.shapes import MAX_RANK, element_count, integers, require_known
from pywire.tensorflow.tensors.tensor_proto import (
    POINTER_SIZE,
    as_strings,
    make_tensor,
    require_size,
)
from pywire.wire import MAX_SIZE

B = TypeVar("B", bound="_Builder")


class _Builder:
    """The cursor that both builders share.

    The cursor's position is an index into the first `_depth` dimensions, and each `put` writes all
    the cells at that index. For the shape [2, 3], a `put` writes one cell if `_depth` is 2, and a
    row of three cells if `_depth` is 1.
    """

    def __init__(self, dtype: DataType, shape: Iterable[int]) -> None:
        self._dtype = dtype_with_values(dtype)
        self._shape = integers(shape)
        require_known(self._shape)
        self._count = math.prod(self._shape)
        self._position = 0
        self._depth = len(self._shape)
        self._vectors = False

    def by_scalars(self: B, *start: int) -> B:
        """Make `put` take one value, as it does by default. Move to `start`, or the origin."""
        self._require_rank(1, "by_scalars")
        return self._switch(len(self._shape), start)

    def by_vectors(self: B, *start: int) -> B:
        """Make `put` take a row of the last dimension. A short row is padded with zeros."""
        self._require_rank(2, "by_vectors")
        return self._switch(len(self._shape) - 1, start, vectors=True)

    def by_elements(self: B, dimension: int, *start: int) -> B:
        """Make `put` take an array, or nested lists, of the shape `shape[dimension + 1:]`."""
        (dimension,) = integers([dimension])
        if dimension < 0:
            raise TensorError(f"expected a dimension from 0 up, found {dimension}")
        self._require_rank(dimension + 1, f"by_elements({dimension})")
        return self._switch(dimension + 1, start)

    def to(self: B, *coordinates: int) -> B:
        """Jump forward, so that the next `put` goes to `coordinates`."""
        self._move(self._offset(coordinates, self._depth))
        return self

    def put(self: B, *values: Any) -> B:
        """Write one scalar, vector or element, and step past it.

        A vector may be given as one sequence, or as its values.
        """
        unit = self._shape[self._depth :]
        cells = _vector(values, unit[0]) if self._vectors else _element(values, unit)
        end = self._position + math.prod(unit)
        if end > self._count:
            raise TensorError(f"the cursor is past the end of the shape {list(self._shape)}")
        self._write(_packed(self._dtype, cells))
        self._position = end
        return self

    def _write(self, data: Any) -> None:
        """Store `data` at the cursor. `data` is packed numbers, or a list of strings."""
        raise NotImplementedError

    def _require_rank(self, rank: int, call: str) -> None:
        if len(self._shape) < rank:
            found = f"the shape {list(self._shape)}"
            raise TensorError(f"expected a rank of at least {rank} for {call}, found {found}")

    def _switch(self: B, depth: int, start: Sequence[int], vectors: bool = False) -> B:
        self._move(self._offset(start, depth) if start else 0)
        self._depth, self._vectors = depth, vectors
        return self

    def _offset(self, coordinates: Sequence[int], depth: int) -> int:
        """Return the row-major index of `coordinates`, which cover `depth` dimensions."""
        coordinates = integers(coordinates)
        if len(coordinates) != depth:
            raise TensorError(f"expected {depth} coordinates, found {len(coordinates)}")
        offset = 0
        for coordinate, size in zip(coordinates, self._shape, strict=False):
            if not 0 <= coordinate < size:
                shape = list(self._shape)
                raise TensorError(f"expected coordinates within {shape}, found {list(coordinates)}")
            offset = offset * size + coordinate
        return offset * math.prod(self._shape[depth:])

    def _move(self, offset: int) -> None:
        if offset < self._position:
            target = self._coordinates(offset)
            raise TensorError(f"the cursor moves only forward, and has passed {target}")
        self._position = offset

    def _coordinates(self, offset: int) -> list[int]:
        coordinates = []
        for size in reversed(self._shape):
            offset, coordinate = divmod(offset, size)
            coordinates.append(coordinate)
        return coordinates[::-1]


class TensorBuilder(_Builder):
    """Builds a dense tensor of at most `max_size` bytes."""

    def __init__(self, dtype: DataType, shape: Iterable[int], *, max_size: int = MAX_SIZE) -> None:
        super().__init__(dtype, shape)
        element = self._dtype.element
        size = element_count(self._shape) * (element.size if element else POINTER_SIZE)
        require_size(size, max_size)
        self._data: Any = bytearray(size) if element else [b""] * self._count

    def build(self) -> TensorProto:
        """Return the tensor built so far. Later calls to the builder do not change that tensor."""
        data = bytes(self._data) if self._dtype.element else self._data.copy()
        return make_tensor(self._dtype, self._shape, data)

    def _write(self, data: Any) -> None:
        start = self._position * (self._dtype.element.size if self._dtype.element else 1)
        self._data[start : start + len(data)] = data


class SparseTensor(NamedTuple):
    """The three tensors that TensorFlow's sparse ops take, in row-major order."""

    indices: TensorProto
    values: TensorProto
    dense_shape: TensorProto


class SparseTensorBuilder(_Builder):
    """Builds a sparse tensor. It stores no value that is zero, false or empty, but keeps -0.0."""

    def __init__(self, dtype: DataType, shape: Iterable[int]) -> None:
        super().__init__(dtype, shape)
        self._indices: list[int] = []
        self._cells: list[bytes] = []

    def build(self) -> SparseTensor:
        """Return the tensor built so far. Later calls to the builder do not change that tensor."""
        count, rank = len(self._cells), len(self._shape)
        values = b"".join(self._cells) if self._dtype.element else self._cells.copy()
        return SparseTensor(
            _int64_tensor([count, rank], self._indices),
            make_tensor(self._dtype, [count], values),
            _int64_tensor([rank], self._shape),
        )

    def _write(self, data: Any) -> None:
        zero = b""
        if element := self._dtype.element:
            zero = bytes(element.size)
            data = [data[at : at + element.size] for at in range(0, len(data), element.size)]
        for offset, cell in enumerate(data, self._position):
            if cell != zero:
                self._indices += self._coordinates(offset)
                self._cells.append(cell)


def tensor_of(type: DataType, value: Any) -> TensorProto:
    """Make a tensor of this dtype from an array, a scalar or nested lists.

    Floats are rounded to the dtype. Any other value that does not fit raises `TensorError`.
    """
    dtype = dtype_with_values(type)
    is_numpy = hasattr(getattr(value, "dtype", None), "names")
    # In numpy, a quantized dtype is a structured one, whose field has the name of the dtype.
    if is_numpy and dtype.name in (value.dtype.names or [value.dtype.name]):
        from pywire.tensorflow.tensors.arrays import from_numpy

        return from_numpy(value)
    shape: list[int] = []
    first = _plain(value)
    while isinstance(first, list) and len(shape) <= MAX_RANK:
        shape.append(len(first))
        first = _plain(first[0]) if first else None
    shape = list(getattr(value, "shape", shape))
    require_known(shape)
    return make_tensor(dtype, shape, _packed(dtype, _element([value], shape)))


def _packed(dtype: Dtype, cells: Sequence[Any]) -> bytes | list[bytes]:
    """Convert Python values to the `data` that `make_tensor` takes."""
    return dtype.element.pack(cells) if dtype.element else as_strings(cells)


def _int64_tensor(shape: Sequence[int], values: Sequence[int]) -> TensorProto:
    dtype = DTYPES[DataType.DT_INT64]
    return make_tensor(dtype, shape, _packed(dtype, values))


def _plain(value: Any) -> Any:
    """Convert an array or a sequence to a list, and a numpy scalar to a Python value."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Sequence) and not isinstance(value, (str, bytes, bytearray)):
        return list(value)
    return value


def _vector(arguments: Sequence[Any], longest: int) -> list[Any]:
    """Return the vector that was given to `put`, as one sequence or as separate values."""
    values = [_plain(argument) for argument in arguments]
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    if len(values) > longest:
        raise TensorError(f"expected a vector of at most {longest} values, found {len(values)}")
    return values


def _element(arguments: Sequence[Any], shape: Sequence[int]) -> list[Any]:
    """Flatten the single argument of `put` in row-major order. Raise unless it has `shape`."""
    if len(arguments) != 1:
        raise TensorError(f"expected one value to put, found {len(arguments)}")
    level = [_plain(arguments[0])]
    for size in shape:
        rows, level = level, []
        for row in map(_plain, rows):
            if not isinstance(row, list) or len(row) != size:
                found = f"{len(row)} items" if isinstance(row, list) else shown(row)
                expected = f"an element of shape {list(shape)}"
                raise TensorError(f"expected {expected}, found {found} for a size of {size}")
            level += row
    return level

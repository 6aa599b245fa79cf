"""Converts shapes between TensorShapeProto and Python sequences, and checks and prints them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pywire import INT64
from pywire.errors import EncodeError, shown
from pywire.model.editing import check_fields
from pywire.schemas.tensorflow import TensorShapeProto
from pywire.tensorflow.errors import TensorError

MAX_RANK = 254
UNKNOWN = -1


def to_shape(sizes: Iterable[int | None] | None) -> TensorShapeProto:
    """Make a shape from its sizes.

    A size of `None` is unknown, and `sizes=None` is an unknown rank.
    """
    if sizes is None:
        return TensorShapeProto(unknown_rank=True)
    known = integers(sizes, none=UNKNOWN)
    if min(known, default=0) < UNKNOWN:
        raise TensorError(f"expected sizes from 0 up, or None, found {min(known)}")
    return TensorShapeProto(dim=[TensorShapeProto.Dim(size=size) for size in known])


def sizes_of(shape: TensorShapeProto | None) -> tuple[int, ...]:
    """Return the sizes of a shape, with -1 for an unknown size. `None` is a scalar's shape."""
    if shape is None:
        return ()
    check_fields(shape, TensorShapeProto)
    return integers([dim.size for dim in shape.dim])


def integers(values: Iterable[int | None], none: int | None = None) -> tuple[int, ...]:
    """Convert sizes or coordinates to ints that fit 64 bits. `None` is replaced with `none`."""
    try:
        return tuple([INT64.check(none if value is None else value) for value in values])
    except TypeError:
        raise TensorError(f"expected a sequence of integers, found {shown(values)}") from None
    except EncodeError as error:
        raise TensorError(error.reason) from None


def require_known(sizes: Sequence[int]) -> None:
    """Raise unless a tensor can have these sizes."""
    if len(sizes) > MAX_RANK:
        raise TensorError(f"expected at most {MAX_RANK} dimensions, found {len(sizes)}")
    if min(sizes, default=0) < 0:
        raise TensorError(f"expected sizes from 0 up, found the shape {list(sizes)}")


def element_count(sizes: Sequence[int]) -> int:
    """Return the number of elements of a dense tensor with these sizes."""
    require_known(sizes)
    count = 1
    for size in sizes:
        count *= size
        if count > INT64.high:
            raise TensorError(f"expected fewer than 2**63 elements, found the shape {list(sizes)}")
    return count


def compatible(one: TensorShapeProto, other: TensorShapeProto) -> bool:
    """Return whether one tensor can have both shapes. An unknown size or rank matches any."""
    if one.unknown_rank or other.unknown_rank:
        return True
    return len(one.dim) == len(other.dim) and all(
        a.size == b.size or UNKNOWN in (a.size, b.size)
        for a, b in zip(one.dim, other.dim, strict=True)
    )


def summarize_shape(shape: TensorShapeProto | None) -> str:
    """Format a shape as TensorFlow does, such as `[?,3]` or `<unknown>`."""
    sizes = ",".join("?" if size == UNKNOWN else str(size) for size in sizes_of(shape))
    if shape and shape.unknown_rank:
        return f"<unknown>[{sizes}]" if sizes else "<unknown>"
    return f"[{sizes}]"

"""Works out how many tensors a node takes or gives, and their dtypes, from its op and its attrs."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping

from pywire.schemas.tensorflow import AttrValue, DataType, OpDef
from pywire.tensorflow.tensors.dtypes import REFERENCE


class Ports:
    """The inputs or the outputs of a node. Each is a port, and ports are numbered from 0.

    One argument of an op may have several ports. For example, AddN with the attrs N=3 and T=float
    has three float inputs. If the attrs do not give the dtype of a port, it is `DT_INVALID`. If
    they do not give the number of ports, `count` is `None`. Consecutive ports with the same dtype
    are stored once, so a huge N takes no memory.
    """

    def __init__(self, args: Iterable[OpDef.ArgDef], attrs: Mapping[str, AttrValue]) -> None:
        self.count: int | None = 0
        self.spans: dict[str, range | None] = {}
        """The port numbers of each argument, or `None` if they are not known."""
        self._starts: list[int] = []
        self._types: list[int] = []
        for arg in args:
            runs = _runs(arg, attrs)
            if runs is None or self.count is None:
                self.count = self.spans[arg.name] = None
                continue
            start = self.count
            for dtype, length in runs:
                self._starts.append(self.count)
                self._types.append(dtype + REFERENCE if arg.is_ref and dtype else dtype)
                self.count += length
            self.spans[arg.name] = range(start, self.count)

    def type(self, port: int) -> int:
        """Return the dtype of a port, or `DT_INVALID` if it is unknown or there is no such port."""
        if self.count is None or port >= self.count:
            return DataType.DT_INVALID
        return self._types[bisect_right(self._starts, port) - 1]


def _runs(arg: OpDef.ArgDef, attrs: Mapping[str, AttrValue]) -> list[tuple[int, int]] | None:
    """Return an argument's ports as pairs of a dtype and a number of consecutive ports.

    Returns `None` if the attrs do not say how many ports the argument has.
    """
    if arg.type_list_attr:
        attr = attrs.get(arg.type_list_attr)
        if attr is None or attr.placeholder is not None:
            return None
        return [(dtype, 1) for dtype in attr.list.type] if attr.list else []
    dtype = arg.type
    if arg.type_attr in attrs:
        dtype = attrs[arg.type_attr].type or DataType.DT_INVALID
    if not arg.number_attr:
        return [(dtype, 1)]
    length = attrs[arg.number_attr].i if arg.number_attr in attrs else None
    return None if length is None or length < 0 else [(dtype, length)]

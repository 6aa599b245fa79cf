"""Kernels: the implementations of ops."""

from __future__ import annotations

from pywire import INT32, STRING, Message, field, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.attr_value import AttrValue


@dataclass(kw_only=True)
class KernelDef(Message, name="tensorflow.KernelDef"):
    """An implementation of an op for one type of device."""

    @dataclass(kw_only=True)
    class AttrConstraint(Message, name="tensorflow.KernelDef.AttrConstraint"):
        """The values of one attr that the kernel can handle."""

        name: str = field(1, STRING)
        allowed_values: AttrValue | None = optional(2, AttrValue)

    op: str = field(1, STRING)
    device_type: str = field(2, STRING)
    constraint: list[AttrConstraint] = repeated(3, AttrConstraint)
    host_memory_arg: list[str] = repeated(4, STRING)
    label: str = field(5, STRING)
    priority: int = field(6, INT32)


@dataclass(kw_only=True)
class KernelList(Message, name="tensorflow.KernelList"):
    """The kernels that a runtime has."""

    kernel: list[KernelDef] = repeated(1, KernelDef)

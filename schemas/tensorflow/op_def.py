"""The signatures of ops."""

from __future__ import annotations

from pywire import BOOL, INT32, INT64, STRING, Message, field, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.attr_value import AttrValue
from pywire.schemas.tensorflow.data_type import DataType
from pywire.schemas.tensorflow.full_type import FullTypeDef
from pywire.schemas.tensorflow.resource_handle import ResourceHandleProto


@dataclass(kw_only=True)
class OpDeprecation(Message, name="tensorflow.OpDeprecation"):
    """The graph version from which an op is refused, and what to use instead."""

    version: int = field(1, INT32)
    explanation: str = field(2, STRING)


@dataclass(kw_only=True)
class OpDef(Message, name="tensorflow.OpDef"):
    """The signature of an op or a function."""

    @dataclass(kw_only=True)
    class ArgDef(Message, name="tensorflow.OpDef.ArgDef"):
        """An input or output: one tensor or several, with types that attrs may decide."""

        name: str = field(1, STRING)
        description: str = field(2, STRING)
        type: DataType = field(3, DataType)
        type_attr: str = field(4, STRING)
        number_attr: str = field(5, STRING)
        type_list_attr: str = field(6, STRING)
        handle_data: list[ResourceHandleProto.DtypeAndShape] = repeated(
            7, ResourceHandleProto.DtypeAndShape
        )
        is_ref: bool = field(16, BOOL)
        experimental_full_type: FullTypeDef | None = optional(17, FullTypeDef)

    @dataclass(kw_only=True)
    class AttrDef(Message, name="tensorflow.OpDef.AttrDef"):
        """The name, type, default and permitted values of an attr."""

        name: str = field(1, STRING)
        type: str = field(2, STRING)
        default_value: AttrValue | None = optional(3, AttrValue)
        description: str = field(4, STRING)
        has_minimum: bool = field(5, BOOL)
        minimum: int = field(6, INT64)
        allowed_values: AttrValue | None = optional(7, AttrValue)

    name: str = field(1, STRING)
    input_arg: list[ArgDef] = repeated(2, ArgDef)
    output_arg: list[ArgDef] = repeated(3, ArgDef)
    control_output: list[str] = repeated(20, STRING)
    attr: list[AttrDef] = repeated(4, AttrDef, unordered=True)
    deprecation: OpDeprecation | None = optional(8, OpDeprecation)
    summary: str = field(5, STRING)
    description: str = field(6, STRING)
    is_commutative: bool = field(18, BOOL)
    is_aggregate: bool = field(16, BOOL)
    is_stateful: bool = field(17, BOOL)
    allows_uninitialized_input: bool = field(19, BOOL)
    is_distributed_communication: bool = field(21, BOOL)


@dataclass(kw_only=True)
class OpList(Message, name="tensorflow.OpList"):
    """The ops that a runtime has, or that a graph uses."""

    op: list[OpDef] = repeated(1, OpDef, unordered=True)

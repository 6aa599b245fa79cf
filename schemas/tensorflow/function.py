"""Functions: subgraphs that are called like ops."""

from __future__ import annotations

from pywire import STRING, UINT32, Message, field, mapping, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.attr_value import AttrValue
from pywire.schemas.tensorflow.node_def import NodeDef
from pywire.schemas.tensorflow.op_def import OpDef


@dataclass(kw_only=True)
class FunctionDef(Message, name="tensorflow.FunctionDef", reserved=[2]):
    """A subgraph that is called like an op."""

    @dataclass(kw_only=True)
    class ArgAttrs(Message, name="tensorflow.FunctionDef.ArgAttrs"):
        """The attrs of one argument."""

        attr: dict[str, AttrValue] = mapping(1, STRING, AttrValue)

    signature: OpDef | None = optional(1, OpDef)
    attr: dict[str, AttrValue] = mapping(5, STRING, AttrValue)
    arg_attr: dict[int, ArgAttrs] = mapping(7, UINT32, ArgAttrs)
    resource_arg_unique_id: dict[int, int] = mapping(8, UINT32, UINT32)
    node_def: list[NodeDef] = repeated(3, NodeDef, unordered=True)
    ret: dict[str, str] = mapping(4, STRING, STRING)
    control_ret: dict[str, str] = mapping(6, STRING, STRING)


@dataclass(kw_only=True)
class GradientDef(Message, name="tensorflow.GradientDef"):
    """Pairs a function with the function that computes its gradient."""

    function_name: str = field(1, STRING)
    gradient_func: str = field(2, STRING)


@dataclass(kw_only=True)
class RegisteredGradient(Message, name="tensorflow.RegisteredGradient"):
    """Pairs an op type with the function that computes its gradient."""

    gradient_func: str = field(1, STRING)
    registered_op_type: str = field(2, STRING)


@dataclass(kw_only=True)
class FunctionDefLibrary(Message, name="tensorflow.FunctionDefLibrary"):
    """The functions that a graph can call, and their gradients."""

    function: list[FunctionDef] = repeated(1, FunctionDef, unordered=True)
    gradient: list[GradientDef] = repeated(2, GradientDef)
    registered_gradients: list[RegisteredGradient] = repeated(3, RegisteredGradient)

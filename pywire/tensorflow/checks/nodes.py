"""Checks each node against its op, its inputs and the available kernels."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from pywire.errors import shown
from pywire.schemas.tensorflow import DataType, NodeDef, OpDef
from pywire.tensorflow.checks.import_rules import own_faults
from pywire.tensorflow.checks.known_ops import KnownOps
from pywire.tensorflow.checks.problems import Problem
from pywire.tensorflow.errors import KernelError, NoKernelError
from pywire.tensorflow.graphs.models import (
    CONTROL,
    OUTPUT_SHAPES,
    Body,
    Graph,
    function_names,
    source_of,
    split_input,
)
from pywire.tensorflow.graphs.references import references
from pywire.tensorflow.ops.kernels import KernelIndex
from pywire.tensorflow.ops.one_line import summarize_attr
from pywire.tensorflow.ops.ports import Ports
from pywire.tensorflow.ops.validation import missing_defaults, node_faults
from pywire.tensorflow.tensors.dtypes import REFERENCE, cpp_name


class NodeChecker:
    """Checks the nodes of one main graph or function."""

    def __init__(self, graph: Graph, body: Body, known: KnownOps) -> None:
        self.graph = graph
        self.body = body
        self.known = known
        self.ops = ops = known.by_name
        self.nodes = [self._with_defaults(node) for node in body.nodes]
        self.by_name = {node.name: node for node in reversed(self.nodes)}
        self.arguments = {arg.name: arg.type for arg in body.signature.input_arg}
        self.outputs = {
            name: Ports(ops[node.op].output_arg, node.attr)
            for name, node in self.by_name.items()
            if node.op in ops
        }

    def problems(self, kernels: KernelIndex | None, device: str) -> Iterator[Problem]:
        """Yield the problems of each node, and of each reference to a node.

        References include a function's results and, in the main graph, the signatures.
        """
        for node in self.nodes:
            found = [*self._node_faults(node)]
            is_op = node.op in self.ops and node.op not in self.graph.functions
            if kernels and is_op and not found:
                found += _kernel_faults(node, kernels, device)
            for text in node.input:
                if fault := self._dangling(text):
                    found.append(("dangling input", fault))
            for kind, reason in found:
                yield Problem(kind, self.body.prefix + node.name, " ".join(reason.split()))
        for name, source in self._results():
            if fault := self._dangling(source):
                yield Problem("dangling input", self.body.prefix + name, fault)
        returned = self.body.function.ret if self.body.function else {}
        for result in self.body.signature.output_arg:
            if fault := self._type_fault(returned.get(result.name, ""), result.type):
                yield Problem("bad function", self.body.prefix + result.name, fault)
        if self.body.function:
            return
        for place, name in references(self.graph.meta):
            # In a reference, a name with no `:index` means the node itself, not its first output.
            # Check the name as a control input (`^name`), so that a node with no outputs passes.
            if fault := self._dangling(name if ":" in name else "^" + name.removeprefix("^")):
                yield Problem("dangling reference", self.body.prefix + place, fault)

    def _with_defaults(self, node: NodeDef) -> NodeDef:
        defaults = missing_defaults(node, self.ops[node.op]) if node.op in self.ops else {}
        return dataclasses.replace(node, attr=defaults | node.attr) if defaults else node

    def _results(self) -> Iterator[tuple[str, str]]:
        """Yield the name of each result of the function, and where the result comes from.

        The source is written as a node's input is, such as `node:output:0` or `^node`.
        """
        if function := self.body.function:
            yield from function.ret.items()
            yield from ((name, f"^{node}") for name, node in function.control_ret.items())

    def _node_faults(self, node: NodeDef) -> Iterator[tuple[str, str]]:
        """Yield the kind and the reason of each fault of a node."""
        if self.by_name[node.name] is not node:
            yield "bad node", "another node has the same name"
        op = self.ops.get(node.op)
        faults = list(own_faults(self.graph, self.body, node))
        if op and not faults:
            faults = [f.reason for f in node_faults(node, op, template=bool(self.body.function))]
        if op and not faults:
            faults = [*self._type_faults(node, op), *self._shape_count_faults(node)]
        yield from (("bad node", reason) for reason in faults)
        yield from (("missing op", reason) for reason in self._missing(node, op))

    def _missing(self, node: NodeDef, op: OpDef | None) -> Iterator[str]:
        """Yield an error text if the node's op does not exist, or was removed from TensorFlow.

        If the op exists, also yield a text for each missing function that the node's attrs name.
        """
        if self.known.lacks(node.op, self.body):
            where = " in the model's own op list" if self.known.own else ""
            yield f"there is no op or function {shown(node.op)}{where}"
            return
        # TensorFlow looks for removed ops only when it imports a graph.
        versions = None if self.body.function else self.graph.definition.versions
        if op and op.deprecation and versions and versions.producer >= op.deprecation.version:
            gone = f"{op.name} was removed in GraphDef version {op.deprecation.version}"
            yield f"{gone}: {op.deprecation.explanation}"
        if op:
            keys = [attr.name for attr in op.attr if attr.name in node.attr]
        else:
            keys = [key for key in node.attr if not key.startswith("_")]
        for key in keys:
            for name in function_names(node.attr[key]):
                if name and self.known.lacks(name, self.body):
                    yield f"there is no function {shown(name)} for {key}"

    def _shape_count_faults(self, node: NodeDef) -> Iterator[str]:
        attr = None if self.body.function else node.attr.get(OUTPUT_SHAPES)
        count = self.outputs[node.name].count if node.name in self.outputs else None
        if attr and attr.list and count and len(attr.list.shape) < count:
            yield f"it has {count} outputs, but _output_shapes has {len(attr.list.shape)}"

    def _type_faults(self, node: NodeDef, op: OpDef) -> Iterator[str]:
        wanted = Ports(op.input_arg, node.attr)
        for index, text in enumerate(node.input):
            if fault := self._type_fault(text, wanted.type(index)):
                yield f"input {fault}"

    def _type_fault(self, text: str, expected: int) -> str | None:
        found = self.dtype(text)
        if found and expected and found not in (expected, expected + REFERENCE):
            return f"{shown(text)} is {cpp_name(found)}, not {cpp_name(expected)}"
        return None

    def dtype(self, text: str) -> int:
        """Return the dtype of the input `text`, or `DT_INVALID` if that is not known."""
        ports, port = self.outputs.get(source_of(text, self.body)), split_input(text)[1]
        if text in self.arguments or ports is None or port == CONTROL:
            return self.arguments.get(text, DataType.DT_INVALID)
        if not self.body.function:
            return ports.type(port)
        span = ports.spans.get(_output_name(text)) or ()
        return ports.type(span[port]) if port < len(span) else DataType.DT_INVALID

    def _dangling(self, text: str) -> str | None:
        """Return a reason if the input `text` names a missing node or output, or else `None`."""
        source = source_of(text, self.body)
        if source in self.arguments and text.count(":") < 2:
            return None
        if source not in self.by_name:
            return f"there is no node {shown(source)}"
        ports = self.outputs.get(source)
        if ports is None or text.startswith("^"):
            return None
        count, port = ports.count, split_input(text)[1]
        if self.body.function:
            argument = _output_name(text)
            if argument not in ports.spans:
                return f"{shown(text)} names no output of {self.by_name[source].op}"
            span = ports.spans[argument]
            count = None if span is None or text.count(":") < 2 else span.stop - span.start
        if count is not None and port >= count:
            return f"{shown(text)} is past the last of {count} outputs"
        return None


def _output_name(text: str) -> str:
    """Return the `output` of `node:output:index`, which is the form of an input in a function."""
    parts = text.split(":")
    return parts[1] if len(parts) > 1 else ""


def _kernel_faults(node: NodeDef, kernels: KernelIndex, device: str) -> list[tuple[str, str]]:
    if any(attr.placeholder is not None for attr in node.attr.values()):
        return []  # The kernel depends on attrs that the function's caller supplies.
    try:
        kernels.find(node, device)
    except NoKernelError:
        types = [f"{k}={summarize_attr(v)}" for k, v in sorted(node.attr.items()) if v.type]
        detail = f" with {', '.join(types)}" if types else ""
        return [("missing kernel", f"no {device} kernel for {node.op}{detail}")]
    except KernelError as error:
        return [("missing kernel", error.reason)]
    return []

"""Will a model load on a runtime that has these ops and kernels?"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

from pywire.errors import shown
from pywire.model.message import Message
from pywire.schemas.tensorflow import (
    AttrValue,
    DataType,
    FunctionDef,
    KernelList,
    NodeDef,
    OpDef,
    OpList,
)
from pywire.tensorflow.dtypes import REFERENCE, cpp_name
from pywire.tensorflow.errors import KernelError, NoKernelError
from pywire.tensorflow.kernels import KernelIndex
from pywire.tensorflow.models import (
    CONTROL,
    Body,
    Graph,
    function_names,
    graphs_of,
    source_of,
    split_input,
)
from pywire.tensorflow.signatures import Ports
from pywire.tensorflow.summaries import summarize_attr
from pywire.tensorflow.validation import NODE_NAME, missing_defaults, node_faults


class Problem(NamedTuple):
    """One reason why a model will not load."""

    kind: str
    """`missing op`, `bad node`, `dangling input` or `missing kernel`."""
    node: str
    """`node`, or `function:node`."""
    reason: str


def check_model(
    model: Message, ops: OpList, kernels: KernelList | None = None, device: str = "CPU"
) -> list[Problem]:
    """All problems of a GraphDef, MetaGraphDef or SavedModel, which is not changed."""
    index = None if kernels is None else KernelIndex(kernels)
    problems: list[Problem] = []
    for graph in graphs_of(model):
        known = {op.name: op for op in ops.op}
        for name, body in graph.functions.items():
            if body.function and body.function.signature:
                known.setdefault(name, body.function.signature)
        elsewhere = _for_other_devices(graph, device)
        for body in graph.bodies:
            checker = _Checker(graph, body, known)
            problems += checker.problems(None if body.prefix in elsewhere else index, device)
    return problems


def _for_other_devices(graph: Graph, device: str) -> set[str]:
    """The prefixes of the functions that run elsewhere, or that only those lead to."""

    def reached(bodies: list[Body], barred: set[str]) -> set[str]:
        found = {body.prefix for body in bodies}
        for body in bodies:
            for node in body.nodes:
                for callee in map(graph.functions.__getitem__, graph.called_by(node)):
                    if callee.prefix not in found and callee.prefix not in barred:
                        found.add(callee.prefix)
                        bodies.append(callee)
        return found

    foreign = [body for body in graph.bodies if _runs_elsewhere(body.function, device)]
    barred = {body.prefix for body in foreign}
    beyond = reached(foreign, set())
    return beyond - reached([body for body in graph.bodies if body.prefix not in beyond], barred)


def _runs_elsewhere(function: FunctionDef | None, device: str) -> bool:
    """Whether a function prefers another device, or is compiled with the kernels of XLA."""
    attrs = function.attr if function else {}
    preferred = attrs.get("api_preferred_device", AttrValue()).s
    return preferred not in (None, b"", device.encode()) or bool(
        attrs.get("_XlaMustCompile", AttrValue()).b
    )


class _Checker:
    """Checks the nodes of one body."""

    def __init__(self, graph: Graph, body: Body, ops: dict[str, OpDef]) -> None:
        self.graph = graph
        self.body = body
        self.ops = ops
        self.nodes = [self._with_defaults(node) for node in body.nodes]
        self.by_name = {node.name: node for node in reversed(self.nodes)}
        signature = body.function.signature if body.function else None
        self.arguments = {arg.name for arg in signature.input_arg} if signature else set()
        self.outputs = {
            name: Ports(ops[node.op].output_arg, node.attr)
            for name, node in self.by_name.items()
            if node.op in ops
        }

    def problems(self, kernels: KernelIndex | None, device: str) -> Iterator[Problem]:
        for node in self.nodes:
            found = [*self._node_faults(node)]
            if kernels and not found and node.op not in self.graph.functions:
                found += _kernel_faults(node, kernels, device)
            found += [("dangling input", r) for r in map(self._dangling, node.input) if r]
            for kind, reason in found:
                yield Problem(kind, self.body.prefix + node.name, " ".join(reason.split()))
        for name, source in self._results():
            if fault := self._dangling(source):
                yield Problem("dangling input", self.body.prefix + name, fault)

    def _with_defaults(self, node: NodeDef) -> NodeDef:
        defaults = missing_defaults(node, self.ops[node.op]) if node.op in self.ops else {}
        return dataclasses.replace(node, attr=defaults | node.attr) if defaults else node

    def _results(self) -> Iterator[tuple[str, str]]:
        if function := self.body.function:
            yield from function.ret.items()
            yield from ((name, f"^{node}") for name, node in function.control_ret.items())

    def _node_faults(self, node: NodeDef) -> Iterator[tuple[str, str]]:
        if self.by_name[node.name] is not node:
            yield "bad node", "another node has the same name"
        # TensorFlow's own nodes start with an underscore.
        if not self.body.function and not NODE_NAME.fullmatch(node.name.replace("_", "a", 1)):
            yield "bad node", "a name is made of letters, digits and . _ - / >"
        op = self.ops.get(node.op)
        if op is None:
            yield "missing op", f"there is no op or function {shown(node.op)}"
            return
        # TensorFlow looks for removed ops only when it imports a graph.
        versions = None if self.body.function else self.graph.definition.versions
        if op.deprecation and versions and versions.producer >= op.deprecation.version:
            gone = f"{op.name} was removed in GraphDef version {op.deprecation.version}"
            yield "missing op", f"{gone}: {op.deprecation.explanation}"
        faults = [f.reason for f in node_faults(node, op, template=bool(self.body.function))]
        yield from (("bad node", reason) for reason in faults or self._type_faults(node, op))
        for definition in op.attr:
            attr = node.attr.get(definition.name)
            for name in function_names(attr) if attr else ():
                if name and name not in self.ops:
                    yield "missing op", f"there is no function {shown(name)} for {definition.name}"

    def _type_faults(self, node: NodeDef, op: OpDef) -> Iterator[str]:
        wanted = Ports(op.input_arg, node.attr)
        for index, text in enumerate(() if self.body.function else node.input):
            source, port = split_input(text)
            if port != CONTROL and source in self.outputs:
                found, expected = self.outputs[source].type(port), wanted.type(index)
                known = DataType.DT_INVALID not in (found, expected)
                if known and found not in (expected, expected + REFERENCE):
                    yield f"input {shown(text)} is {cpp_name(found)}, not {cpp_name(expected)}"

    def _dangling(self, text: str) -> str | None:
        """Why an input leads nowhere, if it does."""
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
            argument = [*text.split(":"), ""][1]
            if argument not in ports.spans:
                return f"{shown(text)} names no output of {self.by_name[source].op}"
            span = ports.spans[argument]
            count = None if span is None or text.count(":") < 2 else span.stop - span.start
        if count is not None and port >= count:
            return f"{shown(text)} is past the last of {count} outputs"
        return None


def _kernel_faults(node: NodeDef, kernels: KernelIndex, device: str) -> list[tuple[str, str]]:
    if any(attr.placeholder is not None for attr in node.attr.values()):
        return []  # The caller of its function will choose.
    try:
        kernels.find(node, device)
    except NoKernelError:
        types = [f"{k}={summarize_attr(v)}" for k, v in sorted(node.attr.items()) if v.type]
        detail = f" with {', '.join(types)}" if types else ""
        return [("missing kernel", f"no {device} kernel for {node.op}{detail}")]
    except KernelError as error:
        return [("missing kernel", error.reason)]
    return []

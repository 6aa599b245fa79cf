"""Finds the kernel for a node, with the rules and error texts of TensorFlow's `FindKernelDef`.

A kernel is the code that runs one op on one type of device. Its constraints limit the values of the
node's attrs, for example to `T in [DT_FLOAT]`.
"""

from __future__ import annotations

from pywire import to_text
from pywire.schemas.tensorflow import AttrValue, KernelDef, KernelList, NodeDef
from pywire.tensorflow.errors import KernelRequestError, NoKernelError
from pywire.tensorflow.ops.attrs import filled_lists
from pywire.tensorflow.ops.one_line import node_tag, summarize_attr, summarize_attrs
from pywire.tensorflow.ops.validation import kind_fault

_ANY_DEVICE = "DEFAULT"
_SYMBOLIC_DEVICES = {"XLA_CPU_JIT"}
"""Devices that only compile a graph. They cannot fall back on the kernels for DEFAULT."""


class KernelIndex:
    """The kernels of a TensorFlow runtime, indexed by op, device type and label."""

    def __init__(self, kernel_list: KernelList) -> None:
        self._by_op: dict[str, list[KernelDef]] = {}
        self._by_key: dict[tuple[str, str, bytes], list[KernelDef]] = {}
        for kernel in kernel_list.kernel:
            self._by_op.setdefault(kernel.op, []).append(kernel)
            key = kernel.op, kernel.device_type, kernel.label.encode()
            self._by_key.setdefault(key, []).append(kernel)

    def find(self, node: NodeDef, device_type: str) -> KernelDef:
        """Return the kernel that TensorFlow would choose for a node. `node.device` is ignored.

        Call `add_defaults` on the node first. Raises `NoKernelError` if no kernel suits the node,
        and `KernelRequestError` if an attr is missing or of the wrong kind, or if two kernels tie.
        """
        label = (node.attr["_kernel"].s or b"") if "_kernel" in node.attr else b""
        candidates = self._by_key.get((node.op, device_type, label), [])
        if matches := [kernel for kernel in candidates if _suits(kernel, node)]:
            top = max(kernel.priority for kernel in matches)
            best = [kernel for kernel in matches if kernel.priority == top]
            return _only(best, node, "OpKernel registrations match NodeDef at the same priority")
        if device_type not in _SYMBOLIC_DEVICES:
            fallbacks = self._by_key.get((node.op, _ANY_DEVICE, label), [])
            if matches := [kernel for kernel in fallbacks if _suits(kernel, node)]:
                return _only(matches, node, "Default OpKernel registrations match NodeDef")
            candidates = candidates or fallbacks
        raise NoKernelError(self._not_found_text(node, device_type, mismatched=bool(candidates)))

    def _not_found_text(self, node: NodeDef, device_type: str, mismatched: bool) -> str:
        """Return the error text. `mismatched` means that kernels exist, but for other attrs."""
        parts = [
            f"No registered '{node.op}' OpKernel for {device_type} devices "
            f"compatible with node {node_tag(node)}"
        ]
        if mismatched:
            requested = f"Requested Attributes: {summarize_attrs(node, brief=True)}"
            parts.append(f" (OpKernel was found, but attributes didn't match) {requested}")
        if "JIT" not in device_type:
            lines = [_listing(kernel) for kernel in self._by_op.get(node.op, [])]
            parts.append(".  Registered:  " + "\n  ".join(lines or ["<no registered kernels>"]))
        return "\n\t".join(parts)


def _listing(kernel: KernelDef) -> str:
    """Describe a kernel for the list of registered kernels in an error."""
    parts = [f"device='{kernel.device_type}'"]
    if kernel.label:
        parts.append(f"label='{kernel.label}'")
    for constraint in kernel.constraint:
        allowed = summarize_attr(constraint.allowed_values or AttrValue())
        parts.append(f"{constraint.name} in {allowed}")
    return "; ".join(parts)


def _only(matches: list[KernelDef], node: NodeDef, clash: str) -> KernelDef:
    """Return the only match. If there are several, raise an error with the words in `clash`."""
    if len(matches) > 1:
        both = f"'{_text(matches[0])}' and '{_text(matches[1])}'"
        raise KernelRequestError(f"Multiple {clash} '{node_tag(node)}': {both}")
    return matches[0]


def _suits(kernel: KernelDef, node: NodeDef) -> bool:
    return all(_meets(constraint, kernel, node) for constraint in kernel.constraint)


def _meets(constraint: KernelDef.AttrConstraint, kernel: KernelDef, node: NodeDef) -> bool:
    """Return whether the node's attr has a value that the constraint allows."""
    field, allowed = _allowed(constraint, kernel)
    attr = node.attr.get(constraint.name)
    if attr is None:
        raise KernelRequestError(
            f"OpKernel '{kernel.op}' has constraint on attr '{constraint.name}' not in NodeDef "
            f"'[{summarize_attrs(node, brief=True)}]', KernelDef: '{_text(kernel)}'"
        )
    value = getattr(attr, field)
    if field != "type":
        if value is not None:
            return value in allowed
        wanted = "the same type"
    elif value:
        return value in allowed
    elif not kind_fault(attr, "list(type)"):
        return all(item in allowed for item in (attr.list.type if attr.list else []))
    else:
        wanted = "type 'type' or 'list(type)'"
    raise KernelRequestError(
        f"KernelDef '{_text(kernel)}' has constraint on attr '{constraint.name}' that has value "
        f"'{summarize_attr(attr, brief=True)}' that does not have {wanted} in NodeDef "
        f"'[{summarize_attrs(node, brief=True)}]'"
    )


def _allowed(constraint: KernelDef.AttrConstraint, kernel: KernelDef) -> tuple[str, list[object]]:
    """Return the name of the AttrValue field that a constraint tests, and the allowed values."""
    allowed = constraint.allowed_values or AttrValue()
    lists = [
        (field, values)
        for field, values in filled_lists(allowed.list).items()
        if field in ("type", "s", "i", "b")
    ]
    if len(lists) == 1:
        return lists[0]
    fault = "more than one value type" if lists else "unsupported type"
    raise KernelRequestError(
        f"KernelDef '{_text(kernel)} has constraint on attr '{constraint.name}' with {fault}: "
        f"{summarize_attr(allowed)}",
        "INVALID_ARGUMENT" if lists else "UNIMPLEMENTED",
    )


def _text(kernel: KernelDef) -> str:
    return to_text(kernel, one_line=True)

import pytest

from pywire import decode, from_text, load
from pywire.schemas.tensorflow import DataType, KernelDef, KernelList, NodeDef, OpDef, OpList
from pywire.tensorflow import (
    KernelError,
    KernelIndex,
    KernelRequestError,
    NodeError,
    NoKernelError,
    add_defaults,
    validate_node,
    validate_syntax,
)
from tests.samples import golden, node

KERNELS = """
kernel { op: "A" device_type: "CPU"
         constraint { name: "T" allowed_values { list { type: DT_FLOAT } } } }
kernel { op: "B" device_type: "CPU" }
kernel { op: "B" device_type: "CPU" priority: 1 }
kernel { op: "B" device_type: "DEFAULT" }
"""


def test_a_lookup_tells_no_kernel_from_an_invalid_request():
    kernels = from_text(KernelList, KERNELS)
    index = KernelIndex(kernels)
    assert index.find(node("n", "A", T=DataType.DT_FLOAT), "CPU") is kernels.kernel[0]
    assert index.find(node("n", "B"), "CPU") is kernels.kernel[2]
    assert index.find(node("n", "B"), "GPU") is kernels.kernel[3]
    with pytest.raises(NoKernelError, match=r"device='CPU'; T in \[DT_FLOAT\]"):
        index.find(node("n", "A", T=DataType.DT_HALF), "CPU")
    with pytest.raises(KernelRequestError, match="attr 'T' not in NodeDef"):
        index.find(node("n", "A"), "CPU")


def test_defaults_make_a_node_valid():
    op = from_text(OpDef, 'name: "A" attr { name: "n" type: "int" default_value { i: 2 } }')
    bare = node("n", "A")
    with pytest.raises(NodeError, match="missing attr 'n'"):
        validate_node(bare, op)
    add_defaults(bare, op)
    validate_node(bare, op)
    assert bare == node("n", "A", n=2) and bare.attr["n"] is not op.attr[0].default_value


def read(cls, row, key):
    return decode(cls, bytes.fromhex(row[key]))


def outcome(work, *arguments):
    try:
        return work(*arguments)
    except (KernelError, NodeError) as error:
        return error


def assert_lookup(index, row):
    found = outcome(index.find, read(NodeDef, row, "node"), row["device"])
    if row["found"]:
        assert found == read(KernelDef, row, "kernel"), row["name"]
    elif row["message"].startswith("Multiple"):  # The two kernels come in either order.
        assert (found.code, sorted(found.reason)) == (row["code"], sorted(row["message"]))
    else:
        assert (found.code, found.reason.partition(".  Registered:")[0]) == (
            row["code"],
            row["message"],
        )


def test_lookups_are_tensorflows(shared):
    index = KernelIndex(load(KernelList, shared / "golden/kernels.binpb"))
    ops = {op.name: op for op in load(OpList, shared / "golden/ops.binpb").op}
    for row in golden(shared, "kernel_lookups.jsonl"):
        assert_lookup(index, row)
        completed = read(NodeDef, row, "node")
        if completed.op in ops:
            add_defaults(completed, ops[completed.op])
            found = outcome(index.find, completed, row["device"])
            assert isinstance(found, KernelDef) == row["found_with_defaults"], row["name"]
    for row in golden(shared, "kernel_rules.jsonl"):
        assert_lookup(KernelIndex(read(KernelList, row, "kernels")), row)


def test_node_checks_are_tensorflows(shared):
    for row in golden(shared, "node_checks.jsonl"):
        op, bare, completed = read(OpDef, row, "op"), *[read(NodeDef, row, "node") for _ in "12"]
        add_defaults(completed, op)
        assert completed == read(NodeDef, row, "with_defaults")
        error = outcome(validate_node, completed if row["defaults_applied"] else bare, op)
        assert (error is None, str(error or "")) == (row["valid"], row["message"]), row["name"]
        assert (outcome(validate_syntax, bare) is None) == row["syntax_ok"], row["name"]

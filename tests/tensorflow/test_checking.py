import pytest

from pywire import encode, from_text, load
from pywire.schemas.tensorflow import GraphDef, KernelList, OpList
from pywire.tensorflow import check_model
from tests.samples import corpus

OPS = """
op { name: "Source" output_arg { name: "out" type_attr: "T" }
     attr { name: "T" type: "type" default_value { type: DT_FLOAT } } }
op { name: "Sink" input_arg { name: "x" type: DT_FLOAT } }
op { name: "Call" attr { name: "f" type: "func" } }
op { name: "OnGpu" }
op { name: "Old" deprecation { version: 5 explanation: "Use Source" } }
"""
KERNELS = """
kernel { op: "Source" device_type: "CPU"
         constraint { name: "T" allowed_values { list { type: [DT_FLOAT, DT_INT32] } } } }
kernel [{ op: "Sink" device_type: "CPU" }, { op: "Call" device_type: "CPU" }]
kernel { op: "Old" device_type: "CPU" }
"""
SOURCE = "{ name: 's' op: 'Source' }"
XLA = "attr { key: '_XlaMustCompile' value { b: true } }"
GPU = "attr { key: 'api_preferred_device' value { s: 'GPU' } }"


def typed(kind):
    return f"{{ name: 's' op: 'Source' attr {{ key: 'T' value {{ {kind} }} }} }}"


def function(name, rest):
    return f"function {{ signature {{ name: '{name}' }} {rest} }}"


CALLS_G = "node_def { name: 'c' op: 'g' }"
G_ON_GPU = function("g", "node_def { name: 'n' op: 'OnGpu' }")


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (f"node [{SOURCE}, {{ name: 'k' op: 'Sink' input: ['s:0', '^s'] }}]", []),
        ("node { name: 'a' op: 'New' }", [("missing op", "a")]),
        ("node { name: 'a' op: 'Old' } versions { producer: 4 }", []),
        ("node { name: 'a' op: 'Old' } versions { producer: 5 }", [("missing op", "a")]),
        (
            "node { name: 'a' op: 'Call' attr { key: 'f' value { func { name: 'f' } } } }",
            [("missing op", "a")],
        ),
        (f"node [{SOURCE}, {SOURCE}]", [("bad node", "s")]),
        (f"node {typed('i: 1')}", [("bad node", "s")]),
        (
            f"node [{typed('type: DT_INT32')}, {{ name: 'k' op: 'Sink' input: 's' }}]",
            [("bad node", "k")],
        ),
        (f"node {typed('type: DT_HALF')}", [("missing kernel", "s")]),
        ("node { name: 'k' op: 'Sink' input: 'gone' }", [("dangling input", "k")]),
        (f"node [{SOURCE}, {{ name: 'k' op: 'Sink' input: 's:1' }}]", [("dangling input", "k")]),
        (f"node {{ name: 'a' op: 'f' }} library {{ {function('f', '')} }}", []),
        (
            "library { "
            + function("f", f"node_def {typed('placeholder: *T*')}").replace("*", "'")
            + " }",
            [],
        ),
        (
            "library { "
            + function("f", f"node_def {SOURCE} ret {{ key: 'r' value: 's:out:0' }}")
            + " }",
            [],
        ),
        (
            "library { "
            + function("f", f"node_def {SOURCE} ret {{ key: 'r' value: 's:y:0' }}")
            + " }",
            [("dangling input", "f:r")],
        ),
        ("node { name: 'a b' op: 'Source' }", [("bad node", "a b")]),
        (f"library {{ {function('f', XLA + CALLS_G)} {G_ON_GPU} }}", []),
        (f"library {{ {G_ON_GPU} }}", [("missing kernel", "g:n")]),
        (f"library {{ {function('f', GPU + CALLS_G)} {G_ON_GPU} }}", []),
        (
            f"node {{ name: 'a' op: 'g' }} library {{ {function('f', GPU + CALLS_G)} {G_ON_GPU} }}",
            [("missing kernel", "g:n")],
        ),
    ],
)
def test_each_problem_is_found_once_and_the_model_is_left_alone(graph, expected):
    model = from_text(GraphDef, graph)
    problems = check_model(model, from_text(OpList, OPS), from_text(KernelList, KERNELS))
    assert [problem[:2] for problem in problems] == expected
    assert encode(model) == encode(from_text(GraphDef, graph))


def test_real_models_raise_no_false_alarm(shared):
    ops = load(OpList, shared / "golden/ops.binpb")
    kernels = load(KernelList, shared / "golden/kernels.binpb")
    for path, cls in corpus(shared, "binary") + corpus(shared, "text"):
        if cls.__name__ in ("GraphDef", "MetaGraphDef", "SavedModel"):
            assert check_model(load(cls, path), ops, kernels) == [], path.name

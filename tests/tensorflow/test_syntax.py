"""`validate_syntax`, by the rules of TensorFlow's `ValidateExternalNodeDefSyntax`."""

import pytest

from pywire.tensorflow import NodeError, validate_syntax
from tests.samples import node

NAMES = ["a", "0", ".hidden", "Layer_1/w-2.x", "outer>inner", "a>b>0c"]
NOT_NAMES = ["", "_a", "-a", "/a", "a b", "é", "aé", "a\n", "a>", ">a", "a>_b", "a>>b"]


def refusal(faulty):
    try:
        validate_syntax(faulty)
    except NodeError as error:
        return str(error)
    return None


@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_also_an_input_with_a_port_or_a_caret(name):
    assert refusal(node(name, "Op", name, f"{name}:0", f"{name}:10", f"^{name}")) is None


@pytest.mark.parametrize("name", [*NOT_NAMES, "a:0", "^a"])
def test_a_badly_spelt_name_is_refused(name):
    assert refusal(node(name, "Op")) == f"name: expected a node name, found {name!r}"


@pytest.mark.parametrize("name", [*NOT_NAMES, "a:", "a:01", "a:-1", "a:out:0", "^", "^^a", "^a:0"])
def test_a_badly_spelt_input_is_refused_with_its_index(name):
    expected = f"input[1]: expected NODE, NODE:PORT or ^NODE, found {name!r}"
    assert refusal(node("n", "Op", "fine", name)) == expected


def test_control_inputs_come_last():
    assert refusal(node("n", "Op", "a", "^b", "c")) == "Non-control input 'c' after control input"

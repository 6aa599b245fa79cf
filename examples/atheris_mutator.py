"""Coverage-guided fuzzing of a program's own logic. It needs `pip install atheris`.

python examples/atheris_mutator.py -max_total_time=60            # mutates by the schema
python examples/atheris_mutator.py -max_total_time=60 --bytes    # mutates bytes, to compare
"""

# ruff: noqa: SIM102

import sys
from contextlib import nullcontext

import atheris

# When it mutates bytes, the fuzzer needs coverage of pywire's parser to find valid messages. When
# it mutates fields, every input is already valid.
BY_BYTES = "--bytes" in sys.argv
with atheris.instrument_imports(include=["pywire"]) if BY_BYTES else nullcontext():
    from pywire import DecodeError, decode, fuzz
    from pywire.schemas.tensorflow import DataType, NodeDef


@atheris.instrument_func
def check_constant(node):
    """The program under test. It forgets that a dimension may have the size -1 (unknown)."""
    for attr in node.attr.values():
        tensor = attr.tensor
        if tensor and tensor.dtype == DataType.DT_STRING:
            if tensor.tensor_shape and len(tensor.tensor_shape.dim) == 2:
                if tensor.tensor_shape.dim[1].size == -1:
                    raise RuntimeError("found the fault: a table of strings with no known width")


def test_one_input(data):
    try:
        node = decode(NodeDef, data)
    except DecodeError:
        return
    check_constant(node)


atheris.Setup(sys.argv, test_one_input, custom_mutator=None if BY_BYTES else fuzz.mutator(NodeDef))
atheris.Fuzz()

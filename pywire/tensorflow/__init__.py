"""TensorFlow's answers without TensorFlow. Only what takes or gives an array needs numpy."""

from typing import TYPE_CHECKING

from pywire.lazy import lazy_exports

if TYPE_CHECKING:
    from pywire.tensorflow.arrays import from_numpy as from_numpy, to_numpy as to_numpy
    from pywire.tensorflow.attrs import from_attr as from_attr, to_attr as to_attr
    from pywire.tensorflow.builders import (
        SparseTensor as SparseTensor,
        SparseTensorBuilder as SparseTensorBuilder,
        TensorBuilder as TensorBuilder,
    )
    from pywire.tensorflow.checkpoint.reader import (
        Checkpoint as Checkpoint,
        load_checkpoint as load_checkpoint,
    )
    from pywire.tensorflow.checks.model import check_model as check_model
    from pywire.tensorflow.checks.problems import Problem as Problem
    from pywire.tensorflow.compact_json import (
        attr_to_json as attr_to_json,
        node_to_json as node_to_json,
    )
    from pywire.tensorflow.editing import rename_node as rename_node, set_constant as set_constant
    from pywire.tensorflow.entry_points import signatures as signatures
    from pywire.tensorflow.errors import (
        AttrError as AttrError,
        CheckpointError as CheckpointError,
        EditError as EditError,
        KernelError as KernelError,
        KernelRequestError as KernelRequestError,
        NodeError as NodeError,
        NoKernelError as NoKernelError,
        TensorError as TensorError,
    )
    from pywire.tensorflow.example_writer import write_examples as write_examples
    from pywire.tensorflow.examples import from_example as from_example, to_example as to_example
    from pywire.tensorflow.feature_columns import read_examples as read_examples
    from pywire.tensorflow.kernels import KernelIndex as KernelIndex
    from pywire.tensorflow.pruning import prune as prune
    from pywire.tensorflow.scalars import read_scalars as read_scalars
    from pywire.tensorflow.shapes import to_shape as to_shape
    from pywire.tensorflow.summaries import (
        summarize_attr as summarize_attr,
        summarize_node as summarize_node,
    )
    from pywire.tensorflow.tensors import tensor_values as tensor_values
    from pywire.tensorflow.validation import (
        add_defaults as add_defaults,
        validate_node as validate_node,
        validate_syntax as validate_syntax,
    )
    from pywire.tensorflow.variables import load_variables as load_variables
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "arrays": "from_numpy to_numpy",
            "attrs": "from_attr to_attr",
            "builders": "SparseTensor SparseTensorBuilder TensorBuilder",
            "checks.model": "check_model",
            "checkpoint.reader": "Checkpoint load_checkpoint",
            "compact_json": "attr_to_json node_to_json",
            "editing": "rename_node set_constant",
            "entry_points": "signatures",
            "errors": "AttrError CheckpointError EditError KernelError KernelRequestError "
            "NodeError NoKernelError TensorError",
            "example_writer": "write_examples",
            "examples": "from_example to_example",
            "feature_columns": "read_examples",
            "kernels": "KernelIndex",
            "checks.problems": "Problem",
            "pruning": "prune",
            "scalars": "read_scalars",
            "shapes": "to_shape",
            "summaries": "summarize_attr summarize_node",
            "tensors": "tensor_values",
            "validation": "add_defaults validate_node validate_syntax",
            "variables": "load_variables",
        },
    )

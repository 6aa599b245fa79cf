"""Read, check, compare and edit TensorFlow's files, without installing TensorFlow.

Only the functions that take or return an array need numpy. The folders are:

    tensors      dtypes, shapes and values of tensors, and their conversion to arrays
    ops          a single node: its attrs, its validation, and the choice of its kernel
    graphs       whole models: summaries, drawings and edits
    checkpoints  the saved values of a model's variables
    checks       whether TensorFlow will load and run a model
    changes      the differences between two models
    examples     training data, as files of Example messages
    logs         TensorBoard's event files

Start with `graphs/models.py`, which explains what a model is made of.
"""

from typing import TYPE_CHECKING

from pywire.lazy import lazy_exports

if TYPE_CHECKING:
    from pywire.tensorflow.changes.models import diff_models as diff_models
    from pywire.tensorflow.checkpoints.reader import (
        Checkpoint as Checkpoint,
        load_checkpoint as load_checkpoint,
    )
    from pywire.tensorflow.checkpoints.variables import load_variables as load_variables
    from pywire.tensorflow.checks.model import check_model as check_model
    from pywire.tensorflow.checks.problems import Problem as Problem, Problems as Problems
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
    from pywire.tensorflow.examples.dicts import (
        from_example as from_example,
        to_example as to_example,
    )
    from pywire.tensorflow.examples.reader import (
        iter_examples as iter_examples,
        read_examples as read_examples,
    )
    from pywire.tensorflow.examples.writer import write_examples as write_examples
    from pywire.tensorflow.graphs.editing import (
        rename_node as rename_node,
        set_constant as set_constant,
    )
    from pywire.tensorflow.graphs.pruning import prune as prune
    from pywire.tensorflow.graphs.signatures import signatures as signatures
    from pywire.tensorflow.logs.event_files import read_scalars as read_scalars
    from pywire.tensorflow.ops.attrs import from_attr as from_attr, to_attr as to_attr
    from pywire.tensorflow.ops.compact_json import (
        attr_to_json as attr_to_json,
        node_to_json as node_to_json,
    )
    from pywire.tensorflow.ops.kernels import KernelIndex as KernelIndex
    from pywire.tensorflow.ops.one_line import (
        summarize_attr as summarize_attr,
        summarize_node as summarize_node,
    )
    from pywire.tensorflow.ops.validation import (
        add_defaults as add_defaults,
        validate_node as validate_node,
        validate_syntax as validate_syntax,
    )
    from pywire.tensorflow.tensors.arrays import from_numpy as from_numpy, to_numpy as to_numpy
    from pywire.tensorflow.tensors.builders import (
        SparseTensor as SparseTensor,
        SparseTensorBuilder as SparseTensorBuilder,
        TensorBuilder as TensorBuilder,
    )
    from pywire.tensorflow.tensors.shapes import to_shape as to_shape
    from pywire.tensorflow.tensors.tensor_proto import tensor_values as tensor_values
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "tensors.arrays": "from_numpy to_numpy",
            "ops.attrs": "from_attr to_attr",
            "tensors.builders": "SparseTensor SparseTensorBuilder TensorBuilder",
            "changes.models": "diff_models",
            "checks.model": "check_model",
            "checkpoints.reader": "Checkpoint load_checkpoint",
            "ops.compact_json": "attr_to_json node_to_json",
            "graphs.editing": "rename_node set_constant",
            "graphs.signatures": "signatures",
            "errors": "AttrError CheckpointError EditError KernelError KernelRequestError "
            "NodeError NoKernelError TensorError",
            "examples.writer": "write_examples",
            "examples.dicts": "from_example to_example",
            "examples.reader": "iter_examples read_examples",
            "ops.kernels": "KernelIndex",
            "checks.problems": "Problem Problems",
            "graphs.pruning": "prune",
            "logs.event_files": "read_scalars",
            "tensors.shapes": "to_shape",
            "ops.one_line": "summarize_attr summarize_node",
            "tensors.tensor_proto": "tensor_values",
            "ops.validation": "add_defaults validate_node validate_syntax",
            "checkpoints.variables": "load_variables",
        },
    )

"""Works on a single node of a graph.

A node applies an op, such as `MatMul`, to its inputs. Its attrs are named settings, such as
`transpose_a`. An OpDef declares the inputs, outputs and attrs of an op, and a kernel is the code
that runs the op on one type of device.

    attrs         converts attrs to and from Python values; start here
    ports         works out the number and the dtypes of a node's inputs and outputs
    validation    checks a node against its OpDef
    kernels       finds the kernel that TensorFlow would use for a node
    one_line      prints attrs, nodes and ops as TensorFlow does
    compact_json  prints attrs and nodes as JSON for logs
"""

"""Reads, builds and prints tensors, which TensorFlow stores in the message TensorProto.

Start with `tensor_proto`, which has the rules for reading that message.

- `dtypes` lists the types of element, and `elements` converts each type to and from bytes.
- `shapes` converts and checks shapes.
- `arrays` converts to and from numpy, and `builders` fills a tensor without numpy.
- `one_line` prints a tensor as TensorFlow does.
- `npz` writes tensors as a `.npz` file, and `archives` checks and opens that output.
"""

"""Tensors, with their dtypes and shapes. `tensor_proto` has the rules for reading a TensorProto."""

"""Reads and makes a TensorProto by the rules of TensorFlow's `Tensor::FromProto`, without numpy.

The elements are normally bytes in the field `tensor_content`. If that field is empty, they are in a
list field that depends on the dtype, such as `float_val`. The list may be shorter than the tensor,
and then its last value repeats. If the list is empty too, every element is zero.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence
from typing import Any

from pywire import STRING
from pywire.binary.packed import encode_packed_values
from pywire.errors import DecodeError, EncodeError, shown
from pywire.schemas.tensorflow import DataType, TensorProto
from pywire.tensorflow.errors import TensorError
from pywire.tensorflow.tensors.dtypes import Dtype, dtype_of, dtype_with_values
from pywire.tensorflow.tensors.elements import Complex
from pywire.tensorflow.tensors.shapes import element_count, sizes_of, to_shape
from pywire.wire import MAX_SIZE, read_varint

POINTER_SIZE = 8
"""The bytes that each element takes in a Python list, or in a numpy array of objects."""


class TensorReader:
    """Reads the elements of a TensorProto, after checking that its dtype, shape and content agree.

    Creating a reader, and reading the first few numbers, takes the same time for a tensor of any
    size.
    """

    def __init__(self, tensor: TensorProto) -> None:
        if not isinstance(tensor, TensorProto):
            raise TensorError(f"expected a TensorProto, found {shown(tensor)}")
        self.dtype = dtype_of(tensor.dtype)
        self.shape = sizes_of(tensor.tensor_shape)
        self.count = element_count(self.shape)
        self.content = tensor.tensor_content
        if not isinstance(self.content, (bytes, bytearray, memoryview)):
            raise TensorError(f"expected bytes, found {shown(self.content)}", "tensor_content")
        self._field = TensorProto.__schema__.by_attribute[self.dtype.field]
        self._listed = getattr(tensor, self.dtype.field)
        if self._field.repeated:
            self._listed = self._field.checked_list(self._listed)
        else:
            self._field.elements(self._listed)  # Raises unless it is bytes.
        # The list has two values for each complex number: the real and the imaginary part.
        self._parts = 2 if isinstance(self.dtype.element, Complex) else 1
        if self.count and self.content and self.dtype.element:
            self._require_content_size(self.count * self.dtype.element.size)

    def require_expandable(self, element_size: int, max_size: int) -> None:
        """Raise unless all the elements can be read, at `element_size` bytes each.

        They cannot if the dtype is opaque, if the tensor has more values than its shape allows, or
        if the result would take more than `max_size` bytes.
        """
        dtype_with_values(self.dtype.type)
        if not self.count:
            self._require_content_size(0)
        # A complex number takes two values of the list. One value left over at the end is ignored.
        listed = len(self._listed) // self._parts
        if not self.content and listed > self.count:
            expected = f"at most {self.count} values for the shape {list(self.shape)}"
            raise TensorError(f"expected {expected}, found {listed}", self.dtype.field)
        require_size(self.count * element_size, max_size)

    def stored_numbers(self, count: int) -> bytes:
        """Return up to `count` stored numbers, as `tensor_content` holds them."""
        assert self.dtype.element
        size = self.dtype.element.size
        if self.content:
            content = self.content[: count * size]
            others = bytes(content).strip(b"\0\1") if self.dtype.type == DataType.DT_BOOL else b""
            if others:
                raise TensorError(f"expected bools of 0 or 1, found {others[0]}", "tensor_content")
            return content
        available = len(self._listed) // self._parts
        listed = self._listed[: min(count, available) * self._parts]
        if not self._field.repeated:
            return bytes(self._field.check(listed))
        if self._field.type.array_code not in tuple("iIqQ"):
            return encode_packed_values(self._field, listed)
        return self._low_bytes(listed, size)

    def stored_objects(self, count: int) -> list[Any]:
        """Return up to `count` stored strings, or messages for a dtype such as variant.

        Unlike `values`, this does not repeat the last value if fewer than `count` are stored.
        """
        if not self.content:
            return [value for _, value in self._field.elements(self._listed[:count])]
        dtype_with_values(self.dtype.type)
        return self._split_content(count) if count else []

    def values(self, count: int) -> list[Any]:
        """Return the first `count` elements. An opaque element that is not stored is `None`."""
        if element := self.dtype.element:
            values = element.unpack(self.stored_numbers(count) or bytes(element.size))
        else:
            zero = b"" if self.dtype.type == DataType.DT_STRING else None
            values = self.stored_objects(count) or [zero]
        values += values[-1:] * (count - len(values))
        return values if count else []

    def _require_content_size(self, size: int) -> None:
        if len(self.content) != size:
            expected = f"{size} bytes for {self.dtype.name} of shape {list(self.shape)}"
            raise TensorError(f"expected {expected}, found {len(self.content)}", "tensor_content")

    def _low_bytes(self, integers: Sequence[int], size: int) -> bytes:
        """Pack the low `size` bytes of each integer, which is what a cast does in C++."""
        scalar = self._field.type
        try:
            wide = struct.pack(f"<{len(integers)}{scalar.array_code}", *integers)
        except struct.error:
            self._field.elements(integers)  # Raises, and names the element.
            raise
        step = scalar.bits // 8 // size
        if step == 1:
            return wide
        narrow = memoryview(wide).cast("B" if size == 1 else "H")
        return narrow[::step].tobytes()

    def _split_content(self, count: int) -> list[bytes]:
        """Return the first `count` strings in `tensor_content`.

        The content is the lengths of all the strings, as varints, followed by all the strings.
        """
        position, lengths = 0, []
        try:
            for _ in range(self.count):
                length, position = read_varint(self.content, position, len(self.content), 5)
                lengths.append(length)
        except DecodeError as error:
            expected = f"the lengths of {self.count} strings"
            found = f"{len(lengths)} before offset {error.offset}"
            raise TensorError(f"expected {expected}, found {found}", "tensor_content") from None
        self._require_content_size(position + sum(lengths))
        strings = []
        for length in lengths[:count]:
            strings.append(bytes(self.content[position : position + length]))
            position += length
        return strings


def tensor_values(tensor: TensorProto, *, max_size: int = MAX_SIZE) -> list[Any]:
    """Return every element in row-major order, as a bool, int, float, complex or bytes.

    `max_size` limits the bytes that the list takes: eight for each element.
    """
    reader = TensorReader(tensor)
    reader.require_expandable(POINTER_SIZE, max_size)
    return reader.values(reader.count)


def require_size(size: int, max_size: int) -> None:
    """Raise if an expanded tensor of `size` bytes is past the limit."""
    if size > max_size:
        raise TensorError(f"expected a tensor of at most {max_size} bytes (max_size), found {size}")


def as_strings(values: Iterable[object]) -> list[bytes]:
    """Convert values to the bytes that `string_val` holds. Text is encoded as UTF-8."""
    strings = []
    for value in values:
        if not isinstance(value, (str, bytes, bytearray)):
            raise TensorError(f"expected bytes or a str, found {shown(value)}")
        try:
            strings.append(STRING.to_raw(value) if isinstance(value, str) else bytes(value))
        except EncodeError as error:
            raise TensorError(error.reason) from None
    return strings


def make_tensor(dtype: Dtype, shape: Sequence[int], data: bytes | list[bytes]) -> TensorProto:
    """Make a tensor from `data`: the packed bytes of its numbers, or a list of its strings."""
    if isinstance(data, list):
        return TensorProto(dtype=dtype.type, tensor_shape=to_shape(shape), string_val=data)
    return TensorProto(dtype=dtype.type, tensor_shape=to_shape(shape), tensor_content=data)

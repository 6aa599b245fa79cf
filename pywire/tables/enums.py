"""Converts a column of enum numbers to names, and back.

An open enum may hold a number that has no name. Its string is then that number, such as "7".
"""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa

from pywire.dicts.scalars import scalar_converter
from pywire.errors import EncodeError
from pywire.model.enums import EnumSchema
from pywire.tables import arrays
from pywire.tables.arrays import Mask, Numbers

_NUMBER = re.compile(r"-?[1-9][0-9]{0,9}")


def to_names(enum: EnumSchema, numbers: Numbers, valid: Mask | None) -> pa.Array:
    """Return the name of each number. The result is null wherever `valid` is false."""
    distinct, indices = np.unique(numbers, return_inverse=True)
    names = [enum.names.get(number, str(number)) for number in distinct.tolist()]
    return arrays.take(arrays.to_strings(names), indices, valid)


def from_names(enum: EnumSchema, names: pa.Array) -> pa.Array:
    """Return the number of each name. An error has the index of the bad name as its `record`."""
    encoded = names.dictionary_encode()
    numbers = []
    for code, name in enumerate(encoded.dictionary.to_pylist()):
        try:
            numbers.append(number_of(enum, name))
        except EncodeError as error:
            has_name = (arrays.numbers_of(encoded.indices) == code) & arrays.validity(names)
            error.record = int(has_name.argmax())
            raise
    return arrays.to_arrow(pa.int32(), np.array(numbers, np.int32)).take(encoded.indices)


def number_of(enum: EnumSchema, name: str) -> int:
    """Return the number for a name, or for a string such as "7" if that number has no name."""
    if _NUMBER.fullmatch(name) and int(name) not in enum.names:
        return enum.check(int(name))
    return int(scalar_converter(enum, lenient=True)(name, 0))

"""A finite number never becomes infinite on its way into a `float` field."""

import math
import struct

import numpy as np
import pytest

from pywire import EncodeError, encode, from_dict, merge, to_dict, to_json, to_text
from tests.samples import Open

WRITERS = [encode, to_text, to_json, to_dict, lambda message: merge(Open(), message)]
FIRST_TOO_LARGE = 3.4028235677973366e38


@pytest.mark.parametrize("number", [1e300, -FIRST_TOO_LARGE, 10**39, np.float64(1e39)])
def test_every_writer_and_from_dict_refuse_a_number_that_is_too_large(number):
    for path, values in {
        "one_float": {"one_float": number},
        "pick_float": {"pick_float": number},
        "many_float[1]": {"many_float": [math.inf, number]},
        "many_float[500]": {"many_float": [0.5] * 500 + [number]},
    }.items():
        for write in [*WRITERS, lambda message: from_dict(Open, vars(message))]:
            with pytest.raises(EncodeError, match="fits a 32-bit float") as caught:
                write(Open(**values))
            assert caught.value.path == path


@pytest.mark.parametrize("write", [encode, to_text, to_json])
def test_the_limit_is_where_ieee_754_starts_to_round_to_infinity(write):
    with pytest.raises(OverflowError):
        struct.pack("<f", FIRST_TOO_LARGE)
    last = math.nextafter(FIRST_TOO_LARGE, 0)
    (largest,) = struct.unpack("<f", b"\xff\xff\x7f\x7f")
    message = from_dict(Open, {"many_float": [last, -math.inf]})
    assert write(message) == write(Open(many_float=[largest, -math.inf]))

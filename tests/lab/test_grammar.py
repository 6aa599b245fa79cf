"""The grammar and the codec share no code, so each is the other's oracle."""

import construct
import pytest
from hypothesis import given, strategies as st

from pywire import DecodeError
from pywire.fuzz import encodings, malformed, messages
from pywire.lab import Embedded, WireMessage
from pywire.wire import WireType, iter_fields
from tests.samples import Closed, M, Open

BYTES = st.one_of(
    st.binary(max_size=12),
    messages(Open).flatmap(encodings),
    messages(Closed).flatmap(encodings),
    malformed(Open).map(lambda bad: bad.data),
)


def flat(fields):
    for number, wire_type, value in fields:
        if wire_type is WireType.SGROUP:
            yield from [(number, "SGROUP", None), *flat(value), (number, "EGROUP", None)]
        else:
            yield number, wire_type.name, value


def plain(record):
    value = record.value.data if record.tag.wire_type == "LEN" else record.value
    return (
        record.tag.number,
        record.tag.wire_type,
        value % 2**64 if isinstance(value, int) else value,
    )


@given(BYTES)
def test_the_grammar_reads_what_the_codec_reads_and_loses_nothing(data):
    try:
        expected = list(flat(iter_fields(data)))
    except DecodeError:
        with pytest.raises(construct.ConstructError):
            WireMessage.parse(data)
    else:
        records = WireMessage.parse(data)
        assert [*map(plain, records)] == expected
        assert WireMessage.build(records) == data


def test_a_message_sits_inside_a_struct():
    packet = construct.Struct(
        "body" / construct.Prefixed(construct.Byte, Embedded(M)), "end" / construct.Byte
    )
    assert packet.build({"body": M(i=1), "end": 9}) == b"\2\x08\1\x09"
    assert packet.parse(b"\2\x08\1\x09").body == M(i=1)
    with pytest.raises(DecodeError, match="5 bytes declared"):
        packet.parse(b"\2\x52\5\x09")

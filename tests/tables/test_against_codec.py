"""Tables hold what `decode` reads, raise what it raises, and are written as `encode` writes."""

from random import Random

import pytest
from hypothesis import Phase, given, settings, strategies as st

from pywire import DecodeError, decode, drop_unknown, encode, tables
from pywire.errors import UnknownFieldsError
from pywire.fuzz import encodings, malformed, messages
from pywire.model.editing import walk
from pywire.schemas.tensorflow import NodeDef
from pywire.tables import lockstep
from tests.samples import EVERY_KIND
from tests.tables.rows import TIMES, row_of, rows_in

every_class = pytest.mark.parametrize(
    "cls", [*EVERY_KIND, NodeDef], ids=lambda c: c.__schema__.name
)
fewer = settings(max_examples=settings().max_examples // 4, phases=[Phase.generate])


def with_near_times(message):
    for inner, _ in walk(message):
        if inner.__schema__.name in TIMES:
            inner.seconds = int(inner.seconds / 100)
    return message


def batches(cls):
    return st.lists(messages(cls).map(with_near_times), min_size=1, max_size=4)


def read_both_ways(cls, records, **options):
    """A few records are walked, so have them read in steps as well."""
    rows = rows_in(cls, tables.decode(cls, records, **options))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lockstep, "FEWEST_IN_STEP", 1)
        assert rows_in(cls, tables.decode(cls, records, **options)) == rows
    return rows


def assert_same_refusal(cls, good, bad, **options):
    with pytest.raises(DecodeError) as expected:
        decode(cls, bad)
    for fewest in (1, lockstep.FEWEST_IN_STEP):
        with pytest.MonkeyPatch.context() as patch, pytest.raises(DecodeError) as found:
            patch.setattr(lockstep, "FEWEST_IN_STEP", fewest)
            tables.decode(cls, [good, bad, good], **options)
        assert str(found.value) == f"record 1, {expected.value}"


@every_class
@fewer
@given(st.data())
def test_messages_go_to_a_table_and_back_to_the_same_bytes(cls, data):
    records = [encode(message, deterministic=True) for message in data.draw(batches(cls))]
    assert read_both_ways(cls, records) == [row_of(decode(cls, record)) for record in records]
    table = tables.decode(cls, records)
    assert tables.encode(cls, table) == records
    assert tables.encode(cls, table.slice(1)) == records[1:]


@every_class
@fewer
@given(st.data())
def test_unusual_encodings_give_the_values_of_decode(cls, data):
    records = [data.draw(encodings(message)) for message in data.draw(batches(cls))]
    assert read_both_ways(cls, records) == [row_of(decode(cls, record)) for record in records]


@every_class
@fewer
@given(st.data())
def test_a_malformed_record_gives_the_error_of_decode(cls, data):
    good = encode(data.draw(batches(cls))[0])
    assert_same_refusal(cls, good, data.draw(malformed(cls)).data, drop_unknown=True)


@pytest.mark.parametrize("cls", [EVERY_KIND[0], *EVERY_KIND[2:]], ids=lambda c: c.__schema__.name)
@fewer
@given(st.data(), st.integers(0, 2**32).map(Random))
def test_a_record_with_a_changed_byte_is_read_or_refused_as_by_decode(cls, data, random):
    good = encode(data.draw(messages(cls)))
    changed = bytearray(good or b"\0")
    changed[random.randrange(len(changed))] ^= 1 << random.randrange(8)
    try:
        message = decode(cls, changed)
    except DecodeError:
        assert_same_refusal(cls, good, changed, drop_unknown=True)
        return
    if any(inner.unknown_fields for inner, _ in walk(message)):
        with pytest.raises(UnknownFieldsError, match=r"^record 1"):
            tables.decode(cls, [good, changed])
    drop_unknown(message)
    try:
        rows = read_both_ways(cls, [good, changed], drop_unknown=True)
    except ValueError as error:  # proto2 does not check its strings, but Arrow does.
        assert "holds only UTF-8" in str(error) and r"\udc" in ascii(row_of(message))
    else:
        assert rows[1] == row_of(message)

import pytest
from hypothesis import given, strategies as st

from pywire import encode
from pywire.fuzz import encodings, malformed, messages
from pywire.lab import explain
from pywire.lab.explanation import Explanation
from tests.samples import EVERY_KIND, M


def test_a_row_has_offset_bytes_tag_name_and_value():
    rows = [row.split() for row in explain(bytes.fromhex("089601 2a020801"), M).splitlines()[1:]]
    assert rows[0] == ["0", "08", "96", "01", "1:VARINT", "i", "=", "150"]
    assert rows[2] == ["5", "08", "01", "1:VARINT", "a", "=", "1"]


def test_with_no_schema_the_likeliest_reading_comes_first():
    assert '"hi" (or a message of 1 field)' in explain(bytes.fromhex("0a026869"))


def test_varints_are_taken_apart_on_request():
    assert "+ (1 << 7) = 150" in explain(b"\x08\x96\1", varints=True)


def test_long_payloads_are_shortened_unless_all_is_asked_for():
    data = encode(M(by=b"\xff" * 8000))
    assert len(explain(data).splitlines()) < 10 < 1000 < len(explain(data, full=True).splitlines())


def test_the_faulty_byte_is_marked_after_all_that_is_sound():
    *_, sound, faulty, marker = explain(bytes.fromhex("0801 52056162"), M).splitlines()
    assert "i = 1" in sound and "5 bytes declared, 2 remain" in marker
    assert faulty[marker.index("^^") :].startswith("05")


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data())
def test_it_finds_a_fault_exactly_where_there_is_one_and_stays_printable(cls, data):
    valid, bad = data.draw(messages(cls).flatmap(encodings)), data.draw(malformed(cls)).data
    for given_bytes in (valid, bad):
        explanation = Explanation(given_bytes, cls, varints=True)
        assert all(line.isprintable() for line in explanation)
        assert (explanation.fault is None) == (given_bytes is valid)

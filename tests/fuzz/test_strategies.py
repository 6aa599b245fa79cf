import os
import subprocess
import sys

import pytest
from google.protobuf.message import DecodeError as UpbError
from hypothesis import Phase, find, given, settings, strategies as st

from pywire import DecodeError, PywireError, decode, encode
from pywire.fuzz import encodings, malformed, messages
from pywire.fuzz.generating.routes import routes
from pywire.model.editing import walk
from pywire.model.storage import held_fields
from pywire.schemas.tensorflow import NodeDef
from tests.oracle import upb
from tests.samples import EVERY_KIND, ROOT, M, Sub


def test_messages_reach_every_field():
    missing = {route[-1] for route in routes(NodeDef)}

    def completes(message):
        for each, _ in walk(message):
            missing.difference_update(field for field, _ in held_fields(each))
        return not missing

    find(
        messages(NodeDef), completes, settings=settings(max_examples=3000, phases=[Phase.generate])
    )
    assert not missing


@pytest.mark.parametrize(
    ("is_long", "examples"),
    [
        (lambda node: len(node.input) >= 4, 100),
        (lambda node: len(node.attr) >= 4, 100),
        (lambda node: node.experimental_type and len(node.experimental_type.args) >= 4, 1000),
        (lambda node: len(node.input) > 1024, 10_000),
        (lambda node: len(node.attr) > 128, 1000),
    ],
)
def test_messages_have_long_lists_and_maps(is_long, examples):
    quick = settings(max_examples=examples, phases=[Phase.generate])
    assert is_long(find(messages(NodeDef), is_long, settings=quick))


@given(messages(M, fields={"i": st.integers(5, 9), "r": st.just([3]), "sub": st.none()}))
def test_fields_come_from_their_own_strategies(message):
    assert 5 <= message.i <= 9 and message.r == [3] and message.sub is None


@given(messages(M, fields={"oi": st.just(7)}))
def test_a_field_with_its_own_strategy_wins_its_oneof(message):
    again = decode(M, encode(message))
    assert (again.oi, again.om, message.om) == (7, None, None)


def test_strategies_for_two_members_of_a_oneof_may_not_both_give_a_value():
    both = messages(M, fields={"oi": st.just(7), "om": st.just(Sub())})
    with pytest.raises(PywireError, match="the strategies for oi and om both gave a value"):
        find(both, lambda message: True)
    assert find(messages(M, fields={"oi": st.just(7), "om": st.none()}), lambda m: True).oi == 7


def test_fields_must_name_fields_and_hold_strategies():
    with pytest.raises(PywireError, match="M has no field 'nope'"):
        messages(M, fields={"nope": st.none()})
    with pytest.raises(PywireError, match="expected a strategy for i, found 5"):
        messages(M, fields={"i": 5})


def test_messages_shrink_to_what_matters():
    found = find(
        messages(M),
        lambda m: m.sub is not None and m.sub.b < 0,
        settings=settings(max_examples=2000, phases=[Phase.generate, Phase.shrink]),
    )
    # Now and then Hypothesis leaves one empty field beside it.
    assert found.sub.b == -1 and len(encode(found)) <= len(encode(M(sub=Sub(b=-1)))) + 2


@pytest.mark.parametrize(
    "variation", ["2a0208012a021002", "20012002", "0881", "0800", "2202010208"], ids=str
)
def test_encodings_take_each_liberty(variation):
    message = M(i=1, r=[1, 2], sub=Sub(a=1, b=2))
    data = find(
        encodings(message),
        lambda data: variation in data.hex(),
        settings=settings(max_examples=3000),
    )
    assert decode(M, data) == message


@given(data=st.data())
def test_encodings_keep_unknown_fields_that_have_known_numbers(data):
    message = decode(M, bytes.fromhex("0d01000000 a301 0807 a401 42070a016110021801 0801"))
    assert encode(decode(M, data.draw(encodings(message)))) == encode(message)


@pytest.mark.parametrize("cls", EVERY_KIND)
@given(data=st.data())
def test_malformed_bytes_are_refused_by_both(cls, data):
    bad = data.draw(malformed(cls))
    assert bad.reason
    with pytest.raises(DecodeError):
        decode(cls, bad.data)
    with pytest.raises(UpbError):
        upb(cls).FromString(bad.data)


NEW_USERS_TESTS = """
from hypothesis import Phase, given, settings, strategies as st

from pywire.fuzz import encodings, malformed, messages
from pywire.schemas.tensorflow import NodeDef, SavedModel

@given(st.data())
def test_passes(data):
    data.draw(encodings(data.draw(messages(NodeDef))))

@given(malformed(SavedModel))
def test_passes_for_a_large_schema(bad):
    pass

unexplained = settings(phases=[Phase.generate, Phase.shrink])

@unexplained
@given(messages(NodeDef))
def test_fails_on_a_message(node):
    assert not node.device

@unexplained
@given(encodings(NodeDef(op="A")), malformed(NodeDef))
def test_fails_on_bytes(data, bad):
    assert False

test_passes()
test_passes_for_a_large_schema()
for test in (test_fails_on_a_message, test_fails_on_bytes):
    try:
        test()
    except AssertionError as error:
        print(*error.__notes__)
"""


def test_a_cold_start_passes_the_health_checks_and_failures_print_as_values(tmp_path):
    """A new process in an empty folder has Hypothesis's own settings, and none of its caches."""
    (tmp_path / "new.py").write_text(NEW_USERS_TESTS)
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT)}  # CI turns checks off.
    result = subprocess.run(
        [sys.executable, "new.py"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert "node=NodeDef(device='a')" in result.stdout
    assert "data=b'\\x12\\x01A'" in result.stdout and "bad=Malformed(data=b'" in result.stdout

"""Faults are planted in an implementation that runs in this process, to keep the tests quick."""

import json
import math
import time
from itertools import count

import pytest

from pywire import (
    DecodeError,
    PywireError,
    decode,
    drop_unknown,
    encode,
    from_json,
    from_text,
    fuzz,
    to_json,
    to_text,
)
from pywire.fuzz.formats.input_formats import FORMATS
from pywire.fuzz.targets.replies import Reply
from pywire.fuzz.trial import Trial
from pywire.model.editing import walk
from pywire.model.scalars import Integer
from pywire.model.storage import held_fields
from pywire.schemas.tensorflow import AttrValue, NodeDef
from pywire.wire import encode_field, iter_fields
from tests.samples import EVERY_KIND, M, Open, Sub

CODECS = {"binary": (decode, encode), "json": (from_json, to_json), "text": (from_text, to_text)}


def with_faults(cls, *faults, format="binary"):
    """pywire's own codec, with functions that spoil each message on its way through."""
    read, write = CODECS[format]

    def round_trip(data):
        message = read(cls, data)
        for each, _ in walk(message):
            for fault in faults:
                fault(each)
        return write(message)

    return round_trip


def rounds_through_a_double(message):
    if isinstance(message, M) and message.oi:
        message.oi = min(int(float(message.oi)), 2**63 - 1024)


def zeroes_nan(message):
    if isinstance(message, M) and math.isnan(message.d):
        message.d = 0.0


def loses_a_sign(message):
    if isinstance(message, (M, AttrValue)) and message.i and message.i < 0:
        message.i = min(-message.i, 2**31 - 1)


def refuses_emoji(message):
    if isinstance(message, M) and any(char > "\uffff" for char in message.s):
        raise ValueError("not in the basic plane")


def sorts_a_list(message):
    if isinstance(message, M):
        message.r.sort()


def adds_a_default(message):
    if isinstance(message, M) and message.p is None:
        message.p = 0


def fills_in_a_sub_message(message):
    if isinstance(message, Sub) and not message.a:
        message.a = 7


@pytest.mark.parametrize("format", CODECS)
@pytest.mark.parametrize("cls", EVERY_KIND)
def test_nothing_is_found_in_pywire(cls, format):
    assert fuzz.check(cls, with_faults(cls, format=format), format=format, examples=200) == []


@pytest.mark.parametrize("seed", range(3))
def test_three_planted_faults_are_three_findings_with_the_worst_first(seed):
    target = with_faults(M, drop_unknown, zeroes_nan, rounds_through_a_double)
    *changes, lost = fuzz.check(M, target, seed=seed)
    assert {finding.fields: decode(M, finding.data) for finding in changes} == {
        ("M.oi",): M(oi=2**53 + 1),
        ("M.d",): M(d=math.nan),
    }
    assert [finding.kind for finding in changes] == ["changed content"] * 2
    assert lost.kind == "lost unknown fields" and lost.count > 20
    assert any("9007199254740993 -> 9007199254740992" in finding.detail for finding in changes)


@pytest.mark.parametrize("format", CODECS)
def test_faults_are_told_apart_in_every_format(format):
    faults = refuses_emoji, loses_a_sign, sorts_a_list, zeroes_nan
    target = with_faults(M, *faults, format=format)
    found = fuzz.check(M, target, format=format)
    assert sorted((finding.kind, *finding.fields, finding.reason) for finding in found) == [
        ("changed content", "M.d", "holds NaN"),
        ("changed content", "M.i", "holds a negative number"),
        ("changed content", "M.r", "is not in ascending order"),
        ("refused valid input", "M.s", "holds a character past U+FFFF"),
    ]
    assert "ValueError: not in the basic plane" in found[-1].detail
    with pytest.raises(ValueError, match="basic plane"):
        target(found[-1].data)


@pytest.mark.parametrize(
    ("fault", "field"), [(adds_a_default, "M.p"), (fills_in_a_sub_message, "Sub.a")]
)
def test_a_fault_in_every_message_hides_no_other(fault, field):
    def drops_b(message):
        if isinstance(message, Sub):
            message.b = 0

    found = fuzz.check(M, with_faults(M, fault, drops_b, zeroes_nan), examples=400)
    assert sorted(finding.fields for finding in found) == sorted([(field,), ("Sub.b",), ("M.d",)])


def test_a_lost_sub_message_is_blamed_on_its_own_field():
    def drops_me(message):
        if isinstance(message, M):
            message.me = None

    (finding,) = fuzz.check(M, with_faults(M, drops_me), examples=100)
    assert finding.detail.startswith("M.me holds a message")


def test_two_faults_in_one_field_are_two_findings():
    def loses_minus_zero(message):
        if isinstance(message, M):
            message.d += 0.0

    found = fuzz.check(M, with_faults(M, zeroes_nan, loses_minus_zero), examples=200)
    assert sorted(finding.reason for finding in found) == ["holds -0.0", "holds NaN"]


def test_a_fault_of_a_whole_type_is_one_finding_that_lists_the_fields():
    def rounds_every_integer(message):
        for field, value in held_fields(message):
            if isinstance(field.scalar, Integer) and isinstance(value, int) and abs(value) > 2**53:
                setattr(message, field.attribute, value // 4096 * 4096)

    (finding,) = fuzz.check(Open, with_faults(Open, rounds_every_integer), examples=300)
    assert {"open.All.one_int64", "open.All.one_fixed64", "open.All.pick_int"} < {*finding.fields}


def accepts_truncation(cls, data):
    try:
        return decode(cls, data)
    except DecodeError as error:
        if "declared" not in error.reason or "." in error.path:
            raise
        return cls()


def replaces_sub_messages(cls, data):
    message = decode(cls, data)
    for raw in iter_fields(data):
        field = cls.__schema__.by_number.get(raw.number)
        if field and field.message and field.presence and getattr(message, field.attribute):
            last = getattr(decode(cls, encode_field(*raw)), field.attribute)
            setattr(message, field.attribute, last or getattr(message, field.attribute))
    return message


def loses_signs(cls, data):
    return decode(cls, with_faults(cls, loses_a_sign)(data))


@pytest.mark.parametrize("cls", [M, NodeDef])
@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        (accepts_truncation, "accepted invalid input", "a payload is cut short"),
        (replaces_sub_messages, "changed content", "comes in two pieces"),
        (loses_signs, "changed content", "-1 -> 1"),
    ],
)
def test_a_short_run_finds_and_shrinks_a_planted_fault(cls, fault, kind, words):
    (finding,) = fuzz.check(cls, lambda data: encode(fault(cls, data)), examples=200)
    assert finding.kind == kind and words in finding.detail and len(finding.data) < 20


def test_each_kind_of_bad_input_that_is_accepted_has_its_reason():
    found = fuzz.check(M, lambda text: json.dumps(json.loads(text)), format="json", examples=300)
    inputs = {finding.reason: finding.data for finding in found}
    assert inputs["an integer is out of range"] == '{"i": "2147483648"}'
    assert inputs["NaN or Infinity is not in quotes"] == '{"f": NaN}'
    assert "an object ends in a comma" not in inputs


def test_a_limit_on_length_is_one_finding():
    def refuses_long_input(data):
        if len(data) > 100:
            raise BufferError
        return encode(decode(M, data))

    (finding,) = fuzz.check(M, refuses_long_input, examples=100)
    assert (finding.reason, len(finding.data)) == ("the input is over 100 bytes", 101)


@pytest.mark.parametrize("format", ["binary", "json"])
def test_output_that_is_cut_at_one_length_is_one_finding(format):
    sound = with_faults(M, format=format)
    found = fuzz.check(M, lambda data: sound(data)[:100], format=format, examples=100)
    (finding,) = [each for each in found if "its output is not a valid message" in each.detail]
    assert finding.reason == "the output is cut at 100 bytes"


def test_a_fault_that_needs_deep_nesting_is_found():
    def refuses_four_levels(message):
        if isinstance(message, M) and message.me and message.me.me and message.me.me.me:
            raise RecursionError

    (finding,) = fuzz.check(M, with_faults(M, refuses_four_levels), examples=400)
    assert decode(M, finding.data) == M(me=M(me=M(me=M())))
    assert finding.reason == "messages are nested over 2 levels deep"


def test_a_failure_that_does_not_repeat_is_one_finding():
    calls = count(1)

    def tires(data):
        assert next(calls) % 50
        return encode(decode(M, data))

    (finding,) = fuzz.check(M, tires, examples=400)
    assert finding.reason == "the same input fails only some of the time" and finding.count > 1


def trial_of(target):
    return Trial(M, FORMATS["binary"], lambda data, timeout: target(data))


def sound_reply(data):
    try:
        return Reply("answered", encode(decode(M, data)))
    except DecodeError:
        return Reply("refused")


def test_skipped_inputs_are_counted_and_are_no_findings():
    skipped = []

    def skips_long_inputs(data):
        skipped.append(len(data) > 20)
        return Reply("skipped") if skipped[-1] else sound_reply(data)

    trial = trial_of(skips_long_inputs)
    trial.run(100, 0)
    assert (trial.findings(), trial.tried) == ([], 100) and trial.skipped == sum(skipped) > 0


def test_a_deadline_ends_both_the_inputs_and_the_shrinking(monkeypatch):
    inputs = []

    def crashes_from_the_third_input(data):
        inputs.append(data)
        return Reply("crashed") if inputs[2:] else sound_reply(data)

    monkeypatch.setattr(time, "monotonic", lambda: len(inputs))
    trial = trial_of(crashes_from_the_third_input)
    trial.run(None, 0, deadline=5)
    assert (len(inputs), trial.tried) == (5, 3)
    assert [each.reason for each in trial.findings()] == ["time ran out before the cause was found"]


def test_a_failure_of_the_empty_message_hides_no_other():
    def crashes(data):
        reply = sound_reply(data)
        is_fatal = not data or (reply.output and decode(M, data).i == 127)
        return Reply("crashed") if is_fatal else reply

    trial = trial_of(crashes)
    trial.run(100, 0)
    assert sorted(each.reason for each in trial.findings()) == ["holds 127", "the message is empty"]


def test_a_hang_at_one_value_names_that_value():
    def hangs(data):
        reply = sound_reply(data)
        return Reply("hung") if reply.output and decode(M, data).i == -(2**31) else reply

    trial = trial_of(hangs)
    trial.run(200, 0)
    assert [(each.kind, each.reason) for each in trial.findings()] == [
        ("hang", "holds -2147483648")
    ]
    assert trial.tried == 200


def test_a_broken_function_is_an_error_and_no_finding():
    with pytest.raises(PywireError, match=r"the harness is broken.* NameError: name 'oops'"):
        fuzz.check(M, lambda data: oops)  # noqa: F821
    with pytest.raises(PywireError, match="expected the function to return bytes, found None"):
        fuzz.check(M, lambda data: None)
    with pytest.raises(PywireError, match="expected the format binary, json or text"):
        fuzz.check(M, bytes, format="yaml")

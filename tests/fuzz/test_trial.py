"""Faults are planted in an implementation that runs in this process, to keep the tests quick."""

import pytest
from google.protobuf.message import DecodeError as UpbError

from pywire import DecodeError, decode, drop_unknown, encode
from pywire.fuzz.cases import cases
from pywire.fuzz.command import Command, Result
from pywire.fuzz.trial import findings
from pywire.model.editing import walk
from pywire.schemas.tensorflow import AttrValue, NodeDef
from pywire.wire import encode_field, iter_fields
from tests.oracle import upb
from tests.samples import EVERY_KIND, M


def trial(cls, implementation):
    class InProcess(Command):
        def run(self, data, timeout=None):
            try:
                return Result(0, implementation(data), "")
            except (DecodeError, UpbError):
                return Result(1, b"", "")

    return list(findings(cls, InProcess("", 1), cases(cls, 200, seed=0)))


@pytest.mark.parametrize("cls", EVERY_KIND)
def test_nothing_is_found_in_upb(cls):
    assert trial(cls, lambda data: upb(cls).FromString(data).SerializeToString()) == []


def drops_unknown_fields(cls, data):
    message = decode(cls, data)
    drop_unknown(message)
    return message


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


def loses_one_sign(cls, data):
    message = decode(cls, data)
    for each, _ in walk(message):
        if isinstance(each, (M, AttrValue)) and each.i:
            each.i = min(abs(each.i), 2**31 - 1) if each.i < 0 else each.i
    return message


@pytest.mark.parametrize("cls", [M, NodeDef])
@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (drops_unknown_fields, "lost unknown fields"),
        (accepts_truncation, "accepted invalid input"),
        (replaces_sub_messages, "changed content"),
        (loses_one_sign, "changed content"),
    ],
)
def test_a_planted_fault_is_found_and_shrunk(cls, fault, kind):
    (finding,) = trial(cls, lambda data: encode(fault(cls, data)))
    assert finding.kind == kind and len(finding.data) < 32


def test_one_seed_gives_one_set_of_inputs():
    assert cases(M, 50, seed=1) == cases(M, 50, seed=1) != cases(M, 50, seed=2)

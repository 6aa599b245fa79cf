"""Faults are planted around Google's package. Each must be found once, with its true cause."""

import math
import struct
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import pytest
from google.protobuf import json_format, message_factory, text_format
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from pywire import PywireError, fuzz, load_proto
from pywire.wire import encode_field, iter_fields
from tests.oracle import descriptor_set, pool_of

SOURCE = """
syntax = "proto3";
message Item { int32 n = 1; string label = 2; }
message Order {
  int32 i = 1;  int64 big = 2;  double d = 3;  string s = 4;  bytes raw = 5;  Item item = 6;
  repeated int32 r = 7;  repeated Item items = 8;  map<string, int32> m = 9;  Order next = 10;
}
"""
CHANGED, REFUSED, ACCEPTED = "changed content", "refused valid input", "accepted invalid input"


@cache
def classes():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "order.proto")
        path.write_text(SOURCE)
        pool = pool_of(descriptor_set(f"-I{folder}", path.name))
        ours = load_proto(path)["Order"]
    return ours, message_factory.GetMessageClass(pool.FindMessageTypeByName("Order"))


def read(data, format="binary"):
    cls = classes()[1]
    if format == "binary":
        return cls.FromString(data)
    return (json_format if format == "json" else text_format).Parse(data, cls())


def write(message, format="binary"):
    if format == "json":
        return json_format.MessageToJson(message, indent=None)
    if format == "text":
        return text_format.MessageToString(message, as_one_line=True)
    return message.SerializeToString()


def chain(order):
    yield order
    while order.HasField("next"):
        order = order.next
        yield order


def spoils(spoil):
    """A target in which a function spoils each `Order`."""

    def target(data, format):
        message = read(data, format)
        for order in list(chain(message)):
            spoil(order)
        return write(message, format)

    return target


def changes(name, change):
    return spoils(lambda order: setattr(order, name, change(getattr(order, name))))


def refuse_if(condition):
    if condition:
        raise ValueError("planted")


def refuses(test):
    return spoils(lambda order: refuse_if(test(order)))


def refuses_input(test):
    return lambda data, format: refuse_if(test(data)) or write(read(data, format), format)


def through_double(number):
    return min(int(float(number)), 2**63 - 1024)


def through_float(number):
    if math.isfinite(number) and abs(number) > 3e38:
        return math.copysign(math.inf, number)
    return struct.unpack("f", struct.pack("f", number))[0]


def cut_bytes(string):
    return string.encode()[:255].decode(errors="ignore")


def cuts_every_string(order):
    order.s, order.raw = cut_bytes(order.s), order.raw[:255]
    for item in [*order.items, *[order.item] * order.HasField("item")]:
        item.label = cut_bytes(item.label)


def sorts(order):
    order.r.sort()


def drops_duplicates(order):
    order.r[:] = list(dict.fromkeys(order.r))


def keeps_sixteen(order):
    del order.r[16:]


def keeps_bad_sub_messages(data, format):
    try:
        return write(read(data))
    except DecodeError:
        try:
            fields = list(iter_fields(data))
        except PywireError:
            raise DecodeError from None
        read(b"".join(encode_field(*f) for f in fields if f[:2] not in [(6, 2), (8, 2), (10, 2)]))
        return data


def replaces_sub_messages(data, format):
    message = read(data)
    for field in iter_fields(data):
        if field[:2] == (6, 2):
            last = read(encode_field(*field)).item
            message.item.n, message.item.label = last.n, last.label
    return write(message)


def first_value_wins(data, format):
    message = read(data)
    for field in [field for field in iter_fields(data) if field[:2] == (1, 0)][:1]:
        message.i = read(encode_field(*field)).i
    return write(message)


class Fault(NamedTuple):
    target: object
    kind: str
    cause: str
    format: str = "binary"


SCATTERED = "Order.s holds certain characters, such as"
FAULTS = [
    Fault(changes("s", cut_bytes), CHANGED, "Order.s holds a string of over 255 bytes"),
    Fault(
        changes("s", lambda s: s[:1000]), CHANGED, "Order.s holds a string of over 1,000 characters"
    ),
    Fault(
        changes("raw", lambda b: b[:16383]),
        CHANGED,
        "Order.raw holds a string of over 16,383 bytes",
    ),
    Fault(
        refuses(lambda o: len(o.raw) > 65535),
        REFUSED,
        "Order.raw holds a string of over 65,535 bytes",
    ),
    Fault(
        refuses(lambda o: len(o.raw) == 16384),
        REFUSED,
        "Order.raw holds a string of exactly 16,384 bytes",
    ),
    Fault(spoils(cuts_every_string), CHANGED, "Order.s holds a string of over 255 bytes"),
    Fault(
        spoils(lambda o: o.items.__delitem__(slice(16, 17))),
        CHANGED,
        "Order.items has over 16 elements",
    ),
    Fault(
        spoils(lambda o: o.r.__delitem__(slice(128, None))),
        CHANGED,
        "Order.r has over 128 elements",
    ),
    Fault(refuses(lambda o: len(o.r) > 5), REFUSED, "Order.r has over 5 elements"),
    Fault(refuses(lambda o: len(o.m) > 1000), REFUSED, "Order.m has over 1,000 entries"),
    Fault(
        refuses(lambda o: any(len(k.encode()) > 300 for k in o.m)),
        REFUSED,
        "Order.m has a key with a string of over 300 bytes",
    ),
    Fault(refuses_input(lambda data: len(data) > 4096), REFUSED, "the input is over 4,096 bytes"),
    Fault(lambda data, _: write(read(data))[:8192], CHANGED, "the output is cut at 8,192 bytes"),
    Fault(
        refuses_input(lambda data: len([*chain(read(data))]) > 100),
        REFUSED,
        "messages are nested over 99 levels deep",
    ),
    Fault(changes("i", lambda n: 0 if n == 128 else n), CHANGED, "Order.i holds 128"),
    Fault(refuses(lambda o: o.i == -(2**31)), REFUSED, "Order.i holds -2147483648"),
    Fault(changes("i", lambda n: max(n, 0)), CHANGED, "Order.i holds a negative number"),
    Fault(changes("i", lambda n: min(n, 50_000)), CHANGED, "Order.i holds a number over 50000"),
    Fault(changes("i", lambda n: n & ~4), CHANGED, "Order.i holds certain numbers"),
    Fault(
        changes("big", through_double),
        CHANGED,
        "Order.big holds a number that a double cannot hold",
    ),
    Fault(
        changes("big", lambda n: (n + 2**31) % 2**32 - 2**31),
        CHANGED,
        "Order.big holds a number outside -2147483648 to 2147483647",
    ),
    Fault(
        changes("big", lambda n: min(int(float(n)), 2**63 - 1)),
        CHANGED,
        "Order.big holds a number that a double cannot hold",
        "text",
    ),
    Fault(
        changes("big", lambda n: n - n % 1000 if n > -(2**62) else n),
        CHANGED,
        "Order.big holds a number that is not a multiple of 1,000",
    ),
    Fault(changes("big", lambda n: 0), CHANGED, "Order.big is set"),
    Fault(spoils(sorts), CHANGED, "Order.r is not in ascending order"),
    Fault(spoils(drops_duplicates), CHANGED, "Order.r has equal values"),
    Fault(spoils(lambda o: o.r.reverse()), CHANGED, "Order.r has different values"),
    Fault(spoils(lambda o: o.r.__delitem__(slice(1, None))), CHANGED, "Order.r has several values"),
    Fault(changes("s", str.strip), CHANGED, f"{SCATTERED} U+0009 and U+3000"),
    Fault(changes("s", str.lower), CHANGED, f"{SCATTERED} U+0041 and U+2126"),
    Fault(changes("s", str.upper), CHANGED, f"{SCATTERED} U+0061 and U+FB01"),
    Fault(changes("s", partial(normalize, "NFC")), CHANGED, f"{SCATTERED} U+037E and U+F900"),
    Fault(
        changes("raw", bytes.strip), CHANGED, "Order.raw holds certain bytes, such as 0x09 and 0x20"
    ),
    Fault(
        changes("s", lambda s: s.replace("\r\n", "\n")),
        CHANGED,
        r"Order.s holds a certain string, such as 'a\r\nb'",
    ),
    Fault(changes("d", through_float), CHANGED, "Order.d holds a number that a float cannot hold"),
    Fault(changes("d", lambda x: x + 0.0), CHANGED, "Order.d holds -0.0"),
    Fault(changes("d", lambda x: float(f"{x:.6g}")), CHANGED, "Order.d holds certain numbers"),
    Fault(changes("s", lambda s: s.partition("\0")[0]), CHANGED, "Order.s holds a NUL character"),
    Fault(
        changes("s", lambda s: s.removeprefix("\ufeff")),
        CHANGED,
        "Order.s holds the character U+FEFF",
    ),
    Fault(
        refuses(lambda o: any(f.wire_type == 3 for f in UnknownFieldSet(o))),
        REFUSED,
        "a message has an unknown group",
    ),
    Fault(
        spoils(lambda o: o.DiscardUnknownFields()),
        "lost unknown fields",
        "a message has unknown fields",
    ),
    Fault(keeps_bad_sub_messages, ACCEPTED, "a sub-message is malformed"),
    Fault(
        replaces_sub_messages, CHANGED, "a sub-message comes in two pieces, which must be merged"
    ),
    Fault(first_value_wins, CHANGED, "a scalar comes twice, and the last must win"),
    Fault(changes("s", cut_bytes), CHANGED, "Order.s holds a string of over 255 bytes", "json"),
    Fault(refuses(lambda o: math.isinf(o.d)), REFUSED, "Order.d holds an infinity", "json"),
    Fault(
        refuses_input(lambda text: "\t" in text),
        REFUSED,
        "there are tabs and line breaks between tokens",
        "json",
    ),
    Fault(refuses(lambda o: len(o.r) > 256), REFUSED, "Order.r has over 256 elements", "text"),
    Fault(
        refuses(lambda o: max(o.s, default="") > "\uffff"),
        REFUSED,
        "Order.s holds a character past U+FFFF",
        "text",
    ),
    Fault(
        refuses_input(lambda text: '# a "comment"' in text),
        REFUSED,
        "there is a comment between tokens",
        "text",
    ),
]
LATER_SEEDS = [pytest.param(seed, marks=pytest.mark.heavy) for seed in (1, 2)]
pytestmark = pytest.mark.filterwarnings("ignore:Bool value", "ignore:.*invalid escape sequence")


@cache
def findings(target, format, seed):
    """What a run as short as the command's finds."""
    return fuzz.check(
        classes()[0], lambda data: target(data, format), format=format, examples=200, seed=seed
    )


def sound(data, format):
    return write(read(data, format), format)


def planted(fault, seed):
    """The findings, without those that Google's parsers of JSON and text have by themselves."""
    theirs = {finding.id for finding in findings(sound, fault.format, seed)}
    return [each for each in findings(fault.target, fault.format, seed) if each.id not in theirs]


@pytest.mark.parametrize("seed", [0, *LATER_SEEDS])
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.format}: {fault.cause}")
def test_a_planted_fault_is_found_once_with_its_cause_and_id(fault, seed):
    found = planted(fault, seed)
    causes = [(each.kind, each.detail.split(": ")[0].split(", at ")[0]) for each in found]
    assert causes == [(fault.kind, fault.cause)]
    assert found[0].id == planted(fault, 0)[0].id


def test_a_target_that_reads_only_the_start_of_its_input_has_one_fault():
    (finding,) = findings(lambda data, format: sound(data[:1024], format), "binary", 0)
    assert finding.reason == "the input is over 1,024 bytes"


def test_nothing_is_found_without_a_planted_fault():
    assert findings(sound, "binary", 0) == []


def test_different_causes_have_different_ids_that_can_name_files():
    ids = [planted(fault, 0)[0].id for fault in FAULTS if fault.format == "binary"]
    assert len(set(ids)) == len(ids)
    assert all(len(each) < 24 and each.replace("-", "").isalnum() for each in ids)


@pytest.mark.parametrize("seed", [0, *LATER_SEEDS])
@pytest.mark.parametrize(
    ("target", "reasons"),
    [
        (
            changes("big", lambda n: 0 if n == 128 else through_double(n)),
            ["holds 128", "holds a number that a double cannot hold"],
        ),
        (
            changes("s", lambda s: cut_bytes(s).replace("\0", "")),
            ["holds a NUL character", "holds a string of over 255 bytes"],
        ),
        (
            lambda data, format: (
                refuse_if(len(data) > 4096) or changes("s", cut_bytes)(data, format)
            ),
            ["holds a string of over 255 bytes", "the input is over 4,096 bytes"],
        ),
        (
            spoils(lambda o: (sorts(o), keeps_sixteen(o))),
            ["has over 16 elements", "is not in ascending order"],
        ),
        (
            spoils(lambda o: (sorts(o), drops_duplicates(o), keeps_sixteen(o))),
            ["has equal values", "has over 16 elements", "is not in ascending order"],
        ),
        (
            changes("s", lambda s: "".join(c for c in s if "\0" < c <= "\uffff")),
            ["holds a NUL character", "holds a character past U+FFFF"],
        ),
        (
            changes("s", lambda s: cut_bytes(s).replace("\0", "").strip()),
            [
                "holds a NUL character",
                "holds a string of over 255 bytes",
                "holds certain characters, such as U+0009 and U+3000",
            ],
        ),
    ],
)
def test_one_fault_does_not_hide_another(target, reasons, seed):
    assert sorted(each.reason for each in findings(target, "binary", seed)) == reasons

"""Files of random schemas, read with no options or with wrong ones, lose nothing in silence."""

import dataclasses
import sys
import types
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from hypothesis import settings

import pywire
from pywire import Message, decode, encode, fields, read_stream, write_stream
from pywire.files.kinds import FRAMINGS
from pywire.files.type_names import file_types
from pywire.wire import encode_varint

SEEDS = range(2)
CASES = settings().max_examples
VALUES = {
    pywire.STRING: lambda dice: "".join(dice.choices("abcxyz/_ 01", k=dice.choice([1, 3, 9, 40]))),
    pywire.BYTES: lambda dice: dice.randbytes(dice.choice([1, 2, 8, 130])),
    pywire.INT32: lambda dice: dice.choice([1, 2, 300, -7]),
    pywire.UINT64: lambda dice: dice.getrandbits(dice.choice([3, 20, 40, 64])) or 1,
    pywire.DOUBLE: lambda dice: dice.random(),
    pywire.FIXED32: lambda dice: dice.getrandbits(32),
}


def random_class(dice, depth=2):
    members = []
    for number in dice.sample(range(1, dice.choice([4, 7])), dice.randint(1, 3)):
        is_message = depth and dice.random() < 0.35
        kind = (
            random_class(dice, depth - 1) if is_message else dice.choice([*VALUES, pywire.STRING])
        )
        declare = dice.choice([pywire.optional, pywire.repeated])
        members.append((f"f{number}", object, declare(number, kind)))
    return dataclasses.make_dataclass("Made", members, bases=(Message,), kw_only=True)


def random_message(dice, cls, zeros):
    def value(field):
        if field.message:
            return random_message(dice, field.message, zeros)
        return field.scalar.zero if zeros and dice.random() < 0.2 else VALUES[field.type](dice)

    return cls(
        **{
            f.attribute: [value(f) for _ in range(dice.randint(1, 3))] if f.repeated else value(f)
            for f in fields(cls)
            if dice.random() < 0.9
        }
    )


def encoded_values(message):
    """The bytes of each value, which stay the same under any type that keeps it."""
    for field in fields(type(message)):
        held = getattr(message, field.attribute)
        for value in held if field.repeated else [held] if held is not None else []:
            if field.message:
                yield from encoded_values(value)
            elif isinstance(value, (str, bytes)):
                yield value.encode() if isinstance(value, str) else value
            elif field.type in (pywire.INT32, pywire.UINT64):
                yield encode_varint(value)
            else:
                yield field.scalar.to_raw(value).to_bytes(8, "little").rstrip(b"\0")


def save(messages, name, framing):
    if framing:
        write_stream(messages, name, framing)
    else:
        Path(name).write_bytes(encode(messages[0]))


def random_file(dice, zeros):
    cls, framing = random_class(dice), dice.choice([None, None, None, *FRAMINGS])
    messages = [
        random_message(dice, cls, zeros) for _ in range(dice.randint(1, 3) if framing else 1)
    ]
    save(messages, "in.pb", framing)
    return cls, framing, messages


@pytest.fixture
def wrong_type(monkeypatch):
    """Gives the option for a bundled type, or for another random one."""
    monkeypatch.setitem(sys.modules, "made", module := types.ModuleType("made"))
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def option(dice):
        module.Wrong = dice.choice([dice.choice(file_types()), random_class(dice)])
        return "--type", "made:Wrong"

    return option


def framing_option(framing):
    return ("--framing", framing) if framing else ()


@pytest.mark.parametrize("seed", SEEDS)
def test_with_no_options_a_conversion_stops_or_keeps_every_message(cli, seed):
    dice, statuses = Random(seed), Counter()
    for _ in range(3 * CASES):  # Few random files fit a bundled type.
        cls, framing, messages = random_file(dice, zeros=True)
        status = cli("convert", "in.pb", "out.pb", "--to", "binary").status
        statuses[status] += 1
        if status == 0 and framing:
            assert list(read_stream(cls, "out.pb", framing)) == messages
        elif status == 0:
            assert decode(cls, Path("out.pb").read_bytes()) == messages[0]
    assert statuses.keys() == {0, 2}


@pytest.mark.parametrize("seed", SEEDS)
def test_with_a_wrong_type_or_framing_it_stops_or_keeps_every_value(cli, wrong_type, seed):
    dice, statuses = Random(seed), Counter()
    for _ in range(CASES):
        _, framing, messages = random_file(dice, zeros=True)
        given = dice.choice([framing, framing, None, *FRAMINGS])
        words = *wrong_type(dice), *framing_option(given), "--to", "binary"
        status = cli("convert", "in.pb", "out.pb", *words).status
        statuses[status] += 1
        if status == 0:
            output = Path("out.pb").read_bytes()
            values = Counter(value for each in messages for value in encoded_values(each))
            assert all(output.count(value) >= count for value, count in values.items()), words
    assert statuses.keys() == {0, 2}


@pytest.mark.parametrize("seed", SEEDS)
def test_files_whose_content_differs_are_never_called_equal(cli, wrong_type, seed):
    dice, statuses = Random(seed), Counter()
    for _ in range(CASES):
        zeros = dice.random() < 0.5
        cls, framing, messages = random_file(dice, zeros)
        edited = dice.choice(messages)
        attribute = dice.choice(fields(cls)).attribute
        before = encode(edited)
        setattr(edited, attribute, getattr(random_message(dice, cls, zeros), attribute))
        if decode(cls, before) == edited:
            continue
        save(messages, "new.pb", framing)
        right, wrong = framing_option(framing), framing_option(dice.choice(FRAMINGS))
        options = [(), right, ("--raw", *right), ("--raw", *wrong)]
        for words in options if zeros else [*options, (*wrong_type(dice), *right)]:
            status = cli("diff", "in.pb", "new.pb", *words).status
            assert status != 0, words
            statuses[status] += 1
    assert statuses.keys() == {1, 2}

"""Seeded schemas with every way to nest: lists, maps, groups, oneofs and closed enums."""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pywire
from pywire.fuzz.cases import cases

_SCALARS = ["int32", "sint64", "string", "bytes", "double", "bool", "fixed32", "E"]


def made_class(seed):
    dice = Random(seed)
    numbers = iter(dice.sample([*range(1, 60), *range(2040, 2100)], 110))

    def member(label, depth):
        number, kind = next(numbers), dice.choice([*_SCALARS, "A", "B", "A", "B"])
        if depth < 1 and dice.random() < 0.15:
            return f"{label} group G{number} = {number} {{ {body(depth + 1)} }}"
        if label and dice.random() < 0.2:
            return f"map<{dice.choice(['string', 'int32', 'bool'])}, {kind}> f{number} = {number};"
        return f"{label} {kind} f{number} = {number};"

    def body(depth):
        count = 2 if depth else 4
        plain = [member(dice.choice(["optional", "repeated"]), depth) for _ in range(count)]
        choices = " ".join(member("", 1) for _ in range(3))
        return " ".join([*plain, f"oneof o {{ {choices} }}"])

    source = f"""syntax = "proto2"; enum E {{ X = 0; Y = 1; }}
        message A {{ {body(0)} }} message B {{ {body(0)} }}"""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "made.proto")).write_text(source)
        return pywire.load_proto(path)["A"]


def valid_encodings(cls, count, seed):
    """Unusual encodings, alone and end to end, so that values merge and displace each other."""
    dice, found = Random(seed), []
    for data in cases(cls, count, seed):
        try:
            pywire.decode(cls, data, max_depth=50)  # Tests put these inside other messages.
        except pywire.DecodeError:
            continue
        found.append(data)
    return found + [b"".join(dice.choices(found, k=3)) for _ in found]


def random_fields(dice, cls):
    """Fields that lead one into the next."""
    fields = [dice.choice(cls.__schema__.fields)]
    while fields[-1].message and dice.random() < 0.75:
        fields.append(dice.choice(fields[-1].message.__schema__.fields))
    return fields

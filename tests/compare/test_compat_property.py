"""`compat` against real reads: a format is reported exactly if some message does not survive it.

Each seed gives a schema, and a second one that a few random edits made of it. The generator knows
which field became which, and has values of its own, so it shares only the codecs with `compat`.
"""

import itertools
import random
from typing import NamedTuple

import pytest
from hypothesis import settings

import pywire
from pywire import EncodeError, Enum, Message, PywireError, compat, load_proto
from pywire.model.scalars import SCALARS

CODECS = {
    "binary": [(lambda m: pywire.encode(m, partial=True), pywire.decode)],
    "json": [
        (pywire.to_json, pywire.from_json),
        (lambda m: pywire.to_json(m, proto_names=True), pywire.from_json),
    ],
    "text": [(pywire.to_text, pywire.from_text)],
}
TYPES = """
    import "google/protobuf/timestamp.proto";  import "google/protobuf/duration.proto";
    import "google/protobuf/wrappers.proto";
    message P { optional int32 x = 1; }  message Q { optional int32 x = 1; }
    message R { optional sint32 x = 1; }
    message Pair { optional string key = 1; optional int32 value = 2; }
    message Wide { optional string key = 1; optional int32 value = 2; optional bool more = 3; }
    message Deep { optional string key = 1; optional R value = 2; }
    enum E { ZERO = 0; ONE = 1; }
"""
BUNDLED = [f"google.protobuf.{name}" for name in ("Timestamp", "Duration", "Int32Value")]
FAMILIES = [
    [*SCALARS, "E"],
    ["P", "Q", "R", "bytes"],
    ["Pair", "Deep", "map<string, int32>", "map<string, P>", "map<string, R>"],
    ["Wide", "map<string, int32>", "map<string, sint32>", "map<int32, int32>", "map<int64, E>"],
    [*BUNDLED, "int32", "string"],
]
"""A field's type is changed within its family, where near misses are likely."""

NUMBERS = [sign * 2**bits + 1 for bits in (0, 5, 24, 31, 32, 53, 63) for sign in (1, -1)]
SCALAR_VALUES = [*NUMBERS, 1, True, False, 0.25, 0.1, "a b", "é", "\udcfe", b"a b", b"\xfe"]


class Spec(NamedTuple):
    name: str
    number: int
    family: int
    type: str
    label: str
    json_name: str = ""


def random_field(rng, number):
    family = rng.randrange(len(FAMILIES))
    label = rng.choice(["optional", "optional", "repeated", "oneof"])
    return Spec(f"f_{number}", number, family, rng.choice(FAMILIES[family]), label)


def versions(rng, syntax):
    """Two lists of fields in which the same index means the same field. `None` is no field."""
    old = [random_field(rng, number) for number in (1, 2, 3)]
    new, reserved = list(old), ""
    labels = ["optional", "repeated", "oneof"] + ["required"] * (syntax == "proto2")
    for index in rng.sample(range(3), rng.choice([1, 1, 2])):
        spec, retyped = old[index], old[index]._replace(type=random_type(rng, old[index]))
        edits = [
            *[retyped] * 4,
            *[retyped._replace(label=rng.choice(labels))] * 3,
            spec._replace(label=rng.choice(labels)),
            spec._replace(number=10 + index),
            spec._replace(name=f"g_{index}"),
            spec._replace(json_name=f"j{index}"),
            None,
            None,
        ]
        new[index] = rng.choice(edits)
        if new[index] is None and rng.random() < 0.7:
            reserved += f'reserved {spec.number}; reserved "{spec.name}";'
            json_name = rng.choice(["", f"f{spec.number}", spec.name])
            old.append(None)
            new.append(spec._replace(name=f"h_{index}", number=20 + index, json_name=json_name))
    return old, new, reserved


def random_type(rng, spec):
    return rng.choice(FAMILIES[spec.family])


def source(syntax, specs, reserved=""):
    lines, members = [reserved], []
    for spec in filter(None, specs):
        option = f' [json_name = "{spec.json_name}"]' if spec.json_name else ""
        line = f"{spec.type} {spec.name} = {spec.number}{option};"
        if spec.type.startswith("map"):
            lines.append(line)
        elif spec.label == "oneof":
            members.append(line)
        else:
            lines.append(f"{spec.label} {line}")
    lines += ["oneof o {", *members, "}"] if members else []
    return f'syntax = "{syntax}"; {TYPES} message M {{ {" ".join(lines)} }}'


def elements(field):
    if field.message:
        inner = [(f.name, value) for f in pywire.fields(field.message) for value in values(f)]
        return [field.message(**{name: value}) for name, value in inner] + [field.message()]
    found = []
    for value in SCALAR_VALUES:
        try:
            found.append(field.scalar.from_raw(field.scalar.to_raw(field.check(value))))
        except EncodeError:
            continue
    return found


def values(field):
    items = elements(field)
    if field.entry:
        keys = elements(field.entry[0])
        maps = [{keys[0]: item} for item in items] + [{key: items[0]} for key in keys]
        return [*maps, dict(zip(keys[:2], items, strict=False))]
    return [[item] for item in items] + [items[:1] * 2] if field.repeated else items


def content(format, value):
    """A value as a list of its elements, in which messages and entries are dicts less any zeros."""
    if isinstance(value, list):
        return [element for item in value for element in content(format, item)]
    if isinstance(value, dict):
        return [record(format, [(1, "key", k), (2, "value", v)]) for k, v in sorted(value.items())]
    if isinstance(value, Message) and format == "json" and type(value).__name__ == "Int32Value":
        return [value.value]
    if isinstance(value, Message):
        parts = [(f.number, f.name, getattr(value, f.name)) for f in pywire.fields(value)]
        return [record(format, parts)]
    if isinstance(value, str):
        return [value.encode("utf-8", "surrogateescape")]
    return [int(value) if isinstance(value, Enum) else value]


def record(format, parts):
    keyed = {number if format == "binary" else name: value for number, name, value in parts}
    contents = {key: content(format, value) for key, value in keyed.items()}
    return {key: found for key, found in contents.items() if any(found)}


def messages(cls, names, reader_fields, is_old_data):
    """The field values of messages: none, each field alone, and every two that can go together."""
    fields = [cls.__schema__.by_name[name] for name in names]
    yield {}
    for field in fields:
        reader = reader_fields.get(field.name)
        # As the manual says, a list that replaces a map is taken to have no key twice.
        has_unique_keys = field.repeated and not is_old_data and reader.entry
        yield from ({field.name: v} for v in values(field) if not has_unique_keys or len(v) == 1)
    for two in itertools.combinations([f for f in fields if reader_fields.get(f.name)], 2):
        if not all(field.oneof for field in two):
            yield {field.name: values(field)[0] for field in two}


def is_harmed(format, writer, reader, heirs, given_up, is_old_data):
    """Whether `reader` refuses or misreads some message that `writer` writes in this format.

    `heirs` maps each of the writer's fields that is tried to its name in the reader, or to `None`
    if the reader lacks it. `given_up` has the names that the new schema reserves, whose values may
    be lost or refused.
    """
    reader_fields = {name: reader.__schema__.by_name.get(heir) for name, heir in heirs.items()}
    required = {f.name: values(f)[0] for f in pywire.fields(writer) if f.required}
    required = {name: value for name, value in required.items() if name in heirs}
    for own in messages(writer, heirs, reader_fields, is_old_data):
        held = required | own
        for write, read in CODECS[format]:
            try:
                data = write(writer(**held))
            except EncodeError:
                continue
            try:
                found = read(reader, data)
            except PywireError:
                if given_up.isdisjoint(held):
                    return True
                continue
            if any(f.required and getattr(found, f.name) is None for f in pywire.fields(reader)):
                return True
            expected = {heirs[n]: content(format, v) for n, v in held.items() if n not in given_up}
            read_back = {f.name: getattr(found, f.name) for f in pywire.fields(reader)}
            is_set = {n: v for n, v in read_back.items() if v is not None and v not in ([], {})}
            if expected != {name: content(format, value) for name, value in is_set.items()}:
                return True
    return False


@pytest.mark.parametrize("batch", range(3))
def test_a_format_is_reported_exactly_if_a_real_read_goes_wrong(tmp_path, batch):
    verdicts = set()
    for seed in range(batch, 3 * settings().max_examples, 3):
        rng = random.Random(seed)
        syntax = rng.choice(["proto2", "proto3"])
        old_specs, new_specs, reserved = versions(rng, syntax)
        texts = source(syntax, old_specs), source(syntax, new_specs, reserved)
        for name, text in zip(("old", "new"), texts, strict=True):
            (tmp_path / f"{name}.proto").write_text(text, encoding="utf-8")
        old, new = (load_proto(tmp_path / f"{name}.proto") for name in ("old", "new"))
        pairs = list(zip(old_specs, new_specs, strict=True))
        forward = {a.name: b and b.name for a, b in pairs if a}
        backward = {b.name: a.name for a, b in pairs if a and b}
        given_up = {name for name in forward if f'"{name}"' in reserved}
        for format in CODECS:
            harmed = is_harmed(format, old["M"], new["M"], forward, given_up, True)
            harmed = harmed or is_harmed(format, new["M"], old["M"], backward, set(), False)
            breaks = compat(old, new, formats=format)
            bodies = [text.partition("message M")[2] for text in texts]
            assert bool(breaks) == harmed, (seed, format, syntax, *bodies, breaks)
            verdicts.add((format, harmed))
    assert len(verdicts) == 6

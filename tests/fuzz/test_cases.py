"""Each input is what its recipe says: the same message in other words, or no message at all."""

from itertools import islice

import pytest

from pywire import DecodeError, ParseError, decode, drop_unknown, from_text
from pywire.fuzz.cases import Recipe, cases, recipes
from pywire.fuzz.formats.binary_variations import UNKNOWN_FIELD_VARIATIONS
from pywire.fuzz.formats.flaws import Flaw, flaws_by_reason
from pywire.fuzz.formats.input_formats import FORMATS
from pywire.fuzz.generating.leaves import Leaf, build
from pywire.schemas import google
from tests.oracle import protoc
from tests.samples import EVERY_KIND, PROTOS, TYPES, Known, M, Open

ODD_ROOTS = [google.Value, google.Timestamp, google.Any, google.Empty, TYPES["closed.Set"]]
every_format = pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)


def valid_recipes(cls, format, count):
    for recipe in islice(recipes(cls, format, seed=1), count):
        if not any(isinstance(part, Flaw) for part in recipe.parts):
            yield recipe, build(cls, [part for part in recipe.parts if isinstance(part, Leaf)])


@every_format
@pytest.mark.parametrize("cls", [*EVERY_KIND, *ODD_ROOTS])
def test_variations_leave_the_message_as_it_is(cls, format):
    for recipe, expected in valid_recipes(cls, format, 200):
        found = format.read(cls, recipe.data(cls, format))
        if any(part in UNKNOWN_FIELD_VARIATIONS for part in recipe.parts):
            drop_unknown(found)
        assert found == expected, recipe.data(cls, format)


@every_format
@pytest.mark.parametrize("cls", [*EVERY_KIND, *ODD_ROOTS])
def test_every_flaw_is_refused(cls, format):
    for alike in flaws_by_reason(cls, format.flaws):
        for flaw in alike:
            with pytest.raises((DecodeError, ParseError)):
                format.read(cls, Recipe([flaw]).data(cls, format))


@every_format
def test_every_variation_changes_some_input(format):
    unused = set(format.variations)
    for cls in (Open, Known):
        for recipe, _ in valid_recipes(cls, format, 300):
            leaves = [part for part in recipe.parts if isinstance(part, Leaf)]
            plain = Recipe(leaves, recipe.seed).data(cls, format)
            unused = {
                variation
                for variation in unused
                if Recipe([variation, *leaves], recipe.seed).data(cls, format) == plain
            }
    assert not unused


@every_format
def test_one_seed_gives_one_set_of_inputs(format):
    first, again, other = (cases(M, 50, seed, format.name) for seed in (1, 1, 2))
    assert first == again != other


def protoc_reads(text):
    return protoc(f"-I{PROTOS}", "--encode=open.All", "open.proto", stdin=text)


def test_protoc_reads_every_variation_of_the_text_format():
    texts = [
        each.data(Open, FORMATS["text"]) for each, _ in valid_recipes(Open, FORMATS["text"], 600)
    ]
    together = b"".join(b"children { %s }\n" % text for text in texts)
    result = protoc_reads(together)
    assert result.stderr == b""
    assert decode(Open, result.stdout).children == [from_text(Open, text) for text in texts]


@pytest.mark.heavy
def test_protoc_refuses_every_flaw_of_the_text_format():
    for alike in flaws_by_reason(Open, FORMATS["text"].flaws):
        for flaw in {each.fragment.rpartition(" ")[2]: each for each in reversed(alike)}.values():
            result = protoc_reads(Recipe([flaw]).data(Open, FORMATS["text"]))
            # The specification forbids a string that is not UTF-8, but protoc only logs an error.
            assert result.returncode or b"invalid UTF-8" in result.stderr, flaw.fragment

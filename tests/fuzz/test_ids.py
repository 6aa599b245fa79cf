"""Users commit the ids of findings in their `--known` files, so an id must never change.

An id is a hash of the words of a cause. If a test here fails, restore the old words.
"""

from hashlib import sha256

import pytest

from pywire import drop_unknown, fuzz
from pywire.fuzz.formats.flaws import flaws_by_reason
from pywire.fuzz.formats.input_formats import FORMATS
from pywire.model.storage import held_fields
from tests.fuzz import test_trial as planted
from tests.samples import EVERY_KIND, M, Open


def keeps_sixteen_elements(message):
    if isinstance(message, M):
        del message.r[16:]


def clamps_every_integer(message):
    """More than three fields have this fault, so its id is made from their common key."""
    for field, value in held_fields(message):
        if type(value) is int and value > 2**40:
            setattr(message, field.attribute, 2**40)


@pytest.mark.parametrize(
    ("cls", "fault", "id"),
    [
        (M, planted.loses_a_sign, "changed-9d3a7919c5"),
        (M, planted.refuses_emoji, "refused-79a0d9a279"),
        (M, planted.sorts_a_list, "changed-83f05c5239"),
        (M, planted.adds_a_default, "changed-650b810006"),
        (M, keeps_sixteen_elements, "changed-f289b91ade"),
        (M, drop_unknown, "lost-501abded6e"),
        (Open, clamps_every_integer, "changed-ee2eb77a93"),
    ],
)
def test_a_fault_keeps_its_id(cls, fault, id):
    found = fuzz.check(cls, planted.with_faults(cls, fault), examples=100)
    assert [finding.id for finding in found] == [id]


@pytest.mark.parametrize(
    ("name", "digest"), [("binary", "0c81d2e970"), ("json", "8d49b0de0c"), ("text", "4d74082cd1")]
)
def test_variations_and_flaws_keep_their_words(name, digest):
    """Adding a variation or a flaw also changes the digest. Only then may it be updated."""
    format = FORMATS[name]
    words = set(format.variations.values())
    for cls in EVERY_KIND:
        words.update(alike[0].reason for alike in flaws_by_reason(cls, format.flaws))
    assert sha256("\n".join(sorted(words)).encode()).hexdigest()[:10] == digest

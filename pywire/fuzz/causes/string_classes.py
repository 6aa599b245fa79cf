"""Given one failing string, tries other strings to find which class of strings fails.

The strings that are tried, called probes, are the same in every run, and the description comes only
from them. So the description does not depend on which failing string a run met first. Bytes count
as strings here, and a byte as a character.
"""

from __future__ import annotations

from collections.abc import Callable
from string import punctuation
from typing import Any

from pywire.fuzz.causes.ranges import Fails, Range, failing_range
from pywire.fuzz.causes.value_classes import SMALL_SIZES, ValueClass, describe_sizes, single_value
from pywire.fuzz.generating.sizes import LENGTHS
from pywire.fuzz.generating.values import (
    EMOJI,
    OFTEN_ALTERED,
    boundary_values,
    plain_value,
    value_category,
)
from pywire.model.scalars import Scalar

# The probes include all the letters a to j, because the fuzzer uses those letters for the strings
# in long lists and maps. A letter that was never tried could wrongly be blamed for their failures.
_BYTES = b"\0\1\t\n\v\r\x1f 09AZabcdefghijz\x7f\x80\xe9\xff" + punctuation.encode()
_EDGES = (0x100, 0x7FF, 0x800, 0xD7FF, 0xE000, 0xFEFF, 0xFFFF, 0x10000, 0x10FFFF)
_CODE_POINTS = (*_BYTES, *_EDGES, *map(ord, OFTEN_ALTERED + EMOJI))
_SURROGATES = range(0xD800, 0xE000)
_LONGEST_EXAMPLE = 10


def classify_string(scalar: Scalar[Any], value: Any, fails: Fails) -> ValueClass:
    """Return the class of a failing string: by its length, by a character, or else as a whole."""
    letter = plain_value(scalar)
    if not value:
        return single_value(value, "an empty string")
    digit = "0" if isinstance(value, str) else b"0"
    # If a string such as "aaaa" fails, blame its length. If "a" alone fails, the cause may be the
    # length or the letter, so try "0" too, and blame the length unless "0" passes.
    if value == letter * len(value) and (value != letter or fails(digit) is not False):
        return _classify_by_length(scalar, len(value), fails)
    by_character = _CharacterSearch(isinstance(value, str), fails).classes()
    for value_class in by_character:
        if value_class.contains(value):
            return value_class
    return _classify_whole_string(scalar, value, fails, by_character)


def _classify_by_length(scalar: Scalar[Any], length: int, fails: Fails) -> ValueClass:
    letter = plain_value(scalar)
    found = failing_range(length, [*SMALL_SIZES, *LENGTHS], lambda size: fails(letter * size))
    if found is None:
        return ValueClass("a string of certain lengths", bool, letter * length)
    example = letter * found.low
    size = describe_sizes(found)
    # Find out whether the limit counts bytes or characters: try a string with as many bytes but one
    # character fewer.
    if isinstance(letter, str) and found.low > 1 and fails(example[2:] + "\xe9") is False:
        description = f"a string of {size} characters"
        return ValueClass(description, lambda string: found.contains(len(string)), example, size)
    description = f"a string of {size} bytes"
    return ValueClass(
        description, lambda string: found.contains(len(scalar.to_raw(string))), example, size
    )


def _classify_whole_string(
    scalar: Scalar[Any], value: Any, fails: Fails, others: list[ValueClass]
) -> ValueClass:
    """Return the class of a string that fails as a whole, such as "a\\r\\nb".

    `others` are the classes of failing characters. A probe that is in one of those is left out, and
    so is a probe that fails only for its length.
    """
    letter, probes = plain_value(scalar), boundary_values(scalar)
    failing = [
        probe
        for probe in probes
        if 1 < len(probe) <= _LONGEST_EXAMPLE
        and not any(value_class.contains(probe) for value_class in others)
        and fails(probe)
        and not fails(letter * len(scalar.to_raw(probe)))
    ]

    def contains(string: Any) -> bool:
        if string in probes:
            return string == value or string in failing
        is_alike = value_category(scalar, string) == value_category(scalar, value)
        return is_alike and bool(string.strip(letter))

    description = "a certain string" if isinstance(value, str) else "certain bytes"
    if failing:
        return ValueClass(description + _such_as(failing, ascii), contains, failing[0])
    return ValueClass(description, contains, value)


def _such_as(failing: list[Any], name: Callable[[Any], str]) -> str:
    """Return ", such as X and Y", where X and Y are the first and the last failing probe.

    With two examples, different faults are less likely to get the same description.
    """
    return ", such as " + " and ".join(dict.fromkeys([name(failing[0]), name(failing[-1])]))


class _CharacterSearch:
    """Finds the characters that fail, by trying strings of one character."""

    def __init__(self, is_text: bool, fails: Fails) -> None:
        self.is_text = is_text
        self.fails = fails
        self.probes = sorted(_CODE_POINTS if is_text else _BYTES)
        self.noun = "character" if is_text else "byte"

    def classes(self) -> list[ValueClass]:
        """Return a class of strings for each fault that the probes show.

        Two faults are common, and each gets its own class: failing on NUL, and failing on every
        character above some code, such as everything past ASCII. All other failing characters share
        one class, whether they form a range or are scattered.
        """
        ends = map(self._range_around, (0, ord(EMOJI) if self.is_text else 0xFF))
        ranges = [found for found in ends if found and (found.high == 0 or found.is_open_above)]

        def is_in_a_range(code: int) -> bool:
            return any(found.contains(code) for found in ranges)

        classes = [self._class_of_range(found) for found in ranges]
        rest = [code for code in self.probes if self._fails(code) and not is_in_a_range(code)]
        if not rest:
            return classes
        found = self._range_around(rest[0])
        if found and found.contains(rest[-1]):
            return [*classes, self._class_of_range(found)]
        # Any character that was not tried may be one of the scattered ones.
        passing = {*self.probes} - {*rest}
        contains = self._has(lambda code: code not in passing and not is_in_a_range(code))
        description = f"certain {self.noun}s" + _such_as(rest, self._name)
        return [*classes, ValueClass(description, contains, self._string(rest[0]))]

    def _range_around(self, code: int) -> Range | None:
        if not self._fails(code):
            return None
        return failing_range(code, self.probes, self._fails, max_ranges=len(self.probes))

    def _class_of_range(self, found: Range) -> ValueClass:
        noun, name = self.noun, self._name
        if found.low == found.high:
            description = f"the {noun} {name(found.low)}" if found.low else f"a NUL {noun}"
        elif found.is_open_above and found.low:
            limit = "ASCII" if found.low == 0x80 else name(found.low - 1)
            description = f"a {noun} past {limit}"
        else:
            description = f"a {noun} from {name(found.low)} to {name(found.high)}"
        return ValueClass(description, self._has(found.contains), self._string(found.low))

    def _has(self, test: Callable[[int], bool]) -> Callable[[Any], bool]:
        """Return a test of whether a string has a character whose code passes `test`."""
        return lambda string: any(test(ord(c) if self.is_text else c) for c in set(string))

    def _fails(self, code: int) -> bool | None:
        return None if code in _SURROGATES else self.fails(self._string(code))

    def _string(self, code: int) -> str | bytes:
        return chr(code) if self.is_text else bytes([code])

    def _name(self, code: int) -> str:
        return f"U+{code:04X}" if self.is_text else f"0x{code:02X}"

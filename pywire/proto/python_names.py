"""Chooses the Python name of a field, an enum member or a type.

A name stays as the `.proto` has it wherever Python allows that. The rules serve both classes that
are made at run time and classes that are written out as source code. The rules for source code are
stricter: a class statement renames `__x`, and a type checker objects to an enum member that hides
an attribute of `int`.
"""

from __future__ import annotations

import keyword
import re
from collections.abc import Callable, Iterable

from pywire.model.storage import UNKNOWN

_DUNDER = re.compile(r"__.*[^_]__")
_SUNDER = re.compile(r"_[^_](.*[^_])?_")


def python_names(
    names: Iterable[str], is_usable: Callable[[str], bool], taken: Iterable[str] = ()
) -> list[str]:
    """Return an identifier for each name, in order. All differ, and none is in `taken`.

    A name that is unusable or taken gets underscores at its end: `from` becomes `from_`. If that
    cannot help, as for `__a` in source code, the name gets an `x` in front. A dot becomes an
    underscore.
    """
    names, used, found = list(names), set(taken), []
    wanted = set(names)
    for name in names:
        chosen = name.replace(".", "_")
        # Test whether underscores at the end can help. Use three, because one or two could make a
        # name such as `_a_` or `__a__`, which Python keeps for itself.
        if not is_usable(f"{chosen}___"):
            chosen = f"x{chosen}"
        while not is_usable(chosen) or chosen in used or (chosen != name and chosen in wanted):
            chosen += "_"
        used.add(chosen)
        found.append(chosen)
    return found


def is_attribute(name: str) -> bool:
    """Whether a message class can have a field or a nested class of this name."""
    return not (_belongs_to_python(name) or name == UNKNOWN)


def is_member(name: str, enum: str) -> bool:
    """Whether the enum class named `enum` can have a member of this name.

    Python's `enum` keeps `mro`, names such as `_x_`, and private names for its own use.
    """
    is_private = name.startswith(f"_{enum}__") and not name.endswith("__")
    return not (_belongs_to_python(name) or is_private or name == "mro" or _SUNDER.fullmatch(name))


def is_attribute_in_source(name: str) -> bool:
    """Whether a class statement can declare an attribute of this name."""
    return is_attribute(name) and not name.startswith("__")


def is_member_in_source(name: str) -> bool:
    """Whether a class statement can declare an enum member of this name, and pass type checks."""
    is_special = name.startswith("_") or name in ("name", "value") or hasattr(int, name)
    return is_attribute_in_source(name) and not is_special


def _belongs_to_python(name: str) -> bool:
    return keyword.iskeyword(name) or bool(_DUNDER.fullmatch(name))

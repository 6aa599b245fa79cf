"""Finds a handler with a misspelt name, such as `ping` for `Ping`, which would never be called.

An implementation may leave methods out, have helper methods, and serve several services. So a
method is reported only if its name is close to the name of a missing handler, it takes a request
and a context, and neither another method nor another service uses its name.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

from pywire.errors import SchemaError
from pywire.model.services import Service

_REQUEST = re.compile(r"req(uest)?s?(_\w+)?|\w+_request", re.IGNORECASE)
_CONTEXT = re.compile(r"\w*(context|ctx)|c|_+", re.IGNORECASE)


def check_handler_names(service: Service, implementation: object) -> None:
    """Raise a `SchemaError` if a method of `implementation` is a misspelt handler of `service`."""
    methods = _methods_of(implementation)
    services = service.registry.services.values() if service.registry is not None else [service]
    in_use = {name for each in services for name in each.methods}
    for name, method in methods.items():
        code = getattr(inspect.unwrap(method), "__code__", None)
        if code is not None:
            in_use |= set(_names_in(code)) - {name}
    for name, method in methods.items():
        if name in in_use or name.startswith("_") or not _takes_request_and_context(method):
            continue
        for expected in service.methods:
            if _is_close(name, expected) and _is_missing_or_inherited(
                implementation, name, expected
            ):
                raise SchemaError(
                    f"{service.name} has no method named {name!r}; did you mean {expected!r}? "
                    f"If {name} is a helper, start its name with _"
                )


def _methods_of(implementation: object) -> dict[str, Callable[..., Any]]:
    """Return the methods of an object by name, without running any of its properties."""
    methods: dict[str, Callable[..., Any]] = {}
    for name in dir(implementation):
        stored = inspect.getattr_static(implementation, name, None)
        if callable(stored) or isinstance(stored, classmethod):
            method = getattr(implementation, name, None)
            if inspect.isfunction(method) or inspect.ismethod(method):
                methods[name] = method
    return methods


def _names_in(code: CodeType) -> Iterator[str]:
    """Yield the names of the attributes and globals that `code` uses, also in nested functions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _takes_request_and_context(method: Callable[..., Any]) -> bool:
    """Whether the first parameter is named like a request, or the second like a context.

    This is false for a helper such as `get_user(self, database, key)`.
    """
    names = list(inspect.signature(method).parameters)
    return len(names) >= 2 and bool(_REQUEST.fullmatch(names[0]) or _CONTEXT.fullmatch(names[1]))


def _is_close(name: str, expected: str) -> bool:
    """Whether two names differ by at most one typing mistake, ignoring case and underscores.

    A mistake is a letter that is added, dropped, changed, or swapped with the next. A different
    first letter or a different digit is taken to be deliberate, as in `GetUser` and `SetUser`, or
    `ListV1` and `ListV2`.
    """
    first, second = (each.replace("_", "").lower() for each in (name, expected))
    if first == second:
        return True
    if first[:1] != second[:1]:
        return False
    while first[:1] == second[:1]:  # Drop the common start, so that both begin at the mistake.
        first, second = first[1:], second[1:]
    if first[:1].isdigit() or second[:1].isdigit():
        return False
    is_swapped = first[:2] == second[:2][::-1] and first[2:] == second[2:]
    is_changed = first[1:] == second[1:]
    is_added_or_dropped = first[1:] == second or first == second[1:]
    return is_swapped or is_changed or is_added_or_dropped


def _is_missing_or_inherited(implementation: object, name: str, expected: str) -> bool:
    """Whether the method `name` could have been meant as the handler named `expected`.

    That is so if `implementation` has no method `expected`, or if the class that defines `name`
    only inherits `expected`. The inherited method is often a placeholder that answers
    UNIMPLEMENTED.
    """
    if not hasattr(implementation, expected):
        return True
    classes = type(implementation).__mro__
    with_name = [cls for cls in classes if name in vars(cls)]
    with_expected = [cls for cls in classes if expected in vars(cls)]
    if not (with_name and with_expected):
        return False
    bases = with_name[-1].__mro__[1:]
    return with_expected[0] in bases

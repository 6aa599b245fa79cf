"""Taking a class that protoc generated in the place of pywire's own.

The fuzzer works on pywire's class of the same schema, and messages cross over as bytes. So only
the given class is used, and Google's package is never imported.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from pywire.errors import is_googles
from pywire.files.type_names import message_class
from pywire.fuzz import mutation
from pywire.model.message import Message

_loaded: Callable[[Any], type[Message]] = lru_cache(maxsize=64)(message_class)


def own_class(cls: type[Any]) -> type[Message]:
    """pywire's class for a message class of either package. A schema is loaded only once."""
    if isinstance(cls, type) and is_googles(cls):
        return _loaded(cls)
    return message_class(cls)


def mutator(
    cls: type[Any], mutate_bytes: mutation.MutateBytes | None = None
) -> Callable[[bytes, int, int], bytes]:
    """A function `(data, max_size, seed)` that returns another valid message of the class.

    `cls` is pywire's or Google's. Data that is no message counts as an empty one.
    `mutate_bytes(data, max_size)` is also used on single values. The fuzzer's own is the one to
    give, as it knows what they are compared with.
    """
    return mutation.mutator(own_class(cls), mutate_bytes)

"""google/protobuf/api.proto"""

from __future__ import annotations

from pywire import (
    BOOL,
    STRING,
    Message,
    field,
    optional,
    repeated,
)
from pywire.schemas.decorator import dataclass
from pywire.schemas.google.source_context import SourceContext
from pywire.schemas.google.type import Option, Syntax


@dataclass(kw_only=True)
class Method(Message, name="google.protobuf.Method"):
    """One call of an `Api`."""

    name: str = field(1, STRING)
    request_type_url: str = field(2, STRING)
    request_streaming: bool = field(3, BOOL)
    response_type_url: str = field(4, STRING)
    response_streaming: bool = field(5, BOOL)
    options: list[Option] = repeated(6, Option)
    syntax: Syntax = field(7, Syntax)
    edition: str = field(8, STRING)


@dataclass(kw_only=True)
class Mixin(Message, name="google.protobuf.Mixin"):
    """An interface whose methods are included in another interface."""

    name: str = field(1, STRING)
    root: str = field(2, STRING)


@dataclass(kw_only=True)
class Api(Message, name="google.protobuf.Api"):
    """The interface of a service."""

    name: str = field(1, STRING)
    methods: list[Method] = repeated(2, Method)
    options: list[Option] = repeated(3, Option)
    version: str = field(4, STRING)
    source_context: SourceContext | None = optional(5, SourceContext)
    mixins: list[Mixin] = repeated(6, Mixin)
    syntax: Syntax = field(7, Syntax)
    edition: str = field(8, STRING)

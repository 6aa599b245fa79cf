"""The grammar of a service and its methods."""

from __future__ import annotations

from pywire.proto.parsing.option_grammar import body_statements
from pywire.proto.parsing.parsed_file import SourceTokens
from pywire.schemas.google.descriptor import MethodDescriptorProto, ServiceDescriptorProto
from pywire.schemas.google.descriptor_options import MethodOptions


def parse_service(source: SourceTokens) -> ServiceDescriptorProto:
    """Read `service Name { ... }`, and return its descriptor."""
    first, service = source.start_statement("service"), ServiceDescriptorProto()
    source.read_name(service, "a service")
    for _ in body_statements(source, service):
        service.method.append(_parse_method(source))
    source.add_statement(first, service)
    return service


def _parse_method(source: SourceTokens) -> MethodDescriptorProto:
    first, method = source.start_statement("rpc"), MethodDescriptorProto()
    source.read_name(method, "a method")
    method.client_streaming, method.input_type = _parse_method_type(source, method, "input_type")
    source.expect("returns")
    method.server_streaming, method.output_type = _parse_method_type(source, method, "output_type")
    if not source.accept(";"):
        method.options = MethodOptions()  # As in protoc, even if the braces are empty.
        for _ in body_statements(source, method):
            raise source.expected("an option or '}'")
    source.add_statement(first, method)
    return method


def _parse_method_type(source: SourceTokens, method: object, part: str) -> tuple[bool | None, str]:
    """Read `(Type)` or `(stream Type)`. Return whether it is a stream, and the type's name.

    The first result is `True` for a stream. Otherwise it is `None`, to leave the field unset.
    """
    source.expect("(")
    is_stream = source.accept("stream") or None
    source.mark(method, part)
    name = source.type_name()
    source.expect(")")
    return is_stream, name

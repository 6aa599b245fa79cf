"""The rules of the language for extensions.

An extension is a field that is declared outside its message, perhaps in another file. That message
is called the extendee, and must set aside a range of numbers for extensions.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pywire.errors import shown
from pywire.model.fields import camel_case
from pywire.model.reserved import Reserved
from pywire.proto.linking.features import PROTO3
from pywire.proto.linking.symbols import FieldSymbol, Symbol
from pywire.proto.rules.files import is_lite
from pywire.proto.rules.numbers_and_names import numbers_in
from pywire.schemas.google.descriptor_options import ExtensionRangeOptions

_State = ExtensionRangeOptions.VerificationState


def check_extensions(symbols: Iterable[Symbol]) -> None:
    """Raise `SchemaError` if an extension or an extension range breaks a rule."""
    by_extendee: dict[Symbol, list[FieldSymbol]] = {}
    for symbol in symbols:
        if isinstance(symbol, FieldSymbol) and symbol.extendee:
            _check_form(symbol, symbol.extendee)
            by_extendee.setdefault(symbol.extendee, []).append(symbol)
        elif symbol.kind == "extension range":
            by_extendee.setdefault(symbol.parent, [])
    for message, extensions in by_extendee.items():
        _check_numbers(message, extensions)


def is_options_message(name: str) -> bool:
    """Whether a full name is that of `FieldOptions` or the like, which custom options extend."""
    return name.startswith("google.protobuf.") and name.endswith("Options")


def _check_form(field: FieldSymbol, extendee: Symbol) -> None:
    if field.file.edition == PROTO3 and not is_options_message(extendee.name):
        raise field.error("proto3 can extend only options", "extendee")
    if field.is_required or field.node.json_name != camel_case(field.short_name):
        raise field.error("an extension cannot be required or have a json_name")
    optional_message = field.is_message and not field.is_repeated and not field.is_group
    if extendee.option("message_set_wire_format") and not optional_message:
        raise field.error("an extension of a MessageSet must be an optional message")
    if is_lite(field.file) and not is_lite(extendee.file):
        raise field.error(
            "a file for the lite runtime can extend only other lite files", "extendee"
        )


def _check_numbers(message: Symbol, extensions: list[FieldSymbol]) -> None:
    """Raise `SchemaError` if an extension has a number that `message` does not allow it."""
    ranges = message.node.extension_range
    allowed = Reserved(numbers_in(message, ranges))
    verified = Reserved(numbers_in(message, [each for each in ranges if _is_verified(each)]))
    declarations = _declarations(message)
    taken: dict[int, FieldSymbol] = {}
    for field in extensions:
        number = field.node.number
        if number not in allowed:
            reason = f"{message.name} does not declare {number} as an extension number"
            raise field.error(reason, "number")
        first = taken.setdefault(number, field)
        # If two files use the same number, protoc only warns. But a class can have only one of the
        # two fields, and would misread the other. Custom options are still allowed to clash,
        # because real schemas do that, and options do not affect the user's data.
        may_clash = first.file is not field.file and is_options_message(message.name)
        if first is not field and not may_clash:
            reason = f"the number {number} of {message.name} is already used by {first.name}"
            raise field.error(reason, "number")
        if number in verified:
            _check_as_declared(field, declarations.get(number))


def _is_verified(extension_range: Any) -> bool:
    """Whether each extension in a range must be listed in the range's `declaration` option."""
    options = extension_range.options
    return bool(options and (options.declaration or options.verification is _State.DECLARATION))


def _declarations(message: Symbol) -> dict[int, Any]:
    """Check the `declaration` options of a message's extension ranges, and return them by number.

    Each of these options sets a number aside for one extension, with a given name and type.
    """
    by_number: dict[int, Any] = {}
    names = set()
    for span in message.node.extension_range:
        if not span.options:
            continue
        for each in span.options.declaration:
            fault = _declaration_fault(each, span)
            if by_number.setdefault(each.number, each) is not each or each.full_name in names:
                fault = "its number or its name is declared twice"
            if fault:
                reason = f"the declaration of the extension {each.number} is faulty: {fault}"
                raise message.error(reason, "declaration", span)
            if each.full_name is not None:
                names.add(each.full_name)
    return by_number


def _declaration_fault(declaration: Any, span: Any) -> str | None:
    if span.options.verification is _State.UNVERIFIED:
        return "the range is UNVERIFIED"
    if not span.start <= (declaration.number or 0) < span.end:
        return "the number is outside the range"
    missing = [declaration.full_name, declaration.type].count(None)
    if missing == 1 or (missing and not declaration.reserved):
        return "it needs both full_name and type"
    if not missing and not declaration.full_name.startswith("."):
        return "its full_name must start with a dot"
    return None


def _check_as_declared(field: FieldSymbol, declaration: Any) -> None:
    """Raise `SchemaError` unless an extension matches the `declaration` option for its number."""
    if declaration is None or declaration.reserved:
        state = "not declared" if declaration is None else "reserved"
        raise field.error(f"the number {field.node.number} is {state} in its range", "number")
    type_name = field.scalar.name if field.scalar else field.node.type_name
    declared = declaration.full_name, declaration.type.lstrip("."), bool(declaration.repeated)
    if (f".{field.name}", type_name.lstrip("."), field.is_repeated) != declared:
        label = "repeated" if declaration.repeated else "singular"
        what = f"the {label} {shown(declaration.full_name)} of type {shown(declaration.type)}"
        raise field.error(f"the number {field.node.number} is declared for {what}", "number")

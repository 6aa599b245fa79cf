"""Reads the values of the options that the parser noted, and puts them into the descriptor.

The options of a declaration are a message, such as `FieldOptions`, and a custom option is an
extension of that message. As in protoc, each option is encoded as a message that has only that
option set, and the encodings are joined.

Built-in options affect how the classes are declared, but a custom option can have one of those
classes as its type. So there are two rounds: `read_built_in` before the classes are declared, and
`read_custom` after.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any, TypeAlias

from pywire.binary.reader import decode
from pywire.binary.writer import encode
from pywire.errors import EncodeError, shown, suggestion
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field
from pywire.model.storage import held_fields
from pywire.proto.linking.aggregate_options import read_aggregate
from pywire.proto.linking.scopes import NotFound, Scopes
from pywire.proto.linking.symbols import Symbol
from pywire.proto.parsing.parsed_file import Option, SourceTokens
from pywire.proto.rules.options import check_options, option_name

_OptionPath: TypeAlias = tuple[Field, ...]
"""The fields that an option's name steps through, as in `(http).custom.kind`."""

_SET_BY_PROTOC = ("uninterpreted_option", "map_entry")


def options_class(node: Any) -> Any:
    """Return the bundled class for the options of `node`, such as `FieldOptions` for a field."""
    return node.__schema__.by_name["options"].type


class OptionReader:
    """Reads the options of one set of files."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._classes: Mapping[str, Any] | None = None
        """The loaded classes, by full name. This is `None` during the first round."""
        self._holders: Mapping[str, Any] = {}
        self._waiting: dict[Symbol, SourceTokens] = {}
        """The declarations that have an option which must wait for the second round."""

    def read_built_in(self, symbol: Symbol) -> None:
        """Read and check the built-in options of a declaration, but not the custom options."""
        source = symbol.file.source
        if source and source.options.get(id(symbol.node)):
            self._read_all(symbol, source)
        elif symbol.node.options and not symbol.file.bundled:
            check_options(symbol, symbol.node.options, self._scopes)

    def read_custom(self, classes: Mapping[str, Any], holders: Mapping[str, Any]) -> None:
        """Read all options again for each declaration that has custom options.

        `classes` has the loaded classes. `holders` has an extra class for each custom option whose
        number was already taken by another option.
        """
        self._classes, self._holders = classes, holders
        for symbol, source in self._waiting.items():
            self._read_all(symbol, source)

    def _read_all(self, symbol: Symbol, source: SourceTokens) -> None:
        # protoc lets a built-in option be set once by its name, and once more in parentheses.
        plain, in_parentheses = Counter[_OptionPath](), Counter[_OptionPath]()
        encodings = []
        for option in source.options[id(symbol.node)]:
            times_set = in_parentheses if option.parts[0].startswith("(") else plain
            try:
                if path := self._find_path(option, symbol):
                    encodings.append(self._read_one(option, path, times_set, symbol, source))
                else:
                    self._waiting[symbol] = source
            except (NotFound, EncodeError) as error:
                raise source.error(str(error), option.at) from None
        symbol.node.options = decode(options_class(symbol.node), b"".join(encodings))

    def _read_one(
        self,
        option: Option,
        path: _OptionPath,
        times_set: Counter[_OptionPath],
        symbol: Symbol,
        source: SourceTokens,
    ) -> bytes:
        """Check one option, and return the encoding of an options message with only that option.

        `times_set` counts how often the declaration has set each option so far, and is updated.
        """
        field, earlier = path[-1], times_set[path]
        if earlier and not (field.repeated or field.entry):
            raise source.error(f"the option {'.'.join(option.parts)} is already set", option.at)
        message = self._read_value(option, path, symbol, source)
        encoding = encode(message, partial=True)
        times_set.update(_paths_in(message, ()) | {path})
        source.places[id(symbol.node), path[0].name] = option.at
        check_options(symbol, message, self._scopes)
        if option.is_statement:
            source.expect(";")
            steps = [step.number for step in path]
            if field.repeated:
                steps.append(earlier)
            source.add_statement(option.at - 1, symbol.node, "options", *steps)
        return encoding

    def _find_path(self, option: Option, symbol: Symbol) -> _OptionPath | None:
        """Return the fields that an option's name steps through.

        Return `None` if one of those fields cannot be known until the classes are loaded.
        """
        cls = options_class(symbol.node)
        cls = (self._classes or {}).get(cls.__schema__.name, cls)
        path: list[Field] = []
        for part in option.parts:
            field = self._find_field(_message_of(path[-1]) if path else cls, part, symbol)
            if field is None:
                return None
            path.append(field)
        if path[0].name in _SET_BY_PROTOC:
            raise NotFound(f"the option {path[0].name} cannot be set in a .proto file")
        return tuple(path)

    def _find_field(self, cls: Any, part: str, user: Symbol) -> Field | None:
        """Return the field of `cls` that one part of an option's name refers to.

        Return `None` if that field cannot be known until the classes are loaded. `user` is the
        declaration, such as a message or a field, on which the option is written.
        """
        schema, name = cls.__schema__, part
        if part.startswith("("):
            found = self._scopes.find_option(part[1:-1], user)
            owner = (found.extendee or found.parent).name
            if found.node.extendee and self._classes is None:
                return None
            if owner != schema.name:
                raise NotFound(f"{found.name} belongs to {owner}, not to {schema.name}")
            if owner == "google.protobuf.FeatureSet" and found.file is user.file:
                raise NotFound(f"the feature {found.name} cannot be set in its own file")
            name = f"[{found.name}]" if found.extendee else found.short_name
            schema = self._holders.get(found.name, cls).__schema__
        field: Field | None = schema.by_name.get(name)
        # A user's own copy of descriptor.proto may have more options than the bundled one.
        if field or (self._classes is None and f"{schema.name}.{name}" in self._scopes.by_name):
            return field
        hint = suggestion(name, [option_name(each) for each in schema.fields])
        raise NotFound(f"{schema.name} has no option {shown(name)}{hint}")

    def _read_value(
        self, option: Option, path: _OptionPath, symbol: Symbol, source: SourceTokens
    ) -> Any:
        """Read the value of an option, and return an options message with only that option set."""
        *outer, field = path
        source.seek(option.value_at)
        if field.message or field.entry:
            message, complete = read_aggregate(source, field, self._scopes, self._classes)
            if not complete:
                self._waiting[symbol] = source
        else:
            value = _read_scalar(source, field)
            message = field.owner(**{field.attribute: [value] if field.repeated else value})
        for field in reversed(outer):
            message = field.owner(**{field.attribute: message})
        return message


def _message_of(field: Field) -> Any:
    """Return the class of `field`, in which the next part of an option's name is looked up."""
    if field.repeated or field.entry:
        raise NotFound(f"the option {option_name(field)} is repeated; set each value as a whole")
    if field.message is None:
        raise NotFound(f"the option {option_name(field)} is not a message, so it has no fields")
    return field.message


def _read_scalar(source: SourceTokens, field: Field) -> Any:
    assert field.scalar
    if not isinstance(field.scalar, EnumSchema):
        return source.scalar(field.scalar)
    members = field.scalar.by_name
    if source.text not in members:
        error = source.expected(f"a member of {field.scalar.name}")
        raise source.error(error.reason + suggestion(source.text, list(members)), source.at)
    return members[source.take()]


def _paths_in(message: Any, path: _OptionPath) -> set[_OptionPath]:
    """Return the path of each field that is set in `message`, at any depth, below `path`."""
    paths = set()
    for field, value in held_fields(message):
        paths.add((*path, field))
        if field.message and field.presence and value is not None:
            paths |= _paths_in(value, (*path, field))
    return paths

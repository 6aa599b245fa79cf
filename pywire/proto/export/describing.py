"""Builds a file's descriptor from classes, as protoc would build it from an equivalent `.proto`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from pywire.binary.writer import encode
from pywire.errors import SchemaError
from pywire.model.enums import EnumSchema
from pywire.model.fields import Field, camel_case
from pywire.model.schema import Schema, full_name
from pywire.model.services import Service
from pywire.proto.export.docstrings import AttributeDocstrings, class_docstring
from pywire.proto.export.outline import PlacedNode
from pywire.proto.export.syntax_choice import (
    ExportedDeclaration,
    Extension,
    choose_syntax,
    features_of,
    file_features,
    own_fields,
)
from pywire.proto.linking.features import (
    DEFAULTS,
    EDITIONS,
    PROTO2,
    PROTO3,
    Features,
    edition_number,
)
from pywire.proto.parsing.implied_parts import TYPES, add_synthetic_oneofs, default_text, map_entry
from pywire.schemas import google
from pywire.schemas.google import DescriptorProto, FieldDescriptorProto, FileDescriptorProto
from pywire.wire import MAX_FIELD_NUMBER, WireType, encode_field

_Label, _Type = FieldDescriptorProto.Label, FieldDescriptorProto.Type

_JSON_NAME_FILE, _JSON_NAME_NUMBER = "google/protobuf/json_enumvalue_options.proto", 998


def describe_file(
    name: str,
    declarations: Sequence[ExportedDeclaration],
    syntax: str | None = None,
    docstrings: AttributeDocstrings | None = None,
) -> FileDescriptorProto:
    """Return the descriptor of a file with these declarations. The caller adds the imports.

    All `declarations` belong to one package. The list includes nested types, and the full names
    tell which type is nested in which. By default, the simplest syntax that fits is chosen. If
    `docstrings` is given, the docstrings of the classes become comments.
    """
    describer = _Describer(declarations, syntax or choose_syntax(declarations), docstrings)
    return describer.file(name)


class _Describer:
    def __init__(
        self,
        declarations: Sequence[ExportedDeclaration],
        syntax: str,
        docstrings: AttributeDocstrings | None,
    ) -> None:
        self._syntax = syntax
        self._features = file_features(declarations)
        self._docstrings = docstrings
        self._file = FileDescriptorProto()
        self._comments = google.SourceCodeInfo()
        self._by_scope: dict[str, list[ExportedDeclaration]] = defaultdict(list)
        for declaration in declarations:
            self._by_scope[declaration.name.rpartition(".")[0]].append(declaration)

    def file(self, name: str) -> FileDescriptorProto:
        file = self._file
        file.name = name
        file.package = min(self._by_scope, key=len) or None  # The outermost scope.
        if self._syntax == PROTO3:
            file.syntax = PROTO3
        elif self._syntax in EDITIONS:
            file.syntax, file.edition = "editions", edition_number(self._syntax)
            if features := _feature_set(self._features, DEFAULTS[self._syntax]):
                file.options = google.FileOptions(features=features)
        self._fill_scope(PlacedNode(file, file.package or "", ()), "message_type")
        file.source_code_info = self._comments if self._comments.location else None
        return file

    def _fill_scope(self, scope: PlacedNode, messages: str) -> None:
        """Add the declarations that are directly inside `scope`, which is a file or a message.

        `messages` is the attribute in which the descriptor of `scope` lists messages.
        """
        for each in self._by_scope.get(scope.name, ()):
            name = each.name.rpartition(".")[2]
            if isinstance(each, Extension):
                field = self._field(each.field)
                field.extendee = f".{full_name(each.field.owner)}"
                self._comment(scope.add("extension", field), each.field.owner, each.field.attribute)
            elif isinstance(each, Service):
                scope.add("service", _service(name, each))
            elif isinstance(each, EnumSchema):
                self._fill_enum(scope.add("enum_type", google.EnumDescriptorProto(name=name)), each)
            else:
                self._fill_message(scope.add(messages, DescriptorProto(name=name)), each)

    def _fill_enum(self, enum: PlacedNode, schema: EnumSchema) -> None:
        schema.validate()
        if not schema.closed and 0 not in schema.by_number:
            advice = "add one, or declare it with closed=True"
            raise SchemaError(f"{schema.name}: an open enum needs a member that is 0; {advice}")
        self._comment(enum, schema.cls)
        attributes = dict(zip(schema.by_name, schema.cls.__members__, strict=True))
        # In a `.proto`, an unset field has the value of the first member, so put that member first.
        for name, member in sorted(schema.by_name.items(), key=lambda item: item[1] != schema.zero):
            value = google.EnumValueDescriptorProto(name=name, number=int(member))
            if schema.json_names[member] != schema.names[member]:
                value.options = _json_name_option(schema.json_names[member])
                self._file.option_dependency = [_JSON_NAME_FILE]
            self._comment(enum.add("value", value), schema.cls, attributes[name])
        aliased = len(schema.by_number) < len(schema.by_name) or None
        enum.descriptor.options = self._options(google.EnumOptions, schema, allow_alias=aliased)

    def _fill_message(self, part: PlacedNode, schema: Schema) -> None:
        self._comment(part, schema.cls)
        self._fill_scope(part, "nested_type")
        message = part.descriptor
        oneofs = {name: index for index, name in enumerate(schema.oneofs)}
        message.oneof_decl = [google.OneofDescriptorProto(name=name) for name in oneofs]
        for field in own_fields(schema):
            described = self._field(field)
            if field.oneof:
                described.oneof_index = oneofs[field.oneof]
            if field.entry:
                entry = _map_entry(described, [*map(self._field, field.entry)])
                described.type = _Type.TYPE_MESSAGE
                described.type_name = f".{part.add('nested_type', entry).name}"
            self._comment(part.add("field", described), schema.cls, field.attribute)
        add_synthetic_oneofs(message)
        message.reserved_name = list(schema.reservations.names)
        message.reserved_range = _reserved_ranges(schema)
        message.extension_range = list(_extension_ranges(schema, message.reserved_range))
        message.options = self._options(
            google.MessageOptions, schema, message_set_wire_format=schema.message_set or None
        )

    def _field(self, field: Field) -> FieldDescriptorProto:
        name = (field.extension or field.name).rpartition(".")[2]
        json_name = camel_case(name) if field.extension else field.json_name
        described = FieldDescriptorProto(name=name, number=field.number, json_name=json_name)
        described.label = _Label.LABEL_OPTIONAL
        if field.repeated or field.entry:
            described.label = _Label.LABEL_REPEATED
        elif field.required and self._syntax == PROTO2:
            described.label = _Label.LABEL_REQUIRED
        if not isinstance(field.type, type):
            described.type = TYPES[field.type.name]
        else:
            described.type_name = f".{full_name(field.type)}"
            described.type = _Type.TYPE_MESSAGE if field.message else _Type.TYPE_ENUM
        if field.group and self._syntax == PROTO2:
            described.type = _Type.TYPE_GROUP
        if self._syntax == PROTO3 and features_of(field).get("field_presence") == "EXPLICIT":
            described.proto3_optional = True
        if field.has_default:
            assert field.scalar
            described.default_value = default_text(field.scalar, field.default)
        packed = None
        if field.packable and self._syntax not in EDITIONS:
            packed_by_default = self._syntax == PROTO3
            if field.packed != packed_by_default:
                packed = field.packed
        described.options = self._options(google.FieldOptions, field, packed=packed)
        return described

    def _options(self, cls: type, part: ExportedDeclaration | Field, **options: Any) -> Any:
        """Return the options message of class `cls` for `part`, or `None` if nothing is set.

        In an edition, the options include each feature in which `part` differs from the file.
        """
        if self._syntax in EDITIONS:
            options["features"] = _feature_set(features_of(part), self._features)
        return cls(**options) if any(value is not None for value in options.values()) else None

    def _comment(self, part: PlacedNode, cls: type, attribute: str = "") -> None:
        """Record the docstring of `cls`, or of its `attribute`, as the comment of `part`."""
        if self._docstrings is None:
            return
        text = self._docstrings.find(cls, attribute) if attribute else class_docstring(cls)
        if text:
            lines = "".join(f" {line}".rstrip() + "\n" for line in text.split("\n"))
            # There is no source to point into, but a location must have a span.
            place = google.SourceCodeInfo.Location(path=[*part.path], span=[0, 0, 0])
            place.leading_comments = lines
            self._comments.location.append(place)


def _service(name: str, service: Service) -> google.ServiceDescriptorProto:
    methods = [
        google.MethodDescriptorProto(
            name=method.name,
            input_type=f".{full_name(method.request)}",
            output_type=f".{full_name(method.response)}",
            client_streaming=method.client_streaming or None,
            server_streaming=method.server_streaming or None,
        )
        for method in service.methods.values()
    ]
    return google.ServiceDescriptorProto(name=name, method=methods)


def _json_name_option(name: str) -> google.EnumValueOptions:
    """Return the options that give an enum member this name in JSON.

    The option is an extension, so the bundled options class holds it as an unknown field.
    """
    option = encode(google.JsonEnumValueOptions(string=name))
    unknown = encode_field(_JSON_NAME_NUMBER, WireType.LEN, option)
    return google.EnumValueOptions(unknown_fields=unknown)


def _feature_set(needed: Features, inherited: Features) -> google.FeatureSet | None:
    """Return the features of `needed` that differ from `inherited`, or `None` if none differ."""
    fields = google.FeatureSet.__schema__.by_name
    own = {name: fields[name].type[v] for name, v in needed.items() if v != inherited[name]}
    return google.FeatureSet(**own) if own else None


def _map_entry(field: FieldDescriptorProto, parts: list[FieldDescriptorProto]) -> DescriptorProto:
    """Return the entry message of a map. `parts`, the key and the value, get the map's features."""
    for part in parts:
        part.proto3_optional, part.options = None, field.options
    return map_entry(field.name or "", parts)


def _reserved_ranges(schema: Schema) -> list[DescriptorProto.ReservedRange]:
    """Return the numbers that a class reserves, as sorted ranges for a descriptor.

    A class may reserve a number twice, or a number that no field could have. A `.proto` may not, so
    such numbers are dropped. This does not use the ranges of `schema.reservations`, which joins
    neighbours: `reserved=[4, 5]` is to be printed as `reserved 4, 5;` and not as `4 to 5`.
    """
    spans = []
    for each in schema.reserved:
        if isinstance(each, int):
            spans.append((each, each + 1))
        elif isinstance(each, range) and each.step == 1:
            spans.append((each.start, each.stop))
        elif isinstance(each, range):
            spans += [(number, number + 1) for number in each]
    ranges, lowest_free = [], 1
    for start, end in sorted(spans):
        start, end = max(start, lowest_free), min(end, MAX_FIELD_NUMBER + 1)
        if start < end:
            ranges.append(DescriptorProto.ReservedRange(start=start, end=end))
            lowest_free = end
    return ranges


def _extension_ranges(
    schema: Schema, reserved: list[DescriptorProto.ReservedRange]
) -> Iterator[DescriptorProto.ExtensionRange]:
    """Yield ranges of field numbers that include the numbers of all extensions of a class.

    A message in a `.proto` must say which numbers its extensions may use, as in
    `extensions 100 to 199;`. A Python class does not say that, so the ranges are made up here.
    Extensions share a range unless an ordinary field or a reserved number lies between them.
    """
    used = [(field.number, bool(field.extension)) for field in schema.fields]
    used += [(each.start or 0, False) for each in reserved]
    for are_extensions, run in groupby(sorted(used), key=lambda use: use[1]):
        if are_extensions:
            numbers = [number for number, _ in run]
            yield DescriptorProto.ExtensionRange(start=numbers[0], end=numbers[-1] + 1)

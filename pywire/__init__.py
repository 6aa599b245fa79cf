"""Protocol Buffers in pure Python, with no protoc step and no generated code.

Protocol Buffers (protobuf) is a compact format for structured data. A schema describes each type of
message, and gives every field a name, a number and a type. In pywire, a type of message is a
dataclass. Write the class by hand, or let `load_proto` make it from a `.proto` file. `encode` then
turns a message into bytes, and `decode` turns bytes into a message.

This module only lists the public names. Each name is imported when it is first used.

To read the source, start with `wire` (the bytes, with no schema), then `model` (the message
classes), and then `binary` (`decode` and `encode`). docs/architecture.md lists the other packages.
"""

from typing import TYPE_CHECKING

from pywire.lazy import lazy_exports

__version__ = "0.3.0"

if TYPE_CHECKING:
    from pywire.binary.merging import merge as merge
    from pywire.binary.reader import decode as decode
    from pywire.binary.writer import encode as encode
    from pywire.compare.changes import Change as Change, diff as diff
    from pywire.compare.compat.versions import compat as compat
    from pywire.conversion.converting import convert as convert
    from pywire.conversion.schemas import write_schema as write_schema
    from pywire.dicts.reader import from_dict as from_dict
    from pywire.dicts.writer import to_dict as to_dict
    from pywire.errors import (
        DecodeError as DecodeError,
        EncodeError as EncodeError,
        ParseError as ParseError,
        PywireError as PywireError,
        SchemaError as SchemaError,
    )
    from pywire.files.element_streams import read_elements as read_elements
    from pywire.files.reading import guess_type as guess_type, load as load
    from pywire.files.streams import StreamDecoder as StreamDecoder, read_stream as read_stream
    from pywire.files.writing import dump as dump, frame as frame, write_stream as write_stream
    from pywire.model.declarations import (
        field as field,
        mapping as mapping,
        optional as optional,
        repeated as repeated,
    )
    from pywire.model.editing import (
        drop_unknown as drop_unknown,
        ensure as ensure,
        get_extension as get_extension,
        set_extension as set_extension,
        set_field as set_field,
        value_or_default as value_or_default,
        which_oneof as which_oneof,
    )
    from pywire.model.enums import Enum as Enum, enum_value as enum_value
    from pywire.model.fields import Field as Field
    from pywire.model.message import Message as Message
    from pywire.model.path_access import get_path as get_path, set_path as set_path
    from pywire.model.registry import Registry as Registry
    from pywire.model.scalars import (
        BOOL as BOOL,
        BYTES as BYTES,
        DOUBLE as DOUBLE,
        FIXED32 as FIXED32,
        FIXED64 as FIXED64,
        FLOAT as FLOAT,
        INT32 as INT32,
        INT64 as INT64,
        SFIXED32 as SFIXED32,
        SFIXED64 as SFIXED64,
        SINT32 as SINT32,
        SINT64 as SINT64,
        STRING as STRING,
        UINT32 as UINT32,
        UINT64 as UINT64,
    )
    from pywire.model.schema import fields as fields, full_name as full_name
    from pywire.model.services import Method as Method, Service as Service
    from pywire.proto.export.descriptor_sets import to_descriptor_set as to_descriptor_set
    from pywire.proto.loading.load import (
        load_descriptor_set as load_descriptor_set,
        load_proto as load_proto,
    )
    from pywire.proto.reflection import options as options
    from pywire.protojson.reader import from_json as from_json
    from pywire.protojson.writer import to_json as to_json
    from pywire.text.reader import from_text as from_text
    from pywire.text.writer import to_text as to_text

    # These load on first use too, as in `import pywire; pywire.rpc`.
    from . import fuzz, lab, rpc, tables, tensorflow, wellknown, wire  # noqa: F401
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "binary.merging": "merge",
            "binary.reader": "decode",
            "binary.writer": "encode",
            "compare.changes": "Change diff",
            "compare.compat.versions": "compat",
            "conversion.converting": "convert",
            "conversion.schemas": "write_schema",
            "dicts.reader": "from_dict",
            "dicts.writer": "to_dict",
            "errors": "DecodeError EncodeError ParseError PywireError SchemaError",
            "files.element_streams": "read_elements",
            "files.reading": "guess_type load",
            "files.streams": "StreamDecoder read_stream",
            "files.writing": "dump frame write_stream",
            "model.declarations": "field mapping optional repeated",
            "model.editing": "drop_unknown ensure get_extension set_extension set_field "
            "value_or_default which_oneof",
            "model.enums": "Enum enum_value",
            "model.fields": "Field",
            "model.message": "Message",
            "model.path_access": "get_path set_path",
            "model.registry": "Registry",
            "model.scalars": "BOOL BYTES DOUBLE FIXED32 FIXED64 FLOAT INT32 INT64 SFIXED32 "
            "SFIXED64 SINT32 SINT64 STRING UINT32 UINT64",
            "model.schema": "fields full_name",
            "model.services": "Method Service",
            "proto.export.descriptor_sets": "to_descriptor_set",
            "proto.loading.load": "load_descriptor_set load_proto",
            "proto.reflection": "options",
            "protojson.reader": "from_json",
            "protojson.writer": "to_json",
            "text.reader": "from_text",
            "text.writer": "to_text",
        },
    )

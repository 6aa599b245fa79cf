"""grpc/reflection/v1alpha/reflection.proto: the same as v1, in another package."""

from __future__ import annotations

from pywire import BYTES, INT32, STRING, Message, Method, Service, field, optional, repeated
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class ExtensionRequest(Message, name="grpc.reflection.v1alpha.ExtensionRequest"):
    """Names an extension by the message that it extends and by its number."""

    containing_type: str = field(1, STRING)
    extension_number: int = field(2, INT32)


@dataclass(kw_only=True)
class ServerReflectionRequest(Message, name="grpc.reflection.v1alpha.ServerReflectionRequest"):
    """A request for part of a server's schema. The text of `list_services` is ignored."""

    host: str = field(1, STRING)
    file_by_filename: str | None = optional(3, STRING, oneof="message_request")
    file_containing_symbol: str | None = optional(4, STRING, oneof="message_request")
    file_containing_extension: ExtensionRequest | None = optional(
        5, ExtensionRequest, oneof="message_request"
    )
    all_extension_numbers_of_type: str | None = optional(6, STRING, oneof="message_request")
    list_services: str | None = optional(7, STRING, oneof="message_request")


@dataclass(kw_only=True)
class FileDescriptorResponse(Message, name="grpc.reflection.v1alpha.FileDescriptorResponse"):
    """Encoded `FileDescriptorProto`s: the file that was asked for, then any of its imports."""

    file_descriptor_proto: list[bytes] = repeated(1, BYTES)


@dataclass(kw_only=True)
class ExtensionNumberResponse(Message, name="grpc.reflection.v1alpha.ExtensionNumberResponse"):
    """The numbers of all extensions of one message."""

    base_type_name: str = field(1, STRING)
    extension_number: list[int] = repeated(2, INT32)


@dataclass(kw_only=True)
class ServiceResponse(Message, name="grpc.reflection.v1alpha.ServiceResponse"):
    """The full name of one service."""

    name: str = field(1, STRING)


@dataclass(kw_only=True)
class ListServiceResponse(Message, name="grpc.reflection.v1alpha.ListServiceResponse"):
    """The services of a server."""

    service: list[ServiceResponse] = repeated(1, ServiceResponse)


@dataclass(kw_only=True)
class ErrorResponse(Message, name="grpc.reflection.v1alpha.ErrorResponse"):
    """Why a request failed. The code is the number of a gRPC status."""

    error_code: int = field(1, INT32)
    error_message: str = field(2, STRING)


@dataclass(kw_only=True)
class ServerReflectionResponse(Message, name="grpc.reflection.v1alpha.ServerReflectionResponse"):
    """The response to one request."""

    valid_host: str = field(1, STRING)
    original_request: ServerReflectionRequest | None = optional(2, ServerReflectionRequest)
    file_descriptor_response: FileDescriptorResponse | None = optional(
        4, FileDescriptorResponse, oneof="message_response"
    )
    all_extension_numbers_response: ExtensionNumberResponse | None = optional(
        5, ExtensionNumberResponse, oneof="message_response"
    )
    list_services_response: ListServiceResponse | None = optional(
        6, ListServiceResponse, oneof="message_response"
    )
    error_response: ErrorResponse | None = optional(7, ErrorResponse, oneof="message_response")


SERVER_REFLECTION = Service(
    "grpc.reflection.v1alpha.ServerReflection",
    [
        Method(
            "ServerReflectionInfo",
            ServerReflectionRequest,
            ServerReflectionResponse,
            client_streaming=True,
            server_streaming=True,
        )
    ],
)

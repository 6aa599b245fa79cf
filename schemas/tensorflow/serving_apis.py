"""The requests and responses of TensorFlow Serving's Predict and GetModelMetadata."""

from __future__ import annotations

from pywire import (
    BOOL,
    BYTES,
    INT32,
    INT64,
    STRING,
    Enum,
    Message,
    field,
    mapping,
    optional,
    repeated,
)
from pywire.schemas.decorator import dataclass
from pywire.schemas.google import Any, Int64Value
from pywire.schemas.tensorflow.meta_graph import SignatureDef
from pywire.schemas.tensorflow.tensor import TensorProto


@dataclass(kw_only=True)
class ModelSpec(Message, name="tensorflow.serving.ModelSpec"):
    """Which model, version and signature a request is for."""

    name: str = field(1, STRING)
    version: Int64Value | None = optional(2, Int64Value, oneof="version_choice")
    version_label: str | None = optional(4, STRING, oneof="version_choice")
    signature_name: str = field(3, STRING)


@dataclass(kw_only=True)
class PredictStreamedOptions(Message, name="tensorflow.serving.PredictStreamedOptions"):
    """How one request is split over several messages of a stream."""

    class RequestState(Enum, name="tensorflow.serving.PredictStreamedOptions.RequestState"):
        """The place of a message within a split request."""

        NONE = 0
        SPLIT = 1
        END_SPLIT = 2
        CANCEL = 3

    request_state: RequestState = field(1, RequestState)
    split_dimensions: dict[str, int] = mapping(2, STRING, INT32)
    return_single_response: bool = field(3, BOOL)


@dataclass(kw_only=True)
class PredictRequest(Message, name="tensorflow.serving.PredictRequest", reserved=[4]):
    """The inputs of a signature, by name."""

    @dataclass(kw_only=True)
    class RequestOptions(Message, name="tensorflow.serving.PredictRequest.RequestOptions"):
        """Settings for one request, mostly for models that generate text."""

        class DeterministicMode(
            Enum, name="tensorflow.serving.PredictRequest.RequestOptions.DeterministicMode"
        ):
            """What the server does so that a request gives the same answer each time."""

            DETERMINISTIC_MODE_UNSPECIFIED = 0
            FIXED_DECODER_SLOT = 1

        client_id: bytes | None = optional(1, BYTES)
        deterministic_mode: DeterministicMode | None = optional(2, DeterministicMode)
        return_additional_arrays_from_prefill: bool | None = optional(3, BOOL)
        return_stoptokens: list[int] = repeated(4, INT64)
        return_all_stoptokens: bool | None = optional(9, BOOL)
        max_cache_length: int | None = optional(6, INT64)

    model_spec: ModelSpec | None = optional(1, ModelSpec)
    inputs: dict[str, TensorProto] = mapping(2, STRING, TensorProto)
    output_filter: list[str] = repeated(3, STRING)
    predict_streamed_options: PredictStreamedOptions | None = optional(5, PredictStreamedOptions)
    client_id: bytes | None = optional(6, BYTES)
    request_options: RequestOptions | None = optional(7, RequestOptions)


@dataclass(kw_only=True)
class PredictResponse(Message, name="tensorflow.serving.PredictResponse"):
    """The outputs of a signature, and the model that computed them."""

    model_spec: ModelSpec | None = optional(2, ModelSpec)
    outputs: dict[str, TensorProto] = mapping(1, STRING, TensorProto)


@dataclass(kw_only=True)
class SignatureDefMap(Message, name="tensorflow.serving.SignatureDefMap"):
    """The signatures of a model: its metadata under the key `signature_def`."""

    signature_def: dict[str, SignatureDef] = mapping(1, STRING, SignatureDef)


@dataclass(kw_only=True)
class GetModelMetadataRequest(Message, name="tensorflow.serving.GetModelMetadataRequest"):
    """Asks for kinds of metadata, such as `signature_def`."""

    model_spec: ModelSpec | None = optional(1, ModelSpec)
    metadata_field: list[str] = repeated(2, STRING)


@dataclass(kw_only=True)
class GetModelMetadataResponse(Message, name="tensorflow.serving.GetModelMetadataResponse"):
    """A message for each kind of metadata that was asked for."""

    model_spec: ModelSpec | None = optional(1, ModelSpec)
    metadata: dict[str, Any] = mapping(2, STRING, Any)

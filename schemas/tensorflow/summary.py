"""The values that TensorBoard shows."""

from __future__ import annotations

from pywire import (
    BYTES,
    DOUBLE,
    FLOAT,
    INT32,
    INT64,
    STRING,
    Enum,
    Message,
    field,
    optional,
    repeated,
)
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.tensor import TensorProto


class DataClass(Enum, name="tensorflow.DataClass"):
    """The kind of data at each step of a time series."""

    DATA_CLASS_UNKNOWN = 0
    DATA_CLASS_SCALAR = 1
    DATA_CLASS_TENSOR = 2
    DATA_CLASS_BLOB_SEQUENCE = 3


@dataclass(kw_only=True)
class SummaryMetadata(Message, name="tensorflow.SummaryMetadata"):
    """How TensorBoard is to treat the values of a tag."""

    @dataclass(kw_only=True)
    class PluginData(Message, name="tensorflow.SummaryMetadata.PluginData"):
        """The plugin that shows a tag, and that plugin's own settings."""

        plugin_name: str = field(1, STRING)
        content: bytes = field(2, BYTES)

    plugin_data: PluginData | None = optional(1, PluginData)
    display_name: str = field(2, STRING)
    summary_description: str = field(3, STRING)
    data_class: DataClass = field(4, DataClass)


@dataclass(kw_only=True)
class HistogramProto(Message, name="tensorflow.HistogramProto"):
    """Counts of values in buckets, each bucket given by its upper limit."""

    min: float = field(1, DOUBLE)
    max: float = field(2, DOUBLE)
    num: float = field(3, DOUBLE)
    sum: float = field(4, DOUBLE)
    sum_squares: float = field(5, DOUBLE)
    bucket_limit: list[float] = repeated(6, DOUBLE)
    bucket: list[float] = repeated(7, DOUBLE)


@dataclass(kw_only=True)
class Summary(Message, name="tensorflow.Summary"):
    """Tagged values for TensorBoard to show."""

    @dataclass(kw_only=True)
    class Image(Message, name="tensorflow.Summary.Image"):
        """An encoded picture and its dimensions."""

        height: int = field(1, INT32)
        width: int = field(2, INT32)
        colorspace: int = field(3, INT32)
        encoded_image_string: bytes = field(4, BYTES)

    @dataclass(kw_only=True)
    class Audio(Message, name="tensorflow.Summary.Audio"):
        """An encoded sound and its format."""

        sample_rate: float = field(1, FLOAT)
        num_channels: int = field(2, INT64)
        length_frames: int = field(3, INT64)
        encoded_audio_string: bytes = field(4, BYTES)
        content_type: str = field(5, STRING)

    @dataclass(kw_only=True)
    class Value(Message, name="tensorflow.Summary.Value"):
        """One tagged value: a number, image, histogram, sound or tensor."""

        node_name: str = field(7, STRING)
        tag: str = field(1, STRING)
        metadata: SummaryMetadata | None = optional(9, SummaryMetadata)
        simple_value: float | None = optional(2, FLOAT, oneof="value")
        obsolete_old_style_histogram: bytes | None = optional(3, BYTES, oneof="value")
        image: Summary.Image | None = optional(4, lambda: Summary.Image, oneof="value")
        histo: HistogramProto | None = optional(5, HistogramProto, oneof="value")
        audio: Summary.Audio | None = optional(6, lambda: Summary.Audio, oneof="value")
        tensor: TensorProto | None = optional(8, TensorProto, oneof="value")

    value: list[Value] = repeated(1, Value)

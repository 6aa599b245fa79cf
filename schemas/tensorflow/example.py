"""Training records, as TFRecord files hold them."""

from __future__ import annotations

from pywire import BYTES, FLOAT, INT64, STRING, Message, mapping, optional, repeated
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class BytesList(Message, name="tensorflow.BytesList"):
    """The values of a feature that holds strings."""

    value: list[bytes] = repeated(1, BYTES)


@dataclass(kw_only=True)
class FloatList(Message, name="tensorflow.FloatList"):
    """The values of a feature that holds floats."""

    value: list[float] = repeated(1, FLOAT)


@dataclass(kw_only=True)
class Int64List(Message, name="tensorflow.Int64List"):
    """The values of a feature that holds integers."""

    value: list[int] = repeated(1, INT64)


@dataclass(kw_only=True)
class Feature(Message, name="tensorflow.Feature"):
    """The values of one feature, all of one kind."""

    bytes_list: BytesList | None = optional(1, BytesList, oneof="kind")
    float_list: FloatList | None = optional(2, FloatList, oneof="kind")
    int64_list: Int64List | None = optional(3, Int64List, oneof="kind")


@dataclass(kw_only=True)
class Features(Message, name="tensorflow.Features"):
    """Values by feature name."""

    feature: dict[str, Feature] = mapping(1, STRING, Feature)


@dataclass(kw_only=True)
class Example(Message, name="tensorflow.Example"):
    """One training record: values by feature name."""

    features: Features | None = optional(1, Features)


@dataclass(kw_only=True)
class FeatureList(Message, name="tensorflow.FeatureList"):
    """The values of one feature at each step of a sequence."""

    feature: list[Feature] = repeated(1, Feature)


@dataclass(kw_only=True)
class FeatureLists(Message, name="tensorflow.FeatureLists"):
    """Sequences by feature name."""

    feature_list: dict[str, FeatureList] = mapping(1, STRING, FeatureList)


@dataclass(kw_only=True)
class SequenceExample(Message, name="tensorflow.SequenceExample"):
    """A record with features for a whole sequence, and features for each step of it."""

    context: Features | None = optional(1, Features)
    feature_lists: FeatureLists | None = optional(2, FeatureLists)

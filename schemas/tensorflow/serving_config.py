"""The `models.config` file of TensorFlow Serving."""

from __future__ import annotations

from pywire import (
    BOOL,
    DOUBLE,
    INT32,
    INT64,
    STRING,
    UINT32,
    Enum,
    Message,
    field,
    mapping,
    optional,
    repeated,
)
from pywire.schemas.decorator import dataclass
from pywire.schemas.google import Any

_SOURCE = "tensorflow.serving.FileSystemStoragePathSourceConfig"


@dataclass(kw_only=True)
class FileSystemStoragePathSourceConfig(Message, name=_SOURCE, reserved=[1, 2]):
    """The folders that a server watches for new versions of models."""

    @dataclass(kw_only=True)
    class ServableVersionPolicy(Message, name=f"{_SOURCE}.ServableVersionPolicy"):
        """Which of the versions in a folder are served."""

        @dataclass(kw_only=True)
        class Latest(Message, name=f"{_SOURCE}.ServableVersionPolicy.Latest"):
            """The versions with the highest numbers."""

            num_versions: int = field(1, UINT32)

        @dataclass(kw_only=True)
        class All(Message, name=f"{_SOURCE}.ServableVersionPolicy.All"):
            """Every version."""

        @dataclass(kw_only=True)
        class Specific(Message, name=f"{_SOURCE}.ServableVersionPolicy.Specific"):
            """The versions that are listed."""

            versions: list[int] = repeated(1, INT64)

        latest: Latest | None = optional(100, Latest, oneof="policy_choice")
        all: All | None = optional(101, All, oneof="policy_choice")
        specific: Specific | None = optional(102, Specific, oneof="policy_choice")

    @dataclass(kw_only=True)
    class ServableToMonitor(Message, name=f"{_SOURCE}.ServableToMonitor", reserved=[3]):
        """One model, and the folder that holds its versions."""

        servable_name: str = field(1, STRING)
        base_path: str = field(2, STRING)
        servable_version_policy: FileSystemStoragePathSourceConfig.ServableVersionPolicy | None = (
            optional(4, lambda: FileSystemStoragePathSourceConfig.ServableVersionPolicy)
        )

    servables: list[ServableToMonitor] = repeated(5, ServableToMonitor)
    file_system_poll_wait_seconds: int = field(3, INT64)
    fail_if_zero_versions_at_startup: bool = field(4, BOOL)
    servable_versions_always_present: bool = field(6, BOOL)


@dataclass(kw_only=True)
class LogCollectorConfig(Message, name="tensorflow.serving.LogCollectorConfig"):
    """Where logged requests go."""

    type: str = field(1, STRING)
    filename_prefix: str = field(2, STRING)


@dataclass(kw_only=True)
class PerTaskSamplingConfig(Message, name="tensorflow.serving.PerTaskSamplingConfig"):
    """The share of requests that one data centre, or one task in it, logs."""

    dc: str = field(1, STRING)
    task_index: int | None = optional(2, INT32)
    sampling_rate: float = field(3, DOUBLE)


@dataclass(kw_only=True)
class SamplingConfig(Message, name="tensorflow.serving.SamplingConfig"):
    """The share of requests that are logged, and what is logged with them."""

    class Attributes(Enum, name="tensorflow.serving.SamplingConfig.Attributes"):
        """The bits of `attributes`."""

        ATTR_DEFAULT = 0
        ATTR_REQUEST_ORIGIN = 1
        ATTR_REQUEST_CRITICALITY = 2

    sampling_rate: float = field(1, DOUBLE)
    per_task_sampling_configs: list[PerTaskSamplingConfig] = repeated(3, PerTaskSamplingConfig)
    attributes: int = field(2, INT32)


@dataclass(kw_only=True)
class LoggingConfig(Message, name="tensorflow.serving.LoggingConfig"):
    """How the requests to a model are logged."""

    log_collector_config: LogCollectorConfig | None = optional(1, LogCollectorConfig)
    sampling_config: SamplingConfig | None = optional(2, SamplingConfig)
    custom_logging_config: Any | None = optional(3, Any)


class ModelType(Enum, name="tensorflow.serving.ModelType"):
    """The kind of model. Newer files give `model_platform` instead."""

    MODEL_TYPE_UNSPECIFIED = 0
    TENSORFLOW = 1
    OTHER = 2


@dataclass(kw_only=True)
class ModelConfig(Message, name="tensorflow.serving.ModelConfig", reserved=[5, 9]):
    """One model to serve: its name, its folder and its versions."""

    name: str = field(1, STRING)
    base_path: str = field(2, STRING)
    model_type: ModelType = field(3, ModelType)
    model_platform: str = field(4, STRING)
    model_version_policy: FileSystemStoragePathSourceConfig.ServableVersionPolicy | None = optional(
        7, FileSystemStoragePathSourceConfig.ServableVersionPolicy
    )
    version_labels: dict[str, int] = mapping(8, STRING, INT64)
    logging_config: LoggingConfig | None = optional(6, LoggingConfig)


@dataclass(kw_only=True)
class ModelConfigList(Message, name="tensorflow.serving.ModelConfigList"):
    """The models to serve."""

    config: list[ModelConfig] = repeated(1, ModelConfig)


@dataclass(kw_only=True)
class ModelServerConfig(Message, name="tensorflow.serving.ModelServerConfig"):
    """The whole of a `models.config` file."""

    model_config_list: ModelConfigList | None = optional(1, ModelConfigList, oneof="config")
    custom_model_config: Any | None = optional(2, Any, oneof="config")

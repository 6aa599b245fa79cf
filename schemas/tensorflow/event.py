"""The records of TensorBoard logs."""

from __future__ import annotations

from pywire import BYTES, DOUBLE, INT64, STRING, Enum, Message, field, optional
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.summary import Summary


@dataclass(kw_only=True)
class LogMessage(Message, name="tensorflow.LogMessage"):
    """A line of logging within an event file."""

    class Level(Enum, name="tensorflow.LogMessage.Level"):
        """How serious the message is."""

        UNKNOWN = 0
        DEBUGGING = 10
        INFO = 20
        WARN = 30
        ERROR = 40
        FATAL = 50

    level: Level = field(1, Level)
    message: str = field(2, STRING)


@dataclass(kw_only=True)
class SessionLog(Message, name="tensorflow.SessionLog"):
    """Marks the start or end of a training run, or a checkpoint."""

    class SessionStatus(Enum, name="tensorflow.SessionLog.SessionStatus"):
        """Whether the run started, stopped or saved a checkpoint."""

        STATUS_UNSPECIFIED = 0
        START = 1
        STOP = 2
        CHECKPOINT = 3

    status: SessionStatus = field(1, SessionStatus)
    checkpoint_path: str = field(2, STRING)
    msg: str = field(3, STRING)


@dataclass(kw_only=True)
class TaggedRunMetadata(Message, name="tensorflow.TaggedRunMetadata"):
    """The encoded profile of one step, under a tag."""

    tag: str = field(1, STRING)
    run_metadata: bytes = field(2, BYTES)


@dataclass(kw_only=True)
class SourceMetadata(Message, name="tensorflow.SourceMetadata"):
    """Names the library that wrote the event file."""

    writer: str = field(1, STRING)


@dataclass(kw_only=True)
class Event(Message, name="tensorflow.Event"):
    """One record of a TensorBoard log."""

    wall_time: float = field(1, DOUBLE)
    step: int = field(2, INT64)
    file_version: str | None = optional(3, STRING, oneof="what")
    graph_def: bytes | None = optional(4, BYTES, oneof="what")
    summary: Summary | None = optional(5, Summary, oneof="what")
    log_message: LogMessage | None = optional(6, LogMessage, oneof="what")
    session_log: SessionLog | None = optional(7, SessionLog, oneof="what")
    tagged_run_metadata: TaggedRunMetadata | None = optional(8, TaggedRunMetadata, oneof="what")
    meta_graph_def: bytes | None = optional(9, BYTES, oneof="what")
    source_metadata: SourceMetadata | None = optional(10, SourceMetadata)

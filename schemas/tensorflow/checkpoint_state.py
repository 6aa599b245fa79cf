"""The `checkpoint` file of a training folder."""

from __future__ import annotations

from pywire import DOUBLE, STRING, Message, field, repeated
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class CheckpointState(Message, name="tensorflow.CheckpointState"):
    """The latest checkpoint of a folder, and all the checkpoints that are kept, oldest first."""

    model_checkpoint_path: str = field(1, STRING)
    all_model_checkpoint_paths: list[str] = repeated(2, STRING)
    all_model_checkpoint_timestamps: list[float] = repeated(3, DOUBLE)
    last_preserved_timestamp: float = field(4, DOUBLE)

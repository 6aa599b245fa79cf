"""Checkpointing in a TensorFlow 1 graph."""

from __future__ import annotations

from pywire import BOOL, FLOAT, INT32, STRING, Enum, Message, field
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class SaverDef(Message, name="tensorflow.SaverDef"):
    """The nodes that write and read checkpoints, and how many checkpoints to keep."""

    class CheckpointFormatVersion(Enum, name="tensorflow.SaverDef.CheckpointFormatVersion"):
        """The layout of a checkpoint's files."""

        LEGACY = 0
        V1 = 1
        V2 = 2

    filename_tensor_name: str = field(1, STRING)
    save_tensor_name: str = field(2, STRING)
    restore_op_name: str = field(3, STRING)
    max_to_keep: int = field(4, INT32)
    sharded: bool = field(5, BOOL)
    keep_checkpoint_every_n_hours: float = field(6, FLOAT)
    version: CheckpointFormatVersion = field(7, CheckpointFormatVersion)

"""Variables."""

from __future__ import annotations

from pywire import BOOL, INT64, STRING, Enum, Message, field, optional, repeated
from pywire.schemas.decorator import dataclass


class VariableSynchronization(Enum, name="tensorflow.VariableSynchronization"):
    """When the copies of a distributed variable are synchronised."""

    VARIABLE_SYNCHRONIZATION_AUTO = 0
    VARIABLE_SYNCHRONIZATION_NONE = 1
    VARIABLE_SYNCHRONIZATION_ON_WRITE = 2
    VARIABLE_SYNCHRONIZATION_ON_READ = 3


class VariableAggregation(Enum, name="tensorflow.VariableAggregation"):
    """How the updates to a distributed variable are combined."""

    VARIABLE_AGGREGATION_NONE = 0
    VARIABLE_AGGREGATION_SUM = 1
    VARIABLE_AGGREGATION_MEAN = 2
    VARIABLE_AGGREGATION_ONLY_FIRST_REPLICA = 3


@dataclass(kw_only=True)
class SaveSliceInfoDef(Message, name="tensorflow.SaveSliceInfoDef"):
    """The position of a variable within the larger variable that it is a slice of."""

    full_name: str = field(1, STRING)
    full_shape: list[int] = repeated(2, INT64)
    var_offset: list[int] = repeated(3, INT64)
    var_shape: list[int] = repeated(4, INT64)


@dataclass(kw_only=True)
class VariableDef(Message, name="tensorflow.VariableDef"):
    """The nodes that make up a variable. Collections hold this message in encoded form."""

    variable_name: str = field(1, STRING)
    initial_value_name: str = field(6, STRING)
    initializer_name: str = field(2, STRING)
    snapshot_name: str = field(3, STRING)
    save_slice_info_def: SaveSliceInfoDef | None = optional(4, SaveSliceInfoDef)
    is_resource: bool = field(5, BOOL)
    trainable: bool = field(7, BOOL)
    synchronization: VariableSynchronization = field(8, VariableSynchronization)
    aggregation: VariableAggregation = field(9, VariableAggregation)

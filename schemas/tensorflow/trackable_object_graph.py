"""The objects of a checkpoint."""

from __future__ import annotations

from pywire import INT32, STRING, Message, field, optional, repeated
from pywire.schemas.decorator import dataclass
from pywire.schemas.google import BoolValue


@dataclass(kw_only=True)
class RegisteredSaver(Message, name="tensorflow.RegisteredSaver"):
    """The custom saver of an object, and the name that it knows the object by."""

    name: str = field(1, STRING)
    object_name: str = field(2, STRING)


@dataclass(kw_only=True)
class TrackableObjectGraph(Message, name="tensorflow.TrackableObjectGraph"):
    """The objects whose state a checkpoint holds. The first node is the root."""

    @dataclass(kw_only=True)
    class TrackableObject(Message, name="tensorflow.TrackableObjectGraph.TrackableObject"):
        """One object: its edges, and the tensors saved for it."""

        @dataclass(kw_only=True)
        class ObjectReference(
            Message, name="tensorflow.TrackableObjectGraph.TrackableObject.ObjectReference"
        ):
            """A named edge to another object."""

            node_id: int = field(1, INT32)
            local_name: str = field(2, STRING)

        @dataclass(kw_only=True)
        class SerializedTensor(
            Message,
            name="tensorflow.TrackableObjectGraph.TrackableObject.SerializedTensor",
            reserved=[4, "optional_restore"],
        ):
            """A saved tensor, and its key in the checkpoint."""

            name: str = field(1, STRING)
            full_name: str = field(2, STRING)
            checkpoint_key: str = field(3, STRING)

        @dataclass(kw_only=True)
        class SlotVariableReference(
            Message, name="tensorflow.TrackableObjectGraph.TrackableObject.SlotVariableReference"
        ):
            """Links a variable to the state that an optimiser keeps for it."""

            original_variable_node_id: int = field(1, INT32)
            slot_name: str = field(2, STRING)
            slot_variable_node_id: int = field(3, INT32)

        children: list[ObjectReference] = repeated(1, ObjectReference)
        attributes: list[SerializedTensor] = repeated(2, SerializedTensor)
        slot_variables: list[SlotVariableReference] = repeated(3, SlotVariableReference)
        registered_saver: RegisteredSaver | None = optional(4, RegisteredSaver)
        has_checkpoint_values: BoolValue | None = optional(5, BoolValue)

    nodes: list[TrackableObject] = repeated(1, TrackableObject)

"""The identity of a SavedModel."""

from __future__ import annotations

from pywire import STRING, UINT64, Message, field, optional
from pywire.schemas.decorator import dataclass
from pywire.schemas.tensorflow.versions import VersionDef


@dataclass(kw_only=True)
class FingerprintDef(Message, name="tensorflow.FingerprintDef"):
    """Hashes that identify a SavedModel and its parts: the file `fingerprint.pb`."""

    saved_model_checksum: int = field(1, UINT64)
    graph_def_program_hash: int = field(2, UINT64)
    signature_def_hash: int = field(3, UINT64)
    saved_object_graph_hash: int = field(4, UINT64)
    checkpoint_hash: int = field(5, UINT64)
    uuid: str = field(7, STRING)
    version: VersionDef | None = optional(6, VersionDef)

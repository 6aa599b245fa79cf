"""The source locations of nodes. These are proto2 messages, so their strings may hold any bytes."""

from __future__ import annotations

from pywire import FIXED64, INT32, STRING, Message, mapping, optional, repeated
from pywire.schemas.decorator import dataclass


@dataclass(kw_only=True)
class GraphDebugInfo(Message, name="tensorflow.GraphDebugInfo"):
    """Where in the source code each node was made."""

    @dataclass(kw_only=True)
    class FileLineCol(Message, name="tensorflow.GraphDebugInfo.FileLineCol"):
        """One frame of a stack. `file_index` points into `files`."""

        file_index: int | None = optional(1, INT32)
        line: int | None = optional(2, INT32)
        col: int | None = optional(3, INT32)
        func: str | None = optional(4, STRING, validate_utf8=False)
        code: str | None = optional(5, STRING, validate_utf8=False)

    @dataclass(kw_only=True)
    class StackTrace(Message, name="tensorflow.GraphDebugInfo.StackTrace"):
        """A stack, with its frames inline or by id."""

        file_line_cols: list[GraphDebugInfo.FileLineCol] = repeated(
            1, lambda: GraphDebugInfo.FileLineCol
        )
        frame_id: list[int] = repeated(2, FIXED64)

    files: list[str] = repeated(1, STRING, validate_utf8=False)
    frames_by_id: dict[int, FileLineCol] = mapping(4, FIXED64, FileLineCol)
    traces_by_id: dict[int, StackTrace] = mapping(6, FIXED64, StackTrace)
    traces: dict[str, StackTrace] = mapping(2, STRING, StackTrace, validate_utf8=False)
    name_to_trace_id: dict[str, int] = mapping(5, STRING, FIXED64, validate_utf8=False)

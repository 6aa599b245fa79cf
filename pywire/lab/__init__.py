"""See every byte, and write any bytes. Only the grammar and its adapter import `construct`."""

from typing import TYPE_CHECKING

from pywire.lazy import lazy_exports

if TYPE_CHECKING:
    from pywire.lab.assembler import assemble as assemble
    from pywire.lab.constructs import (
        Embedded as Embedded,
        GrammarError as GrammarError,
        Padded as Padded,
    )
    from pywire.lab.disassembler import disassemble as disassemble
    from pywire.lab.explanation import explain as explain
    from pywire.lab.grammar import Record as Record, WireMessage as WireMessage
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "assembler": "assemble",
            "constructs": "Embedded GrammarError Padded",
            "disassembler": "disassemble",
            "explanation": "explain",
            "grammar": "Record WireMessage",
        },
    )

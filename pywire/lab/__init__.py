"""Tools to see every byte of a message, and to write any bytes.

Start with `parts`, which cuts bytes into fields, and `dissection`, which finds the meaning of each
field. With a schema, `dissection` asks `reader_effects` what a decoder would do with the field.
With no schema, it asks `type_guesser` for the field's type. `readings` describes a value as text.

`explaining` prints the fields as an annotated hex dump. `disassembler` prints them as Protoscope, a
text notation for protobuf bytes, and `assembler` turns Protoscope into bytes; both use `literals`.
`on_files` runs these three tools on files. `inference` guesses a schema. `grammar` and `constructs`
describe the wire format for the package `construct`, which no other module imports.
"""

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
    from pywire.lab.explaining.functions import explain as explain, explain_html as explain_html
    from pywire.lab.grammar import Record as Record, WireMessage as WireMessage
    from pywire.lab.inference.functions import infer as infer
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "assembler": "assemble",
            "constructs": "Embedded GrammarError Padded",
            "disassembler": "disassemble",
            "explaining.functions": "explain explain_html",
            "inference.functions": "infer",
            "grammar": "Record WireMessage",
        },
    )

"""Testing protobuf code, for any message class. Only the strategies need Hypothesis."""

from typing import TYPE_CHECKING

from pywire.lazy import lazy_exports

if TYPE_CHECKING:
    from pywire.fuzz.causes import Finding as Finding
    from pywire.fuzz.mutation import mutator as mutator
    from pywire.fuzz.strategies import (
        Malformed as Malformed,
        encodings as encodings,
        malformed as malformed,
        messages as messages,
    )
    from pywire.fuzz.trial import check as check
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "causes": "Finding",
            "mutation": "mutator",
            "strategies": "Malformed encodings malformed messages",
            "trial": "check",
        },
    )

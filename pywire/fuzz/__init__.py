"""Testing protobuf code, for any message class. Only the strategies need Hypothesis."""

from typing import TYPE_CHECKING

from pywire.lazy import lazy_exports

if TYPE_CHECKING:
    from pywire.fuzz.causes.findings import Finding as Finding
    from pywire.fuzz.targets.functions import serve as serve
    from pywire.fuzz.google_classes import mutator as mutator
    from pywire.fuzz.google_strategies import (
        encodings as encodings,
        malformed as malformed,
        messages as messages,
    )
    from pywire.fuzz.reports import Report as Report
    from pywire.fuzz.running import (
        check as check,
        check_command as check_command,
        write_corpus as write_corpus,
    )
    from pywire.fuzz.strategies import Malformed as Malformed
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "causes.findings": "Finding",
            "targets.functions": "serve",
            "google_classes": "mutator",
            "google_strategies": "encodings malformed messages",
            "reports": "Report",
            "running": "check check_command write_corpus",
            "strategies": "Malformed",
        },
    )

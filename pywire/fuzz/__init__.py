"""Tests code that reads and writes protobuf messages, with inputs made for any message class.

`check` and `check_command` send valid and malformed inputs to a parser, and report each fault once,
with its cause. The Hypothesis strategies and `mutator` make inputs for your own tests. Only the
strategies need Hypothesis. docs/fuzzing.md is the manual.

Start with `trial.py`, the main loop. It uses these, in this order:

- `cases.py` decides which inputs a run tries. `generating/` makes their messages, and `formats/`
  writes the messages as binary, JSON or text.
- `targets/` sends an input to the function or command under test.
- `causes/` judges the reply, shrinks a failing input, and finds the cause of the failure.

The public functions are in `running.py` (`check`), `strategies.py` and `mutation.py`. `reports.py`
has the result of a run, `saved.py` the files that are kept between runs, and `google_classes.py`
the conversion from the classes of Google's package.
"""

from typing import TYPE_CHECKING

from pywire.lazy import lazy_exports

if TYPE_CHECKING:
    from pywire.fuzz.causes.findings import Finding as Finding
    from pywire.fuzz.mutation import mutator as mutator
    from pywire.fuzz.reports import Report as Report
    from pywire.fuzz.running import (
        check as check,
        check_command as check_command,
        write_corpus as write_corpus,
    )
    from pywire.fuzz.strategies import (
        Malformed as Malformed,
        encodings as encodings,
        malformed as malformed,
        messages as messages,
    )
    from pywire.fuzz.targets.functions import serve as serve
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "causes.findings": "Finding",
            "targets.functions": "serve",
            "mutation": "mutator",
            "reports": "Report",
            "running": "check check_command write_corpus",
            "strategies": "Malformed encodings malformed messages",
        },
    )

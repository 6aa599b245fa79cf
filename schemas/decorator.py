"""A faster `@dataclass` for the bundled and loaded message classes, to shorten start-up.

The standard decorator spends most of its time generating `__init__`, `__repr__` and `__eq__`. A
message class inherits all three from `Message`, so this decorator does not generate them.
"""

import dataclasses
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dataclasses import dataclass as dataclass
else:
    dataclass = partial(dataclasses.dataclass, init=False, repr=False, eq=False)

"""`dataclass`, for bundled and loaded classes, which a program waits for as it starts.

Most of what the standard decorator costs goes into generating `__init__`, `__repr__` and `__eq__`,
which it then discards because `Message` has them. This one does not generate them.
"""

import dataclasses
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dataclasses import dataclass as dataclass
else:
    dataclass = partial(dataclasses.dataclass, init=False, repr=False, eq=False)

"""Makes the top-level folder `schemas/` importable as `pywire.schemas` in a checkout.

An installed or vendored pywire has that folder inside this package. Python prefers a package to a
module of the same name, so there this file is not used.
"""

import os

__path__ = [os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "schemas")]

"""Runs the command line as `python -m pywire`."""

import sys

from pywire.cli.main import main

sys.exit(main())

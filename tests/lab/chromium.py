"""Starting the system's Chromium, for the tests of the page and for the manual's picture."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NAMES = "chromium", "chromium-browser", "google-chrome"


def find_chromium():
    """The browser that `PYWIRE_CHROMIUM` names, or else one on PATH, or `None`."""
    return os.environ.get("PYWIRE_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def running_chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--disable-quic"]
        )
        yield browser
        browser.close()

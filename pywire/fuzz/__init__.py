"""Hypothesis strategies for any message class: valid messages, odd encodings, and bad bytes."""

from pywire.fuzz.damage import Malformed
from pywire.fuzz.strategies import encodings, malformed, messages

__all__ = ["Malformed", "encodings", "malformed", "messages"]

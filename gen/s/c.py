"""The schema of s/c.proto."""

# ruff: noqa: RUF009, RUF100

from __future__ import annotations

from dataclasses import dataclass

from pywire import Message


@dataclass(kw_only=True)
class C(Message):
    pass

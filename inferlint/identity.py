"""What stays the same of a diagnostic when its model is exported again."""

from __future__ import annotations

import re
from typing import NamedTuple

from inferlint.diagnostics import Diagnostic, joined

_NUMBERING = re.compile(r"[_#]\d+(?![^\W_])|(?<=')\d+(?=')|(?<=\bu)\d+\b|^\d+$")
"""The counters in names: `Reshape_12`, `Add#3`, `'457'` and the fresh symbol `u2`."""


class Identity(NamedTuple):
    code: str
    node: str
    message: str

    @classmethod
    def of(cls, found: Diagnostic) -> Identity:
        node = joined(tuple(_NUMBERING.sub("", label) for label in found.path))
        return cls(found.code, node, _NUMBERING.sub("", found.message))

"""The author's corrections that a world was read with."""

from __future__ import annotations

import contextlib

from ...errors import BadFile
from ...log.corrections import kept_corrections
from ...syntax.corrections import Correction, parse_corrections
from ...world.reasoner import View


def corrections_in(view: View) -> list[Correction]:
    """They belong to no chapter, so show one only beside something that the view may see."""
    found: list[Correction] = []
    for file, text in kept_corrections(view.reasoner.log).items():
        with contextlib.suppress(BadFile):  # a user's own key may look like ours
            found += parse_corrections(text.split("\n"), file)
    return found

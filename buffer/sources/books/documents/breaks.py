"""Whether a line break inside a paragraph starts another paragraph."""

from __future__ import annotations

import re

UNSEEN = "\ufeff\u200b\u2060\u00ad"  # they steer line breaking, and would glue words together
ENDED = re.compile(r"[.!?…:—\"”’'»。][)\]]?\s*$")
_UNFINISHED = re.compile(r"([,;][\"”’']?| (the|an?|of|to|and|Mrs?\.|Dr\.))$")


def runs_on(before: str, after: str) -> bool:
    """Whether a sentence or a quotation goes on across the break, as it does in verse."""
    before, after = before.strip(), after.strip()
    if not before or not after or after[0] in '“"‘—–':
        return False
    in_quotation = before.rfind("“") > before.rfind("”") or before.count('"') % 2 == 1
    is_cut = _UNFINISHED.search(before) or (after[0].islower() and not ENDED.search(before))
    return in_quotation or bool(is_cut)

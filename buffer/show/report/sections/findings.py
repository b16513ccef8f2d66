"""What the continuity checks found."""

from __future__ import annotations

from collections import Counter
from itertools import chain, zip_longest
from typing import Any

from ....common.results import show
from ..study import Study

TITLE = "Findings"
NEEDS = "There are no facts to check yet. Add some with `fabulog import`."
MOST_LISTED, MOST_FACTS = 60, 8


def _listed(study: Study, found: list[Any], what: str) -> list[Any]:
    """Cut a list to the limit, taking from each check in turn so that none is hidden."""
    by_check: dict[str, list[int]] = {}
    for number, finding in enumerate(found):
        by_check.setdefault(show(finding.check), []).append(number)
    in_turn = [n for n in chain(*zip_longest(*by_check.values())) if n is not None]
    kept = study.first(in_turn, MOST_LISTED, f"{what}; `fabulog check` lists them all")
    return [found[number] for number in sorted(kept)]


def build(study: Study) -> dict[str, Any] | None:
    if not study.head:
        return None
    found = study.findings
    return {
        "headline": (len(found), "finding"),
        "tally": Counter(show(violation.check) for violation in found).most_common(),
        "violations": _listed(study, found, "findings"),
        "deliberate": _listed(study, found.deliberate, "deliberate findings"),
        "hints": _listed(study, found.hints, "hints"),
        "notes": found.notes,
        "compared": found.compared,
        "most_facts": MOST_FACTS,
    }

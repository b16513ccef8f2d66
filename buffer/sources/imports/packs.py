"""The rule packs that come with a kind of file, saved in the world that imports one."""

from __future__ import annotations

from collections.abc import Iterable

from ...common.ids import WORLD
from ...common.times import ALWAYS
from ...errors import RuleError
from ...log.record import RULES, VALUE
from ...world.access import Writable, reasoner_of
from ...world.gate import Write
from ...world.items import Draft
from ...world.ruletext import RuleText

PACKS = dict.fromkeys((".xml", ".tei", ".fountain", ".spmd"), "drama")


def save_packs(world: Writable, write: Write, packs: Iterable[str]) -> list[str]:
    """Save these as part of an import, and return any warnings."""
    rules, warnings = reasoner_of(world).rules, []
    for pack in sorted(set(packs)):
        text, saved = f".use {pack}.", write.view().saved_rules()
        if any(row[VALUE] == text for row in saved):
            continue
        try:
            rules.compile(saved, [*rules.added, RuleText.read(text)], rules.functions)
        except RuleError as error:
            warnings.append(f"the pack {pack} was not loaded: it clashes with your rules: {error}")
        else:
            write.admit([Draft(0, WORLD, "rules", text, "literal", valid_from=ALWAYS, op=RULES)])
    return warnings

"""Says what the checks compared in a text, so that silence is not taken for a clean book."""

from __future__ import annotations

from collections.abc import Mapping

from ..world.reasoner import View

_COMPARED = {
    "details": ("detail that is given more than once", "details that are given more than once"),
    "conditions": ("condition or family tie", "conditions and family ties"),
    "deeds": ("deed", "deeds"),
    "speeches": ("speech", "speeches"),
    "deaths": ("death", "deaths"),
    "scenes": ("scene", "scenes"),
    "time_phrases": ("time phrase", "time phrases"),
}
_PASSED_OVER = {
    "declined_chunks": ("chunk that the model did not read", "chunks that the model did not read"),
    "lone_details": ("detail that is given once", "details that are given once"),
    "lone_speeches": ("speech with no known speaker", "speeches with no known speaker"),
    "unread_phrases": ("unclear time phrase", "unclear time phrases"),
}


def _counted(counts: Mapping[str, int], nouns: Mapping[str, tuple[str, str]]) -> list[str]:
    return [f"{n:,} {words[n > 1]}" for what, words in nouns.items() if (n := counts[what])]


def compared(view: View) -> str:
    """It is empty for a world that was read from no text, since all that it says is checked."""
    if not view.call("has_descriptions"):
        is_unread = not view.reasoner.index.head and view.reasoner.log.batches("manuscript:*")
        return "Nothing was compared: no fact was read from the text." if is_unread else ""
    counts = dict(view.call_hooked("examined"))
    found = ", ".join(_counted(counts, _COMPARED))
    rest = ", ".join([*_counted(counts, _PASSED_OVER), "whatever was not read as a fact"])
    start = f"Compared: {found}." if found else "Nothing was compared."
    return f"{start}\nNot compared: {rest}. This is no proof that the text has no other slips."

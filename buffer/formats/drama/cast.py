"""Who is in a play: its cast list, and whoever else a speech or a direction names."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ...common.ids import slug
from .xml_tree import words

_NAME_TAGS = ("persName", "name")
_INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MEMBER = re.compile(r"[A-Z.]+\.([\d.]+|[A-Z][a-z]\w*)")  # as PLAYERS.King is one of PLAYERS
_NO_NAMES = ("", "All", "Both", "Other")


class Role(NamedTuple):
    id: str
    kind: str
    names: list[str]
    sex: str
    line: str


class Cast:
    def __init__(self, root: Element) -> None:
        listed = [e for e in root.iter() if e.tag in ("person", "personGrp") and e.get("id")]
        listed = listed or [e for e in root.iter("role") if e.get("id")]
        # The Folger plays end every id with the play's sign, as in Ophelia_Ham.
        endings = {e.attrib["id"].rpartition("_")[2] for e in listed}
        signed = (
            len(endings) == 1 and len(listed) > 1 and all("_" in e.attrib["id"] for e in listed)
        )
        self._sign = f"_{endings.pop()}" if signed else ""
        self.roles: dict[str, Role] = {}
        self._taken: set[str] = set()
        self._by_name: dict[str, set[str]] = {}
        self._billing = self._billed(root)
        for element in listed:
            key = element.attrib["id"]
            names = [words(e) for e in element if e.tag in _NAME_TAGS]
            names = [words(element)] if element.tag == "role" else names
            self._add(key, element, [name for name in names if name and name != key])

    def _billed(self, root: Element) -> dict[str, str]:
        """A member of a group is called by the name above their speeches, numbered if shared."""
        labels: dict[str, Counter[str]] = defaultdict(Counter)
        for speech in root.iter("sp"):
            key = speech.get("who", "").strip().removeprefix("#")
            if _MEMBER.fullmatch(key.removesuffix(self._sign)):
                label = words(speech.find("speaker")).strip(" .:,").title()
                if label not in _NO_NAMES:
                    labels[key][label] += 1
        bearers: dict[str, list[str]] = defaultdict(list)
        for key, counts in labels.items():
            bearers[counts.most_common(1)[0][0]].append(key)
        return {
            key: f"{label} {number}" if len(keys) > 1 else label
            for label, keys in bearers.items()
            for number, key in enumerate(keys, 1)
        }

    def _add(self, key: str, element: Element, names: list[str]) -> Role:
        if key in self.roles:
            return self.roles[key]
        spelt = _INNER_CAPITAL.sub(" ", key.removesuffix(self._sign))
        spelt = " ".join(re.split(r"[._\s]+", spelt)).strip().title() or key
        base = id_ = f"person:{slug(spelt) or 'unnamed'}"
        count = 1
        while id_ in self._taken:
            id_ = f"{base}_{(count := count + 1)}"
        self._taken.add(id_)
        # A name that is a line of the cast list, shared by several groups, tells none apart.
        if not names or (self._sign and element.tag == "personGrp"):
            names = [self._billing.get(key, spelt)]
        kind = "group" if element.tag == "personGrp" else "person"
        sex = element.get("sex", element.get("gender", "")).lower().replace("unknown", "")
        self.roles[key] = Role(id_, kind, list(dict.fromkeys(names)), sex, element.attrib["@line"])
        for name in (*names, spelt):
            self._by_name.setdefault(slug(name), set()).add(id_)
        return self.roles[key]

    def pointed_at(self, element: Element, attribute: str = "who") -> list[str]:
        """The ids that an element points at. One that the cast list lacks joins the cast."""
        keys = [pointer.rpartition("#")[2] for pointer in element.get(attribute, "").split()]
        return list(dict.fromkeys(self._add(key, element, []).id for key in keys if key))

    def members(self, element: Element) -> list[str]:
        """Those who belong to a group that an element points at."""
        keys = (pointer.rpartition("#")[2] for pointer in element.get("who", "").split())
        groups = tuple(f"{key.removesuffix(self._sign)}." for key in keys if key)
        return [role.id for key, role in self.roles.items() if key.startswith(groups)]

    def speakers(self, speech: Element) -> list[str]:
        """By `who`, or else by the name above the speech."""
        if pointed := self.pointed_at(speech):
            return pointed
        label = words(speech.find("speaker")).strip(" .:,")
        if not slug(label):
            return []
        known = self._by_name.get(slug(label), ())
        return list(known) if len(known) == 1 else [self._add(label, speech, []).id]

    def named_in(self, text: str) -> list[str]:
        """Those named beyond doubt. The longest name wins: Lady Macbeth, not Macbeth."""
        rest, found = f"_{slug_of_all(text)}_", set()
        for name in sorted(self._by_name, key=len, reverse=True):
            if name and f"_{name}_" in rest:
                rest = rest.replace(f"_{name}_", "_|_")
                if len(self._by_name[name]) == 1:
                    found |= self._by_name[name]
        return sorted(found)


def slug_of_all(text: str) -> str:
    """Like `slug`, however long the text, and without owners: "Ada's maid" does not name Ada."""
    unowned = re.sub(r"\w+['’]s\b", " ", text)
    return "_".join(filter(None, map(slug, unowned.split())))

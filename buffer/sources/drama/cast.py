"""Who is in a play: its cast list, and whoever else a speech or a direction names."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ...common.ids import slug
from .directions import Plain
from .mentions import Names
from .xml_tree import words

_NAME_TAGS = ("persName", "name")
_INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MEMBER = re.compile(r"[A-Z.]+\.([\d.]+|[A-Z][a-z]\w*)")  # as PLAYERS.King is one of PLAYERS
_AND = re.compile(r"\s*(?:,|&|/|\b(?:and|und|et|y|e|и)\b)\s*", re.I)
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
        self.is_folger = signed
        self.roles: dict[str, Role] = {}
        self._taken: set[str] = set()
        self._names = Names()
        self._silent: dict[str, tuple[Element, list[str]]] = {}  # only in the printed cast list
        self._billing = self._billed(root)
        printed = {key: (item, name) for item, key, name in _printed(root) if key}
        for element in listed:
            key = element.attrib["id"]
            names = [words(e) for e in element if e.tag in _NAME_TAGS]
            names = [words(element)] if element.tag == "role" else names
            names = [name for name in names if name and name != key]
            if not names and key in printed and key not in self._billing and not signed:
                names = [printed[key][1]]
            self._add(key, element, names)
        self._learn_labels(root)
        for item, key, name in _printed(root):
            self._learn_printed(item, key, name)
        for speech in root.iter("sp"):  # a direction may name someone before they speak
            if not speech.get("who"):
                self.speakers(speech)

    def _learn_labels(self, root: Element) -> None:
        """Learn the labels above speeches as names, since directions use them too."""
        for speech in root.iter("sp"):
            keys, label = _keys(speech, "who"), words(speech.find("speaker")).partition(",")[0]
            if len(keys) == 1 and label.strip(" .").title() not in _NO_NAMES:
                self._names.add_label(label, keys[0])

    def _learn_printed(self, item: Element, key: str, name: str) -> None:
        """Learn the names in a line of the cast list. "Conti, Maler" gives two for one man."""
        parts = [name, *words(item).split(",")]
        known = (
            [key]
            if key in self.roles
            else self._names.keys_in(name) or self._names.keys_of(parts[-1])
        )
        if len(known) != 1 or (key and not self._names.keys_of(name) and key not in self.roles):
            known = [key or name]
            self._silent[known[0]] = item, [name]
        for part in parts:
            if not set(self._names.keys_in(part, inflected=True)) - set(known) or part == name:
                self._names.add(part, known[0])

    def _billed(self, root: Element) -> dict[str, str]:
        """Return a name for each member of a group: their speeches' label, numbered if shared."""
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
        element, names = (element, names) if self._sign else self._silent.get(key, (element, names))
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
            self._names.add(name, key)
        return self.roles[key]

    def pointed_at(self, element: Element, attribute: str = "who") -> list[str]:
        """The ids that an element points at. One that the cast list lacks joins the cast."""
        keys = _keys(element, attribute)
        return list(dict.fromkeys(self._add(key, element, []).id for key in keys))

    def related(self, relation: Element, side: str) -> list[str]:
        """Return the characters on one side of a relation, leaving out links to other things."""
        pointers = relation.get(side, "").split()
        keys = (p.removeprefix("#") for p in pointers if p.startswith("#") or p in self.roles)
        return [self._add(key, relation, []).id for key in keys if key]

    def members(self, element: Element) -> list[str]:
        """Those who belong to a group that an element points at."""
        groups = tuple(f"{key.removesuffix(self._sign)}." for key in _keys(element, "who"))
        return [role.id for key, role in self.roles.items() if key.startswith(groups)]

    def speakers(self, speech: Element) -> list[str]:
        """Return a speech's speakers, from its `who` or else from the name above it."""
        if pointed := self.pointed_at(speech):
            return pointed
        label = words(speech.find("speaker")).strip(" .:,")
        if not slug(label):
            return []
        parts = [part for part in _AND.split(label) if slug(part)]
        if self._names.keys_of(label) or not parts:
            parts = [label]
        elif "," in label:  # what follows a comma may be a direction
            parts = [parts[0], *filter(self._names.keys_of, parts[1:])]
        keys = (
            found[0] if len(found := self._names.keys_of(part)) == 1 else part for part in parts
        )
        # A label such as McBride is a name as it stands, and not two words run together.
        roles = (self._add(k, speech, [k] if _INNER_CAPITAL.search(k) else []) for k in keys)
        return list(dict.fromkeys(role.id for role in roles))

    def plain(self, text: str) -> Plain:
        marked, keys = self._names.marked(text)
        return Plain(marked, _People(self, keys))

    def id_of(self, key: str) -> str:
        return self._add(key, Element("role", {"@line": "1"}), []).id if key else ""


class _People(Sequence[str]):
    """The ids of those whom a direction names. A silent role joins the cast when looked up."""

    def __init__(self, cast: Cast, keys: list[str]) -> None:
        self._cast, self._keys = cast, keys

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, place: Any) -> Any:
        return self._cast.id_of(self._keys[place])


def _keys(element: Element, attribute: str) -> list[str]:
    keys = (pointer.rpartition("#")[2] for pointer in element.get(attribute, "").split())
    return list(filter(None, keys))


def _printed(root: Element) -> Iterator[tuple[Element, str, str]]:
    """Each line of the printed cast list, the key that it gives if any, and its name."""
    for item in root.iter("castItem"):
        role = item.find(".//role")
        name = words(item if role is None else role).partition(",")[0].strip(" .:")
        tags = [item] if role is None else [role, item]
        keys = [key for e in tags for name in ("id", "corresp", "sameAs") for key in _keys(e, name)]
        if slug(name):
            yield item, keys[0] if keys else "", name.title() if name.isupper() else name

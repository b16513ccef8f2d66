"""Turns the plain names in items into ids: those of known things, or new ones."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from ..common.ids import DECLARATION, MIND, WORLD, attribute_name, is_id, slug, spelt_as_id
from ..errors import BadArgument
from ..text import brief
from ..world import standard
from .cells import BadCell
from .directory import LONGEST_NAME, Directory, id_key, name_key

_MEANT_AS_ID = re.compile(r"[^\W\d]\w*:\S|[a-z_]+ ?:")
_KNOWS = re.compile(r"(?:^|/)\s*knows(?:\s*:\s*|\s+)", re.I)
_NOT_NAMES = {WORLD, "-", "–", "—", "?", "??", "???", "n/a", "N/A", "NaN", "NULL", "TBD", "tbd"}
_PRECEDENCE = ("event", "kind", "person", "obj", "place")


class Usage(NamedTuple):
    """What rules/reads/naming.dl says of an attribute."""

    names_thing: bool
    names_nothing: bool
    hints: Mapping[str, Iterable[str]]


def is_name(given: object) -> bool:
    return isinstance(given, str) and len(given) <= LONGEST_NAME and _is_name(given.strip())


@lru_cache(maxsize=65536)
def _is_name(given: str) -> bool:
    if not given:
        return False
    return not (is_id(spelt_as_id(given)) or _MEANT_AS_ID.match(given) or given in _NOT_NAMES)


def minds(frame: object) -> list[str]:
    """Who thinks in a `knows:` frame, outermost first."""
    if not isinstance(frame, str) or not _KNOWS.match(frame):
        return []
    return [mind.strip() for mind in _KNOWS.split(frame)[1:]]


def attribute_of(item: Mapping[str, Any]) -> tuple[str, bool]:
    given = item.get("attribute")
    return _attribute(given) if isinstance(given, str) else ("", False)


@lru_cache(maxsize=4096)
def _attribute(given: str) -> tuple[str, bool]:
    try:
        return standard.spelling(attribute_name(given))
    except BadArgument:
        return "", False


def _thing_named(item: Mapping[str, Any]) -> Any:
    """The value of a fact that is about two things. Among plain names, 101 is a room's name."""
    value = item.get("value")
    return str(value) if type(value) is int and is_name(item.get("entity")) else value


class Names:
    """All items are surveyed before any is resolved, so that their order cannot matter."""

    def __init__(self, directory: Directory, usages: Mapping[str, Usage]) -> None:
        self.directory, self.usages = directory, usages
        self.spellings: dict[str, Counter[str]] = defaultdict(Counter)
        self.hints: dict[str, set[str]] = defaultdict(set)
        self.kinds: dict[str, set[str]] = defaultdict(set)
        self.owners: dict[str, set[str]] = defaultdict(set)  # a label -> who is given it
        self.written_ids: dict[str, set[str]] = defaultdict(set)
        self.found: dict[str, set[str]] = {}
        self.new: dict[str, str] = {}  # id -> key
        self.linked: dict[str, str] = {}  # a name as written -> its id
        self.loose_frames: set[str] = set()
        self.doubt = ""  # set when an ambiguous name is taken for what its file meant before

    def _mentions(self, item: Mapping[str, Any]) -> Iterator[tuple[Any, Iterable[str]]]:
        attribute, swapped = attribute_of(item)
        usage = self.usages[attribute]
        sides = ("value", "entity") if swapped else ("entity", "value")
        yield item.get("entity"), usage.hints[sides[0]]
        if self._holds_thing(item):
            yield _thing_named(item), usage.hints[sides[1]]
        elif isinstance(value := item.get("value"), str) and is_id(value):
            yield value, ()
        yield item.get("source") or item.get("source_doc"), ()
        yield item.get("caused_by"), ("event",)
        for mind in minds(item.get("frame")):
            yield mind, ("person",)

    def _holds_thing(self, item: Mapping[str, Any]) -> bool:
        if (given := item.get("value_type")) is not None:
            return str(given).strip().lower() == "entity"
        return self.usages[attribute_of(item)[0]].names_thing

    def survey(self, items: Iterable[Mapping[str, Any]]) -> None:
        texts: Counter[str] = Counter()
        for item in items:
            for text, hints in self._mentions(item):
                if isinstance(text, str):
                    texts[text] += 1
                    if hints and is_name(text):
                        self.hints[name_key(text)].update(hints)
            entity, value, attribute = item.get("entity"), item.get("value"), attribute_of(item)[0]
            if not isinstance(entity, str):
                continue
            if attribute == "kind" and isinstance(value, str) and is_name(entity):
                self.kinds[name_key(entity)].add(name_key(value))
            labels = item["aliases"] if isinstance(item.get("aliases"), list | tuple) else []
            for label in [*labels, *([value] if attribute in ("name", "alias") else [])]:
                if is_name(label):
                    self.owners[name_key(label)].add(entity)
        for text, count in texts.items():
            if is_name(text):
                self.spellings[name_key(text)][normalize("NFC", " ".join(text.split()))] += count
            elif is_id(id := spelt_as_id(text)) and not id.startswith(DECLARATION):
                self.written_ids[id_key(id)].add(id)
        for key in list(self.spellings):
            self._candidates(key)

    def _labelled(self, key: str) -> tuple[set[str], set[str]]:
        """Follows "X is called Y" back: the ids reached, and the names that lead to none."""
        ids, ends, seen, queue = set[str](), set[str](), {key}, [key]
        for current in queue:
            known = set(self.directory.labels.get(current, ()))
            owners = self.owners.get(current, ())
            known |= {spelt_as_id(owner) for owner in owners if not is_name(owner)}
            further = {name_key(owner) for owner in owners if is_name(owner)} - {current}
            ids |= known
            ends |= set() if known or further else {current}
            queue += further - seen
            seen |= further
        return ids, ends if ids or ends else {min(seen)}

    def _candidates(self, key: str) -> set[str]:
        if key not in self.found:
            ids, ends = self._labelled(key)
            for end in ends:
                ids |= self._unlabelled(end) or {self._mint(end)}
            self.found[key] = self.directory.narrowed(ids)
        return self.found[key]

    def _unlabelled(self, key: str) -> set[str]:
        ids = self.directory.by_id(key) | self.written_ids.get(key, set())
        return ids or self.directory.lesser.get(key, set())

    def _mint(self, key: str) -> str:
        keys = [key, *self._also_called.get(key, ())]
        hints = set[str]().union(*(self.hints.get(each, ()) for each in keys))
        kinds = set[str]().union(*(self.kinds.get(each, ()) for each in keys))
        stated = {space for kind, space in standard.table("kind_hint") if kind in kinds}
        best = next((h for h in _PRECEDENCE if h in hints or (h == "kind" and stated)), "thing")
        name = slug(key)
        if name != key.replace(" ", "_"):  # C++ and C# must not share an id
            name += ("_" if name else "") + hashlib.sha256(ascii(key).encode()).hexdigest()[:6]
        id = f"{min(stated) if best == 'kind' else best}:{name}"
        self.new[id] = key
        return id

    @cached_property
    def _also_called(self) -> dict[str, list[str]]:
        labels = defaultdict(list)
        for label, owners in self.owners.items():
            for owner in owners:
                labels[name_key(owner)].append(label)
        return labels

    def spelling(self, id: str) -> str:
        """A new thing's name: the commonest spelling, and of those the first in sorted order."""
        counts = self.spellings[self.new[id]]
        return min(counts, key=lambda text: (-counts[text], text.isupper(), text))

    def _id(self, given: Any) -> Any:
        if not is_name(given):
            return spelt_as_id(given) if isinstance(given, str) else given
        return self._only(given, self._candidates(name_key(given)))

    def _only(self, name: str, ids: set[str]) -> str:
        if len(ids) > 1:
            choices = " or ".join(sorted(ids)[:8])
            reason = f"{brief(name)} could be {choices}; write the id, or a fuller name"
            if len(ids := ids & self.directory.used) != 1:
                raise BadArgument(reason)
            self.doubt = reason
        self.linked[name] = next(iter(ids))
        return self.linked[name]

    def _value(self, given: Mapping[str, Any], entity: Any) -> Any:
        """Any other value is text, unless it is written as something's name."""
        value = given["value"]
        if self._holds_thing(given):
            return self._id(_thing_named(given))
        if given.get("value_type") or self.usages[attribute_of(given)[0]].names_nothing:
            return value
        if not is_name(value) or value.rstrip()[-1] in "!?" or str(entity).startswith(DECLARATION):
            return value
        key = name_key(value)
        if value.islower() and " " not in value and value not in self.spellings.get(key, ()):
            return value  # the colour rose is not Rose
        if key in self.spellings or key in self.owners or key in self.directory.labels:
            ids = self._candidates(key)
        else:
            ids = self.directory.narrowed(
                self._by_id_once(key) if is_name(given["entity"]) else set()
            )
        if not ids or entity in ids:
            return value
        try:
            return self._only(value, ids)
        except BadArgument as error:
            raise BadArgument(f"{error}; if it is only text, give the value_type literal") from None

    def _by_id_once(self, key: str) -> set[str]:
        if key not in self.found:
            self.found[key] = self._unlabelled(key)
        return self.found[key]

    def frame(self, given: Any) -> Any:
        if thinkers := minds(given):
            return "/".join(MIND + self._id(mind) for mind in thinkers)
        if is_name(given) and (
            name_key(given) in self.spellings or name_key(given) in self.directory.labels
        ):
            self.loose_frames.add(given)
        return given

    def resolve(self, given: Mapping[str, Any]) -> Any:
        """The item with ids for names, or why it can have none."""
        self.doubt = ""
        item, reasons = {"entity": None, **given}, {}
        for field in ("entity", "source", "source_doc", "caused_by", "frame", "value"):
            try:
                if item.get(field) is None:
                    continue
                if field == "value":
                    item[field] = self._value({"entity": None, **given}, item["entity"])
                else:
                    item[field] = (self.frame if field == "frame" else self._id)(item[field])
            except BadArgument as error:
                reasons[field] = str(error)
        return BadCell(reasons) if reasons else item

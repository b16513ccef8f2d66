"""Turns the plain names in items into ids: those of known things, or new ones."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeGuard
from unicodedata import normalize

from ...common.ids import CANON, DECLARATION, MIND, WORLD, attribute_name, is_id, slug, spelt_as_id
from ...common.names import name_key, short_forms, spelling_key
from ...errors import BadArgument
from ...text import brief
from ...world import standard
from ...world.directory import LONGEST_NAME, Directory, id_key
from .appearances import Appearances
from .cells import BadCell
from .telling import Named, PointOfView

_MEANT_AS_ID = re.compile(r"[^\W\d]\w*:\S|[a-z_]+ ?:")
_KNOWS = re.compile(r"(?:^|/)\s*knows(?:\s*:\s*|\s+)", re.I)
_NOT_NAMES = {WORLD, "-", "–", "—", "?", "??", "???", "n/a", "N/A", "NaN", "NULL", "TBD", "tbd"}
_PROPERTY_OF = re.compile(r"(.+?)(?:['’]s|(?<=s)['’]|:) (.+)")
_PRECEDENCE = ("event", "kind", "person", "group", "obj", "place")


class Usage(NamedTuple):
    """What rules/reads/naming.dl says of an attribute."""

    names_thing: bool
    names_nothing: bool
    hints: Mapping[str, Iterable[str]]
    takes_several: bool
    is_timeless: bool


def is_name(given: object) -> TypeGuard[str]:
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


def _hints(name: object, usual: Iterable[str]) -> Iterable[str]:
    return (name.space,) if isinstance(name, Named) and name.space else usual


class Names:
    """Gives ids to a batch's names. It surveys every item first, so order cannot matter."""

    def __init__(self, directory: Directory, usages: Mapping[str, Usage], usual_frame: Any) -> None:
        self.directory, self.usages, self.usual_frame = directory, usages, usual_frame
        self.spellings: dict[str, Counter[str]] = defaultdict(Counter)
        self.hints: dict[str, set[str]] = defaultdict(set)
        self.kinds: dict[str, set[str]] = defaultdict(set)
        self.owners: dict[str, set[str]] = defaultdict(set)  # a label -> who is given it
        self.written_ids: dict[str, set[str]] = defaultdict(set)
        self.found: dict[str, set[str]] = {}
        self.new: dict[str, str] = {}  # id -> key
        self.linked: dict[str, str] = {}  # a name as written -> its id
        self.about: dict[str, list[Mapping[str, Any]]] = defaultdict(list)  # the items of a key
        self.shortened: set[str] = set()  # the keys of names that are taken for a fuller name
        self.loose_frames: set[str] = set()
        self.apart: set[str] = set()  # the keys of names that are another thing after a "the"
        self.warnings: list[str] = []
        self.doubt = ""  # set when an ambiguous name is taken for what its file meant before

    def _mentions(self, item: Mapping[str, Any]) -> Iterator[tuple[Any, Iterable[str]]]:
        attribute, swapped = attribute_of(item)
        usage = self.usages[attribute]
        sides = ("value", "entity") if swapped else ("entity", "value")
        yield item.get("entity"), _hints(item.get("entity"), usage.hints[sides[0]])
        if self._holds_thing(item):
            yield _thing_named(item), _hints(item.get("value"), usage.hints[sides[1]])
        elif isinstance(value := item.get("value"), str) and is_id(value):
            yield value, ()
        yield item.get("source") or item.get("source_doc"), ()
        yield item.get("heard_from"), ()
        yield item.get("caused_by"), ("event",)
        for mind in [*minds(item.get("frame")), *minds(item.get("narrator"))]:
            yield mind, ("person",)

    def _holds_thing(self, item: Mapping[str, Any]) -> bool:
        if (given := item.get("value_type")) is not None:
            return str(given).strip().lower() == "entity"
        return self.usages[attribute_of(item)[0]].names_thing

    def key(self, name: str) -> str:
        key = name_key(name)
        return spelling_key(name) if key in self.apart else key

    def _tell_articles_apart(self, items: Collection[Mapping[str, Any]]) -> None:
        """The Raven is Raven, unless one is in the other, or they are of different kinds."""
        kinds, roles = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        related = set()
        namespaces = dict(standard.table("kind_hint"))
        for id, texts in self.directory.texts.items():
            for text in texts:
                kinds[spelling_key(text)] |= {id.partition(":")[0]} - {"thing"}
        for item in items:
            for text, hints in self._mentions(item):
                if hints and is_name(text):
                    roles[spelling_key(text)].update(hints)
            entity, value = item.get("entity"), item.get("value")
            if is_name(entity) and is_name(value):
                if attribute_of(item)[0] == "kind" and name_key(value) in namespaces:
                    kinds[spelling_key(entity)].add(namespaces[name_key(value)])
                elif self._holds_thing(item):
                    related.add(frozenset(map(spelling_key, (entity, value))))
        for full in [key for key in {*kinds, *roles} if key.startswith("the ")]:
            bare = full.removeprefix("the ")
            is_person = "person" in (kinds[bare] or roles[bare])
            if (
                frozenset((bare, full)) in related
                or (kinds[bare] and kinds[full] and kinds[bare].isdisjoint(kinds[full]))
                or (is_person and (kinds[full] or roles[full]) == {"place"})
                or (kinds[full] == {"place"} and not kinds[bare] and roles[bare] == {"person"})
            ):
                self.apart.add(bare)
        self.directory.refile(self.apart, self.key)

    def survey(self, items: Collection[Mapping[str, Any]]) -> None:
        self._tell_articles_apart(items)
        self._pairs = {
            frozenset(map(self.key, pair))
            for item in items
            if all(map(is_name, pair := (item.get("entity", ""), item.get("value", ""))))
        }
        texts: Counter[str] = Counter()
        for item in items:
            for text, hints in self._mentions(item):
                if isinstance(text, str):
                    texts[text] += 1
                    if is_name(text):
                        self.hints[key := self.key(text)].update(hints)
                        self.about[key].append(item)
            entity, value, attribute = item.get("entity"), item.get("value"), attribute_of(item)[0]
            if not isinstance(entity, str):
                continue
            if attribute == "kind" and isinstance(value, str) and is_name(entity):
                self.kinds[self.key(entity)].add(name_key(value))
            labels = item["aliases"] if isinstance(item.get("aliases"), list | tuple) else []
            for label in [*labels, *([value] if attribute in ("name", "alias") else [])]:
                if is_name(label):
                    self.owners[self.key(label)].add(entity)
        for text, count in texts.items():
            if is_name(text):
                self.spellings[self.key(text)][normalize("NFC", " ".join(text.split()))] += count
            elif is_id(id := spelt_as_id(text)) and not id.startswith(DECLARATION):
                self.written_ids[id_key(id)].add(id)
        for key in list(self.spellings):
            self._candidates(key)

    def _labelled(self, key: str) -> tuple[set[str], set[str]]:
        """Follow "X is called Y" backwards. Return the ids reached, and the names with no id."""
        ids, ends, seen, queue = set[str](), set[str](), {key}, [key]
        for current in queue:
            known = set(self.directory.labels.get(current, ()))
            owners = self.owners.get(current, ())
            known |= {spelt_as_id(owner) for owner in owners if not is_name(owner)}
            further = {self.key(owner) for owner in owners if is_name(owner)} - {current}
            ids |= known
            ends |= set() if known or further else {current}
            queue += further - seen
            seen |= further
        return ids, ends if ids or ends else {min(seen)}

    def _candidates(self, key: str) -> set[str]:
        if key not in self.found:
            ids, ends = self._labelled(key)
            for end in ends:
                ids |= self._unlabelled(end) or self._in_full(end) or {self._mint(end)}
            self.found[key] = self.directory.narrowed(ids)
        return self.found[key]

    def _unlabelled(self, key: str) -> set[str]:
        ids = self.directory.by_id(key) | self.written_ids.get(key, set())
        if key in self.apart:  # each spelling may have only the ids that bear it
            ids = {id for id in ids if key in map(self.key, self.directory.texts.get(id, [key]))}
        return ids or self.directory.lesser.get(key, set())

    @cached_property
    def _longer(self) -> dict[str, set[str]]:
        """A first name or a surname -> the keys of the full names that have it."""
        names = [text for texts in self.directory.texts.values() for text in texts]
        longer = defaultdict(set)
        for name in [*names, *(text for texts in self.spellings.values() for text in texts)]:
            for form in short_forms(name, standard.titles()):
                longer[self.key(form)].add(self.key(name))
        return longer

    def _in_full(self, key: str) -> set[str]:
        """The one person of whose name this is a part, unless it is described as its own thing."""
        own = self._namespace(key)
        if key not in self._longer or self.kinds.get(key) or own not in ("person", "thing"):
            return set()
        fuller = [
            full for full in self._longer[key] - {key} if key not in self._longer.get(full, ())
        ]
        ids = {id for full in fuller for id in self._candidates(full)}
        ids = self.directory.narrowed({id for id in ids if id.startswith(("person:", "thing:"))})
        if any({key, full} in self._pairs for full in fuller) or not self.spellings.get(key):
            return set()
        if own != "person" and not any(id.startswith("person:") for id in ids):
            return set()
        short = brief(min(self.spellings[key]))
        if len(ids) > 1:
            self.warnings.append(
                f"{short} could be {self.listed(ids)}, so it is taken for someone else; write the "
                "name in full"
            )
        elif ids and self._dies_before(key, fuller, ids):
            self.warnings.append(
                f"{short} dies before {self.listed(ids)} appears, so they are taken for two "
                "people; if they are one, write the name in full"
            )
        else:
            self.shortened.add(key)
            return ids
        return set()

    def _dies_before(self, key: str, fuller: Collection[str], ids: set[str]) -> bool:
        """Whether the bearer of a short name dies before any dated fact uses the full name."""
        times = Appearances(self.directory)
        deaths = [
            moment
            for item in self.about[key]
            if is_name(item.get("entity")) and self.key(item["entity"]) == key
            if not minds(item.get("frame"))
            for moment in times.death_in(item, attribute_of(item)[0])
        ]
        if not deaths:
            return False
        seen = [at for full in fuller for item in self.about[full] for at in times.in_item(item)]
        seen += times.in_world(ids)
        return bool(seen) and min(deaths) < min(seen)

    def listed(self, ids: Iterable[str]) -> str:
        return " or ".join(f"{self.called(id)} ({id})" if self.called(id) != id else id
                           for id in sorted(ids)[:8])  # fmt: skip

    def called(self, id: str) -> str:
        if id in self.new and self.spellings.get(self.new[id]):
            return self.spelling(id)
        return max(sorted(self.directory.texts.get(id, [id])), key=len)

    def _namespace(self, key: str) -> str:
        keys = [key, *self._also_called.get(key, ())]
        hints = set[str]().union(*(self.hints.get(each, ()) for each in keys))
        kinds = set[str]().union(*(self.kinds.get(each, ()) for each in keys))
        stated = {space for kind, space in standard.table("kind_hint") if kind in kinds}
        best = next((h for h in _PRECEDENCE if h in hints or (h == "kind" and stated)), "thing")
        return min(stated) if best == "kind" else best

    def _mint(self, key: str) -> str:
        space, bare = self._namespace(key), key.removeprefix("the ")
        is_taken = self._namespace(bare) == space or f"{space}:{slug(bare)}" in self.directory.texts
        words = key if is_taken else bare
        name = slug(words)
        if name != words.replace(" ", "_"):  # C++ and C# must not share an id
            name += ("_" if name else "") + hashlib.sha256(ascii(key).encode()).hexdigest()[:6]
        id = f"{space}:{name}"
        self.new[id] = key
        return id

    @cached_property
    def _also_called(self) -> dict[str, list[str]]:
        labels = defaultdict(list)
        for label, owners in self.owners.items():
            for owner in owners:
                labels[self.key(owner)].append(label)
        return labels

    def spelling(self, id: str) -> str:
        """A new thing's name: the commonest spelling, and of those the first in sorted order."""
        counts = self.spellings[self.new[id]]
        return min(counts, key=lambda text: (-counts[text], text.isupper(), text))

    def _id(self, given: Any) -> Any:
        if not is_name(given):
            return spelt_as_id(given) if isinstance(given, str) else given
        return self._only(given, self._candidates(self.key(given)))

    def _only(self, name: str, ids: set[str]) -> str:
        if len(ids) > 1:
            reason = f"{brief(name)} could be {self.listed(ids)}; write the id, or a fuller name"
            if len(ids := ids & self.directory.used) != 1:
                raise BadArgument(reason)
            self.doubt = reason
        self.linked[name] = next(iter(ids))
        return self.linked[name]

    def _value(self, given: Mapping[str, Any], entity: Any) -> Any:
        """An id if the attribute takes things or the text is a known name; else the text."""
        value = given["value"]
        if self._holds_thing(given):
            return self._id(_thing_named(given))
        if attribute_of(given)[0] == "relies_on" and (needed := _PROPERTY_OF.fullmatch(str(value))):
            key = self.key(needed[1])
            if key in self.spellings or key in self.directory.labels:
                return f"{self._id(needed[1])} {_attribute(needed[2])[0]}"
        if given.get("value_type") or self.usages[attribute_of(given)[0]].names_nothing:
            return value
        if not is_name(value) or value.rstrip()[-1] in "!?" or str(entity).startswith(DECLARATION):
            return value
        key = self.key(value)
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

    def frame(self, given: Any, *, in_ids: bool = False) -> Any:
        """Among ids, `knows:player` is a frame's own name, unless someone is called that."""
        if thinkers := minds(given):
            keys = map(self.key, thinkers)
            if in_ids and is_id(given) and not any(k in self.directory.labels for k in keys):
                return given
            return "/".join(MIND + self._id(mind) for mind in thinkers)
        if is_name(given) and (
            self.key(given) in self.spellings or self.key(given) in self.directory.labels
        ):
            self.loose_frames.add(given)
        return given

    def _is_frame(self, given: str) -> bool:
        """In a column of points of view, a name is the narrator's, and the facts are canon."""
        key = self.key(given)
        is_someone = key in self.spellings or key in self.directory.labels or is_id(given)
        return bool(minds(given)) or key == CANON or (given.islower() and not is_someone)

    def resolve(self, given: Mapping[str, Any]) -> Any:
        """The item with ids for names, or why it can have none."""
        self.doubt = ""
        item, reasons = {"entity": None, **given}, {}
        if isinstance(narrator := item.get("narrator"), PointOfView):
            del item["narrator"]
            if self._is_frame(narrator) and item.get("frame") in (None, self.usual_frame):
                item["frame"] = str(narrator)
        speakers = "source", "source_doc", "heard_from"
        for field in ("entity", *speakers, "caused_by", "frame", "value"):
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

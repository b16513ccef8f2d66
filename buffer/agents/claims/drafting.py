"""Checks the fields of an assertion, and drafts its row."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ...common.chronology import Period
from ...common.ids import entity_id, is_id, row_seq, spelt_as_id
from ...common.times import ALWAYS, NEVER, Time
from ...errors import BadArgument, did_you_mean
from ...log.record import CLAIM
from ...text import brief
from ...verbs.arguments import one_or_several
from ...world import standard
from ...world.items import Draft, ItemReader, checked_text, source_name
from .parsing import Assertion

BEGAN_BY = "began_by"  # a detail: the row's start is only the latest that it can be
ROLES = ("support", "challenge", "context")
_ITEM_FIELDS = ("confidence", "frame", "told_at", "value_type", "caused_by")
_FIELDS = (
    "by",
    "mode",
    "stance",
    "evidence",
    "valid",
    "contexts",
    "activity",
    "at",
    "key",
    *_ITEM_FIELDS,
)


class Claim(NamedTuple):
    draft: Draft
    details: dict[str, Any]
    client_key: str | None


def _words(name: str) -> list[str]:
    return sorted(row[0] for row in standard.table(name))


def _choice(given: Any, choices: list[str]) -> str:
    if not isinstance(given, str) or given.lower() not in choices:
        said = "it is missing" if given is None else f"{brief(given)} cannot be given"
        raise BadArgument(f"{said}; use one of {', '.join(choices)}")
    return given.lower()


def _referred_to(given: Any) -> Any:
    """KIP writes a reference as {"id": …}."""
    if isinstance(given, Mapping) and given.keys() == {"id"} and isinstance(given["id"], str):
        return given["id"] if is_id(spelt_as_id(given["id"])) else given
    return given


def _actor(given: Any) -> str:
    if given is None or not source_name(given):
        raise BadArgument("it is missing; every claim names who makes it, such as person:ada")
    return source_name(given)


def _object(given: Any, *names: str) -> Mapping[str, Any]:
    if not isinstance(given, Mapping) or not given.keys() <= set(names):
        raise BadArgument(f"{brief(given)} must be an object of {' and '.join(names)}")
    return given


def _row(given: Any) -> str:
    name = getattr(given, "id", _referred_to(given))
    if row_seq(name) is None:
        raise BadArgument(f"{brief(given)} is not a row's id, such as a:12")
    return str(name)


class Drafter:
    """Turns assertions into drafts of rows. Faults go in the item reader's `problems`."""

    def __init__(self, reader: ItemReader) -> None:
        self.reader = reader
        self.periods: list[Period] = []  # of the claim in hand

    def time(self, given: Any) -> Time:
        self.periods.append(self.reader.axis.period(given))
        return self.periods[-1].start

    def claim(self, number: int, assertion: Assertion) -> Claim | None:
        reader = self.reader
        fields = assertion.fields | {
            name: _referred_to(assertion.fields[name])
            for name in assertion.fields.keys() & {"by", "caused_by"}
        }
        faults, self.periods = len(reader.problems), []
        entity, attribute, value = assertion.triple
        value = value if fields.get("value_type") == "literal" else _referred_to(value)
        item = {"entity": _referred_to(entity), "attribute": attribute, "value": value}
        item |= {name: fields.get(name) for name in _ITEM_FIELDS}
        details: dict[str, Any] = {}

        def check(
            name: str, read: Callable[[Any], Any], given: Any, *, needed: bool = False
        ) -> Any:
            try:
                return read(given) if needed or given is not None else None
            except BadArgument as error:
                reader.refuse(number, name, error)
                return None

        for name in fields.keys() - set(_FIELDS):
            hint = did_you_mean(name, _FIELDS) or f"The fields are {', '.join(_FIELDS)}."
            reader.refuse(number, name, f"there is no such field. {hint}")
        modes, stances = _words("enters_fold") + _words("stays_out"), _words("stance")
        item["source"] = check("by", _actor, fields.get("by"), needed=True)
        details["mode"] = check(
            "mode", lambda m: _choice(m, modes), fields.get("mode"), needed=True
        )
        details["stance"] = (
            check("stance", lambda s: _choice(s, stances), fields.get("stance")) or "support"
        )
        details["contexts"] = check("contexts", _contexts, fields.get("contexts"))
        details["activity"] = check("activity", _activity, fields.get("activity"))
        details["asserted_at"] = check("at", self.time, fields.get("at"))
        details["supersedes"] = check("SUPERSEDING", _row, assertion.supersedes)
        cited = [(fields.get("evidence"), "support"), *assertion.citations]
        details |= check("evidence", _citations, cited) or {}
        times, ranges = check("valid", self.interval, fields.get("valid")) or ({}, {})
        key = check("key", checked_text, fields.get("key"))
        draft = reader.read(number, item | times)
        if draft is None or len(reader.problems) > faults:
            return None
        draft.spelt += tuple(self.periods)
        status = dict(standard.table("enters_fold")).get(details["mode"])
        draft.status = status or draft.status
        if status is None or details["stance"] != "support":
            draft.op = CLAIM
        given = {
            name: part for name, part in (details | ranges).items() if part not in (None, [], {})
        }
        draft.details = (draft.details or {}) | given
        return Claim(draft, draft.details, key)

    def interval(self, given: Any) -> tuple[dict[str, Time], dict[str, Time]]:
        """Return the widest possible interval, and the limits of the part that is certain."""
        valid = _object(given, "from", "until")
        times: dict[str, Time] = {}
        ranges: dict[str, Time] = {}
        if valid.get("from") is not None:
            times["valid_from"], latest = self.range(valid["from"])
            if times["valid_from"] == ALWAYS:
                times["valid_from"], ranges[BEGAN_BY] = latest, True
            ranges |= {"from_latest": latest} if latest > times["valid_from"] else {}
        if valid.get("until") is not None:
            earliest, times["valid_to"] = self.range(valid["until"])
            ranges |= {"until_earliest": earliest} if earliest < times["valid_to"] else {}
        return {name: time for name, time in times.items() if time != NEVER}, ranges

    def range(self, given: Any) -> tuple[Time, Time]:
        if not isinstance(given, Mapping):
            return self.time(given), self.time(given)
        ends = [_object(given, "earliest", "latest").get(end) for end in ("earliest", "latest")]
        if ends == [None, None]:
            raise BadArgument("an unknown time needs its `earliest`, its `latest` or both")
        earliest = ALWAYS if ends[0] is None else self.time(ends[0])
        latest = NEVER if ends[1] is None else self.time(ends[1])
        if earliest > latest:
            raise BadArgument(f"`earliest`, {earliest}, must not be after `latest`, {latest}")
        return earliest, latest


def _contexts(given: Any) -> list[str]:
    if isinstance(given := _referred_to(given), Mapping):
        raise BadArgument(f"{brief(given)} is not a list of context names")
    names = map(_referred_to, one_or_several(given))
    return sorted({spelt_as_id(checked_text(name, "a context")) for name in names})


def _activity(given: Any) -> dict[str, Any]:
    activity = _object(given, "read", "seq")
    read = activity.get("read")
    rows = [] if read is None else [read] if hasattr(read, "id") else one_or_several(read)
    seq = row_seq(activity.get("seq")) or activity.get("seq")
    if not rows or type(seq) is not int:
        raise BadArgument("give the rows that were `read`, and the `seq` of the head at that time")
    return {"read": sorted(set(map(_row, rows))), "seq": seq}


def _citations(cited: list[tuple[Any, Any]]) -> dict[str, Any]:
    roles: dict[str, str] = {}
    for given, role in cited:
        several = isinstance(given, list | tuple | set)
        for one in given if several else ([given] if given is not None else []):
            cite = _object(one, "id", "role") if isinstance(one, Mapping) else {}
            evidence = entity_id(cite.get("id", getattr(one, "id", one)))
            roles[evidence] = _choice(cite.get("role", role), list(ROLES))
    others = {evidence: role for evidence, role in roles.items() if role != "support"}
    return {"evidence": sorted(roles), "roles": others}

"""Questions about all that a mind holds, lacks or has wrong."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ..common.ids import CANON
from ..common.values import to_engine
from ..verbs.reads.knowledge import Gap, gap_of, gap_order, read_gaps
from ..world.reasoner import View
from . import times
from .answer import Answer
from .context import Context, Unfit
from .goals import Goal, Scope, either, joined, literal, tidied
from .minds import attitude, is_reader
from .sentences import sentence
from .tree import Clause, Phrase, Wh
from .tree import Gap as Hole

if TYPE_CHECKING:
    from .compiling import Compiler

_KEY = ("Thing", "Attribute", "Value")


def goals(compiler: Compiler, clause: Clause, scope: Scope) -> Iterator[Goal]:
    """Yield nothing unless it is such as "what does Ada know that Bo does not"."""
    c, kind, subject = compiler.c, attitude(clause), clause.role("subject")
    what, topic = clause.role("object"), clause.role("about") or clause.role("of")
    if kind == "err" and topic == Wh("what"):
        what, topic = topic, None
    if not (kind and subject and isinstance(what, Wh) and what.word == "what"):
        return
    lacker = subject if clause.is_negated or kind == "err" else _lacker(what)
    knower = None if lacker is subject or is_reader(subject) else subject
    conditions = list[str]()
    scope = times.under(compiler, clause, scope, conditions, is_main=True)
    if conditions or (scope.since != "" and kind == "learn"):
        raise Unfit
    who = lacker and _thinker(compiler, lacker)
    if who and c.mind(who) == c.view.confinement.frame and not knower:
        c.view.confinement.check("frame", CANON)  # only canon could tell a mind what it lacks
    view = c.view
    if knower:
        view = view.at(frame=c.recorded_mind(_thinker(compiler, knower)))
        scope = scope.but(frame=literal(view.axes.frame))
    about = literal(compiler.terms.one(topic)) if topic else None
    if not who:
        conditions = [either([[f"{end} = {about}"] for end in ("Thing", "Value")])] if about else []
        text = joined([scope.atom("mind_holds", *_KEY), *conditions])
        yield Goal(text, "values", clause, partial(_beliefs, c, view))
        return
    mind, gap = c.recorded_mind(who), "divergent" if kind == "err" else "_"
    if about:
        conditions = [either([[f"Thing = {about}"], [scope.atom("inside", "Thing", about)]])]
    lacks = ("frame_diff",) if knower else ("mind_lacks", literal(who))
    text = joined([*conditions, scope.atom(*lacks, literal(mind), *_KEY, gap)])
    yield Goal(text, "values", clause, partial(_gaps, c, view, who))
    none = "is not known to be wrong about anything" if kind == "err" else "lacks nothing here"
    nothing = Answer.of("answered", sentence(f"{c.say(who)} {none}"))
    hidden = text.replace(joined(_KEY), "Thing, _, _")
    yield Goal(tidied(f"not {{ {hidden} }}"), "values", clause, lambda rows: nothing)


def _lacker(what: Wh) -> Phrase | None:
    """Return the Bo of "that Bo does not"."""
    match what.clauses:
        case []:
            return None
        case [only] if only.is_negated and attitude(only) and only.role("object") == Hole():
            return only.role("subject")
    raise Unfit


def _thinker(compiler: Compiler, phrase: Phrase) -> str:
    try:
        return compiler.c.thinker(phrase)
    except Unfit:  # it is a description
        return compiler.terms.one(phrase)


def _among(gaps: Sequence[Gap], rows: list[Any]) -> list[Gap]:
    keys = set(rows)
    return [gap for gap in gaps if (gap.entity, gap.attribute, to_engine(gap.value)) in keys]


def _beliefs(c: Context, view: View, rows: list[Any]) -> Answer:
    held = _among([gap_of(view, row) for row in sorted(view.call("belief"), key=gap_order)], rows)
    if not held:
        return Answer.of("unknown", "No such belief is recorded.")
    facts = [each.fact for each in held]
    return Answer.of("answered", _said(c, view, held, ""), facts, facts)


def _gaps(c: Context, view: View, who: str, rows: list[Any]) -> Answer:
    gaps = _among(read_gaps(view, [c.mind(who)]), rows)
    return Answer.of("answered", _said(c, view, gaps, who), gaps, (gap.fact for gap in gaps))


def _said(c: Context, view: View, gaps: Sequence[Gap], believer: str) -> str:
    """A speech that someone has not heard is quoted, and its other rows go without saying."""
    lines = []
    for entity, group in groupby(gaps, lambda gap: gap.entity):
        about = list(group)
        is_unheard = any(gap.attribute == "text" and gap.gap == "absent" for gap in about)
        if is_unheard and (said := view.one("utterance", entity)):
            text, speakers, places = said
            who = c.listed(list(speakers.parts)) if speakers.parts else "A voice"
            where = "".join(f", in {c.say(place)}" for place in places.parts)
            lines.append(f"{who}{where}: “{c.say(text)}”")
        elif not view.call("in_passages", entity):
            lines += [sentence(_claim(c, gap, believer)) for gap in about]
    return "\n".join(lines)


def _claim(c: Context, gap: Gap, believer: str) -> str:
    claim = c.wording.claim(gap.fact, subject=True)
    if gap.gap != "divergent":
        return claim
    where = ("with " if str(gap.b_value).startswith("person:") else "in ") * (gap.attribute == "in")
    is_by = gap.attribute.endswith("_by")
    theirs = c.say(gap.b_value)
    if type(gap.b_value) is bool:
        return f"{claim}, but {c.say(believer)} thinks otherwise"
    return f"{claim}, but {c.say(believer)} thinks it {'was' if is_by else 'is'} {where}{theirs}"

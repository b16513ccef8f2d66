"""A spread of calls to every read, for properties that must hold of them all."""

import json

from pyDatalog import pyDatalog

from fabulog import FabulogError, Reader
from fabulog.common.results import jsonable
from support.random_worlds import FRAMES, IDS, VALUES

NAMES = ["Ann", "Anne", "the bell", "Belle"]
ATTRIBUTES = VALUES | {"name": NAMES, "alias": NAMES, "agent": IDS, "patient": IDS}
EVENTS = ["event:one", "event:two"]
ATTRIBUTES["caused_by"] = EVENTS
LENSES = ["current_state", "character_sheet", "establishing_set", "what_happened", "situation"]
RULES = """
blocked(Place, Why) :- state(Place, mood, Why).
blocked(Place, busy) :- changed(Place, in, _).
default(E, score, N) :- same(E, E), N = count { changed(E, _, _) }.
violation(odd, E, T, "odd") :- changed(E, K, T), conflicted(E, K) @(as_of=T).
was(E, K, V, T) :- moment(T), state(E, K, V) @(as_of=T).
"""
GOALS = [
    "leading(E, A, V, Id) ; outranked(E, A, V, Id)",
    "confidence(E, A, Score)",
    "passage(A, _), passage(_, B), route(A, B, Places)",
    "changes(E, K)", "just_before(T)", "says(W, E, K, V)", "actual(E, K, V)",
    "state(E, _, _), lapsed(E, K, V)",
    "state(E, K, V)", "conflicted(E, K)", "unresolved(E, K)", "fact(Id, E, A, V)", "same(X, Y)",
    "inside(X, Y)", "passage(X, Y)", "reachable(X, Y)", "moment(T)", "changed(E, K, T)",
    "frame(F)", "observer(Who, F)", "frame_diff(B, E, K, V, Gap)", "event(Ev, Kind, T)",
    "participant(Ev, Role, Who)", "causes(A, B)", "caused_by(Id, Ev)", "status(Id, S)",
    "source(Id, S)", "valid_from(Id, T)", "valid_to(Id, T)", "told_at(Id, N)", "blocked(X, Why)",
    "default(E, K, V)", "violation(C, E, T, M)", "was(E, K, V, T)",
    'frame_diff("canon", E, K, V, Gap)', "state(E, K, V) @(frame=canon)",
    "state(E, K, V) @(frame=knows:x:b)", "state(E, K, V) @(as_of=4)",
    "state(E, K, V) @(told_as_of=3)", "state(E, K, V) @(correlated=true)",
    "moment(T), state(E, K, V) @(as_of=T + 1)", "moment(T), state(E, K, V) @(told_as_of=T)",
    'state(E, _, _), state(X, K, V) @(frame=concat("knows:", E))',
    "N = count { fact(_, _, _, _) @(as_of=0) }", "not state(x:a, _, _) @(frame=public)",
]  # fmt: skip
BY_ROW = ["status({}, S)", "fact({}, E, A, V)", "source({}, S)", "valid_from({}, T)"]
MISSES = [
    "state({x}, {k}, {v})", "state({y}, {k}, V)", "state(E, {k}, {v})", "inside({x}, {y})",
    "fact(Id, {x}, {k}, {v})", "reachable({x}, {y})", "was({x}, {k}, {v}, T)", "blocked({y}, Why)",
    "state({x}, {k}, V) @(as_of=0)", "state({x}, {k}, {v}) @(told_as_of=1)", "same({x}, {y})",
]  # fmt: skip
QUESTIONS = [
    "where is {x}", "where was {x} before {y}", "what is in {x}", "what does {x} have",
    "what is the {k} of {x}", "who is {x}", "is {x} in {y}", "path from {x} to {y}",
    "can {x} reach {y}", "who knows the {k} of {x}", "what does {x} not know",
    "what does {x} know that {y} does not", "what is {x} wrong about", "what happened to {x}",
    "what happened", "history of {x}'s {k}", "tell me about {x}", "total {k} in {x}",
    "which things have {k} > 1", "which things have {k} != {y}", "where is {x} at 1",
    "where is {x} according to {y}", "where is {x} as told by 1",
]  # fmt: skip
EVERYDAY = [
    "who has {x}", "who had {x}", "who owns {x}", "who is with {x}", "where has {x} been",
    "was {x} in {y}", "who was in {x}", "who stole {x}", "is {x} alive", "when did {x} die",
    "when does {x} first appear", "when was {x} last seen", "has {x} met {y}", "who lied",
    "how is {x} related to {y}", "who is {x}'s sister", "list the characters", "who speaks most",
    "which scenes is {x} in", "are there any plot holes", "what does {x} know", "how old is {x}",
    "where does {x} think {y} is", "does {x} know where {y} is", "who knows where {x} is",
    "when does {x} find out where {y} is", "who doesn't know where {x} is", "is {x} red",
    "where was {x} in chapter 2", "where was {x} before {y}", "was {x} alive at 1", "sing a song",
]  # fmt: skip


def literal(value):
    return json.dumps(value) if isinstance(value, str | int | float) else "0"


def public_reads():
    return {name for name in dir(Reader) if name[0] != "_" and callable(getattr(Reader, name))}


def calls(rng, attributes, head):
    """(verb, arguments) pairs."""
    pick = rng.choice
    for x in [*IDS, *EVENTS]:
        y, k = pick(IDS), pick(attributes)
        for verb in ("identity", "locate", "salience", "causes", "events"):
            yield verb, [x]
        for verb in ("state", "history", "confidence", "who_knows"):
            yield from ((verb, [x, key]) for key in attributes)
        yield from [("path", [x, y]), ("route", [x, y]), ("contents", [x, True])]
        yield "holds", [x, k, pick(ATTRIBUTES[k])]
        yield "where", [k, pick(["==", "!="]), pick(ATTRIBUTES[k])]
        yield "aggregate", [x, k, pick(["sum", "count", "max"]), True]
        yield from (("snapshot", [[x, y], lens]) for lens in LENSES)
        yield "materialize", [[x, y], "current_state", 2]
        yield "neighborhood", [x, 2, None, 2, 3]
        yield "frame_diff", [pick(FRAMES), pick(FRAMES)]
        yield "facts", [x]
    yield from [("entities", []), ("entities", ["x:"]), ("facts", [])]
    words = [*IDS, *NAMES, "b", "c", "cat", "dogs", "bel", "one", "x:dd"]
    for text in words:
        yield from [("refer", [text]), ("refer", [text, pick(IDS)])]
    for question in QUESTIONS * 2:
        x, y = pick([*words, *IDS, *IDS]), pick(IDS)
        asked = question.format(x=x, y=y, k=pick(attributes))
        yield from [("ask", [asked]), ("ask", [f"why {asked}"])]
    for question in EVERYDAY:
        yield "ask", [question.format(x=pick([*words, *IDS, *IDS]), y=pick(IDS))]
    yield "audit", ["Ann rang the bell."]  # tests/prose gives it a model
    for goals in GOALS:
        yield from [("query", [goals]), ("ask", [f"?- {goals}."]), ("why", [goals])]
    yield "to_pydatalog", ["state"]
    for goals in MISSES * 2:
        k = pick(attributes)
        goal = goals.format(x=pick(IDS[:2]), y=pick(IDS), k=k, v=literal(pick(ATTRIBUTES[k])))
        yield from [("why_not", [goal]), ("ask", [f"why {goal}"])]
    for seq in range(1, head + 1):
        yield from [("query", [pick(BY_ROW).format(f"a:{seq}")]), ("causes", [f"a:{seq}"])]


def outcome(reads, verb, arguments, **perspective):
    """All that a caller can see of a result, or of an error."""
    if verb == "frame_diff":
        perspective.pop("frame", None)
    if verb in ("facts", "entities"):  # their first argument is the frame
        arguments = [perspective.pop("frame", None), *arguments]
    try:
        if verb == "audit" and not isinstance(reads, Reader):  # a world audits through a reader
            arguments, perspective = [*arguments, reads.reader(**perspective)], {}
        result = getattr(reads, verb)(*arguments, **perspective)
        if verb == "to_pydatalog":
            with result:
                result = sorted(map(repr, result.state(*pyDatalog.variables(3)).data))
    except FabulogError as error:
        return type(error).__name__, str(error)
    return result.to_dict() if hasattr(result, "to_dict") else jsonable(result), str(result)


def random_item(rng, attributes, **fixed):
    attribute = fixed.pop("attribute", None) or rng.choice(attributes)
    eventful = attribute in ("agent", "patient", "caused_by") or rng.random() < 0.1
    entity = rng.choice(EVENTS if eventful else IDS[: rng.choice([2, 5])])
    value = rng.choice([value for value in ATTRIBUTES[attribute] if value != entity])
    item = {"entity": entity, "attribute": attribute, "value": value}
    extras = {"source": IDS[2:], "status": ["inferred", "assumed"], "caused_by": EVENTS}
    item |= {name: rng.choice(among) for name, among in extras.items() if rng.random() < 0.2}
    if attribute == "gold" and rng.random() < 0.6:
        item["value_type"] = "delta"
    return item | fixed


def some_attributes(rng):
    return [*rng.sample(sorted(ATTRIBUTES), 3), "in", rng.choice(["same_as", "name", "agent"])]

"""Everything that a world can be made to say under a limit.

A new read verb joins the property in tests/spoilers by an entry in `VERBS`, and any other output
by an entry in `OUTPUTS`.
"""

import json
import random
import re
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from pyDatalog import pyDatalog

from fabulog import FabulogError
from fabulog.cli.repl.completion import WorldCompleter
from fabulog.cli.repl.state import State
from fabulog.common.results import jsonable
from fabulog.mcp import Service
from fabulog.show.graphs import GRAPH_TYPES
from fabulog.verbs.frames import missing_frame
from support.every_read import EVERYDAY, LENSES, QUESTIONS
from support.twin_worlds import EVENTS, LATE_PEOPLE, MIND, PEOPLE, PLACES, THINGS

IDS = [*PEOPLE, *LATE_PEOPLE, *PLACES, *THINGS, "obj:dagger", "place:crypt"]
KEYS = ["in", "mood", "alive", "friend", "name", "aka", "colour"]
WORDS = ["ada", "bo", "cy", "the gem", "the hall", "vexmoor", "lord vexmor", "dager", "adahh",
         "the stranger", "relic", "spy", "the murder", "the crypt"]  # fmt: skip
MORE_QUESTIONS = [
    "who died", "who did the murder", "when was the murder", "when was the theft", "who killed {x}",
    "where was {x} in chapter 9", "where was {x} in chapter banana", "where was {x} on 6 June",
    "where was {x} before the murder", "what does the reader know that {x} doesn't",
    "what does {x} say", "how many people are in {x}", "list the places", "who is the thief",
    "when do {x} and {y} meet", "what colour is {x}", "what is {x}'s moods", "what is {x}'s moodz",
    "which things have moodz = grim", "how far is {x} from {y}", "where is {x} at banana",
]  # fmt: skip
GOALS = [
    "state(E, K, V)", "same(X, Y)", "inside(X, Y)", "event(Ev, Kind, T)",
    "state(E, moodz, V)", "fact(_, E, A, V)", "conflicted(E, K)", "violation(C, E, T, M)",
    "state(person:vexmor, K, V)", "stat(E, K, V)", "state(E, in, V) @(told_as_of=banana)",
]  # fmt: skip
# These range over the whole timeline, so `as_of` limits them only through a reader.
TIMELINE_GOALS = [
    "moment(T)", "changed(E, K, T)", "frame(F)", "observer(Who, F)", "claim(_, Who, E, K, V)",
    "valid_to(_, T)", "state(E, moods, V)",
]  # fmt: skip
MISSES = ["state({x}, {k}, V)", "state({x}, in, {y})", "inside({x}, {y})", "same({x}, {y})"]


def _filled(rng, forms, among):
    pick = rng.choice
    return [[form.format(x=pick(among), y=pick(among), k=pick(KEYS))] for form in forms]


def _of_ids(*more):
    return lambda rng: [[id, *more] for id in rng.sample(IDS, 5)]


def _of_keys(rng):
    return [[id, key] for id in rng.sample(IDS, 5) for key in ("in", rng.choice(KEYS))]


def _of_pairs(rng):
    return [rng.sample(IDS, 2), [PLACES[0], "place:crypt"], PLACES]


def some_questions(rng):
    return _filled(rng, [*QUESTIONS, *EVERYDAY, *MORE_QUESTIONS], WORDS[:5] * 2 + WORDS)


# Parsing a question costs more than answering it, so every world is asked the same ones.
ASKED = some_questions(random.Random(0))


def _questions(rng):
    return ASKED + [[f"why {question}"] for (question,) in rng.sample(ASKED[: len(QUESTIONS)], 6)]


def _once(rng):
    return [[]]


def _of_people(rng):
    return [[who] for who in (PEOPLE[0], LATE_PEOPLE[0])]


# Each read verb, and some lists of arguments for it.
VERBS = {
    "state": _of_keys, "history": _of_keys, "confidence": _of_keys, "who_knows": _of_keys,
    "identity": _of_ids(), "locate": _of_ids(), "salience": _of_ids(), "contents": _of_ids(True),
    "path": _of_pairs, "route": _of_pairs,
    "entities": _once, "facts": _once, "events": _once,
    "causes": lambda rng: [[event] for event in EVENTS],
    "frame_diff": lambda rng: [["canon", MIND], [MIND, "canon"], ["canon", "knows:person:vexmoor"]],
    "holds": lambda rng: [[id, "in", rng.choice(PLACES)] for id in PEOPLE],
    "refer": lambda rng: [[words] for words in [*WORDS, *LATE_PEOPLE]],
    "where": lambda rng: [["age", ">", 1], ["mood", "!=", "calm"]],
    "aggregate": lambda rng: [[place, "weight", "sum", True] for place in PLACES],
    "snapshot": lambda rng: [[[*PLACES, rng.choice(PEOPLE)], lens] for lens in LENSES],
    "materialize": lambda rng: [[PLACES, "current_state", 2]],
    "neighborhood": _of_ids(2),
    "query": lambda rng: [[goal] for goal in GOALS],
    "why": lambda rng: _filled(rng, MISSES + GOALS[:4], IDS),
    "why_not": lambda rng: _filled(rng, MISSES * 3, IDS),
    "ask": _questions,
    "to_pydatalog": lambda rng: [["state"]],
    "mentions": _once, "check": _once, "secrets": _once, "telling_order": _once, "company": _once,
    "irony": _of_people,
    "to_networkx": lambda rng: [[kind] for kind in GRAPH_TYPES],
    "instruments": _once, "report": _once, "bible": _once,
    "claims": _once, "needs_review": _once,
    "outcomes": _once, "due": _once, "reputations": _once, "dissent": _once,
    "reputation": _of_people,
    "recall": lambda rng: [["ada"], ["vexmoor"]],
    "brief": lambda rng: [["where is the gem"]],
}  # fmt: skip
# A world's own `as_of` is where these stand and not a limit: a near miss may be "true later", and
# a claim about a later time is a forecast that has been made already.
LOOKING_AHEAD = {
    "why_not", "claims", "needs_review", "outcomes", "due", "reputation", "reputations", "recall",
    "brief", "dissent",
}  # fmt: skip
_PADDING = re.compile(r"[ -]{2,}| ")  # a column is as wide as its longest row number
_ROW_NUMBERS = re.compile(r'(?<=\ba:)\d+|(?<="seq": )-?\d+|(?<=\bc:)[-\w]+')


def _said(call):
    """All that a caller can see of a result or an error, without its row numbers."""
    try:
        result = call()
        if hasattr(result, "nodes"):
            result = [list(result.nodes(data=True)), list(result.edges(data=True))]
        elif type(result).__name__ == "Binding":
            with result:
                result = sorted(map(repr, result.state(*pyDatalog.variables(3)).data))
        data = result.to_dict() if hasattr(result, "to_dict") else result
        data = "" if isinstance(data, str) else json.dumps(jsonable(data), indent=0)
        text = "\n".join(map(str, [result, data, *getattr(result, "warnings", ())]))
    except FabulogError as error:
        text = f"{type(error).__name__}: {error}"
    return _PADDING.sub(" ", _ROW_NUMBERS.sub("#", text))


def _verbs(target, rng, limit):
    looks_ahead = "as_of" in limit
    for verb, arguments in VERBS.items():
        if not hasattr(target, verb) or (looks_ahead and verb in LOOKING_AHEAD):
            continue
        more = [[goal] for goal in TIMELINE_GOALS if verb == "query" and not looks_ahead]
        for given in arguments(rng) + more:
            yield (verb, *given), partial(getattr(target, verb), *given, **limit)


def of_the_world(world, rng, limit):
    return _verbs(world, rng, limit)


def of_a_reader(world, rng, limit):
    return _verbs(world.reader(**limit), rng, {})


MCP_TOOLS = {
    "ask": lambda rng: {"question": f"where is {rng.choice(WORDS[5:8])}"},
    "query": lambda rng: {"goal": rng.choice(GOALS)},
    "why": lambda rng: {"goal": _filled(rng, MISSES, IDS)[rng.randrange(4)][0]},
    "snapshot": lambda rng: {"ids": rng.choice(PLACES)},
    "refer": lambda rng: {"text": rng.choice(WORDS)},
}


def of_a_confined_server(world, rng, limit):
    service = Service(world, **limit)
    yield ("instructions",), lambda: service.instructions
    for name in [*service.tools] * 3:
        arguments = MCP_TOOLS[name](rng)
        yield (name, arguments), partial(service.call, name, arguments)


def of_an_open_server(world, rng, limit):
    service = Service(world)
    for name, arguments in [("check", {}), ("ask", {"question": "?- 1 = 1.", "frame": "knows:v"})]:
        yield (name, arguments), partial(service.call, name, arguments | limit)


def of_the_prompt(world, rng, limit):
    completer = WorldCompleter(State(world, limit, saving=False))

    def completions(text):
        return [each.text for each in completer.get_completions(Document(text), CompleteEvent())]

    for text in ("where is ", "where is v", "state(person:ada, mo", ":set frame ", "inside(pl"):
        yield (text,), partial(completions, text)
    for frame in ("knows:person:vexmor", "knows:person:vexmoor"):
        yield (frame,), partial(missing_frame, world, frame, limit)


def of_the_findings_files(world, rng, limit):
    def written(name):
        with tempfile.TemporaryDirectory() as folder:
            world.write_findings(file := Path(folder, name), **limit)
            if file.suffix != ".docx":
                return file.read_text()
            with zipfile.ZipFile(file) as parts:
                return [
                    parts.read(f"word/{part}.xml").decode() for part in ("document", "comments")
                ]

    for name in ("findings.csv", "findings.md", "findings.docx"):
        yield ("check", name), partial(written, name)


OUTPUTS = [
    of_the_world,
    of_a_reader,
    of_a_confined_server,
    of_an_open_server,
    of_the_prompt,
    of_the_findings_files,
]
CONFINED_OUTPUTS = [of_a_reader, of_a_confined_server]


def differences(twins, seed, outputs):
    """What was asked, and what each world said to it, wherever the two differ."""
    for output in outputs:
        plain, full = (output(world, random.Random(seed), twins.limit) for world in twins[:2])
        for (asked, one), (_, other) in zip(plain, full, strict=True):
            if asked[0] not in twins.unchecked and (said := _said(one)) != (also := _said(other)):
                yield (output.__name__, *asked), said, also

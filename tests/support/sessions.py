"""Seeded sessions with one world: it is written, read, watched, reopened and supposed upon.

Every answer is compared with that of a copy of the log, read by a reasoner that keeps nothing.
"""

import contextlib
import random
from unittest import mock

from fabulog import FabulogError, World
from fabulog.engine.keeping import Keeper
from support.every_read import GOALS, RULES, outcome

PEOPLE = ["person:ann", "person:bo", "person:cy"]
PLACES = ["place:hall", "place:yard", "place:cell"]
THINGS = ["obj:box", "obj:key"]
MINDS = [f"knows:{who}" for who in PEOPLE[:2]]
NESTED = "/".join(MINDS)
FACTS = [
    *[(PEOPLE, "in", PLACES)] * 4,
    *[(THINGS, "in", [*PLACES, *PEOPLE, "obj:box"])] * 2,
    *[(PEOPLE, "friend", PEOPLE)] * 2,
    (PEOPLE, "mood", ["calm", "sad", 1]),
    (PEOPLE, "gold", [1, 2, -1, 0.5]),
    (PEOPLE, "alive", [True, True, False]),
    (PEOPLE, "name", ["Ann", "Bo"]),
    (PLACES, "connects_to", PLACES),
    (THINGS, "aboard", PLACES),
    (["event:one", "event:two"], "agent", PEOPLE),
    (["event:one", "event:two"], "kind", ["theft", "scene"]),
]
DECLARATIONS = [
    ("friend", "arity", ["set_valued", "functional"]),
    ("mood", "durability", ["fixed", "changing"]),
    ("gold", "fold_policy", ["accrue", "last_write"]),
    ("aboard", "relation_family", ["containment", "none"]),
]

# Each derived predicate has two columns. In a body, `{p}` and `{q}` are earlier ones.
SOURCES = [
    "state(X, in, Y)", "state(X, friend, Y)", "state(X, mood, Y)", "state(X, gold, Y)",
    "inside(X, Y)", "passage(X, Y)", "state(X, Y, _)", "conflicted(X, Y)", "changed(X, in, Y)",
    "state(X, in, Y) @(frame=knows:person:ann)", "observer(X, F), state(X, in, Y) @(frame=F)",
    "fact(Id, X, in, _), valid_to(Id, Y)", "says(X, Y, _, _)",
]  # fmt: skip
BODIES = [
    "{p}(X, Y)", "{p}(Y, X)", "{p}(X, Z), {q}(Z, Y)", "{p}(X, Z), {q}(Y, Z), X != Y",
    "{p}(X, Y), not {q}(X, Y)", "{p}(X, Y), not {q}(_, X)", "{p}(X, _), Y = count {{ {q}(X, _) }}",
    "{p}(X, _), Y = count {{ {q}(_, _) }}", "{p}(X, _), Y = max(V) {{ {q}(X, V), is_number(V) }}",
    "T = {n}, {p}(X, Y) @(as_of=T)", "T = {n}, {p}(X, Y), not {q}(X, _) @(as_of=T)",
    "T = 2, {p}(X, Y) @(told_as_of=T)",
    "{p}(X, Y) @(frame=knows:person:bo)", "now(T), {p}(X, Y) @(as_of=T - 1)",
    "hour(Y), {p}(X, _) @(as_of=Y)", "{p}(X, Y), @as_of > {n}", "{p}(X, Y), not @as_of >= {n}",
    "{p}(X, _), Y = @as_of", "{p}(X, _), T = @as_of, hour(Y), Y < T", "{p}(X, Y), hour(@as_of)",
    "{p}(X, _), Y = max(T) {{ hour(T), T <= @as_of }}", "{p}(X, Y), not hour(@as_of)",
    "{p}(X, _), Y = count {{ hour(T), T > @as_of }}", "{p}(X, Y), ({q}(X, _) ; @as_of = {n})",
    "{p}(X, _), just_before(Y)", "{p}(X, _), Y = mood_of(X)",
]  # fmt: skip
RECURSIONS = ["{p}(X, Z), {me}(Z, Y)", "{me}(X, Z), {p}(Z, Y)", "{me}(X, Z), {me}(Z, Y)"]
CONCLUDING = [
    ".use witnessing.",
    ".use witnessing.",
    "state(obj:key, in, P) @(frame=canon) :- state(person:ann, in, P).",
    "not state(X, mood, _) @(frame=canon) :- state(X, in, place:cell).",
    "state(X, mood, calm) @(frame=canon) :- changes(X, in), not state(X, friend, _).",
    "state(X, in, P) @(frame=knows:person:ann) :- state(X, in, P), state(person:ann, friend, X).",
    "state(X, in, P) @(frame=knows:person:bo) :- state(X, in, P) @(frame=knows:person:ann).",
    f"state(X, mood, M) @(frame={NESTED}) :- state(X, mood, M) @(frame=knows:person:ann).",
    "state(X, friend, Y) @(frame=canon) :- state(X, in, P), state(Y, in, P), X < Y.",
    "state(person:cy, same_as, person:bo) @(frame=canon) :- state(person:cy, mood, sad).",
]
FIRST_RULES = f"{RULES}\nhour(1). hour(3). hour(4). hour(7). hour(9). hour(12)."


def keeping_nothing():
    return mock.patch.object(Keeper, "_be_asked", lambda *_: None)


class Session:
    def __init__(self, seed, folder):
        self.seed, self.path = seed, folder / f"{seed}.world"
        self.rng = rng = random.Random(seed)
        self.now, self.diary, self.receipts, self.watches = 0, [], [], []
        self.is_tracking = rng.random() < 0.15
        self.concludes = seed % 2
        self.names, self.unsaved = [], []
        self.world = self._open(mode="tracking" if self.is_tracking else "fiction")
        self._being_read = self.world
        self.world.add_rules(FIRST_RULES, save=True)
        self.world.declare("gold", fold_policy="accrue")
        self.world.ingest_structured([self._item() for _ in range(8)], on_error="skip")
        for _ in range(4):
            self.add_rule()
        if self.concludes and rng.random() < 0.8:
            self.conclude()
        self.reads = [self._read() for _ in range(12)]

    def _open(self, **settings):
        def mood_of(who):
            return str(self._being_read.state(who, "mood").value) if who in PEOPLE else "none"

        functions = {"mood_of": mood_of}
        return World(
            self.path, clock=lambda: self.now, rules=self.unsaved, functions=functions, **settings
        )

    def play(self, turns):
        acts = {
            self.tell: 30, self.wait: 8, self.end: 4, self.retract: 4, self.merge: 1,
            self.declare: 2, self.be_refused: 1, self.erase: 0.5, self.write_elsewhere: 3,
            self.undo: 3, self.add_rule: 1, self.conclude: 0.5 * self.concludes, self.watch: 2,
            self.reopen: 1, self.suppose: 2, self.branch: 0.5,
        }  # fmt: skip
        try:
            for act in self.rng.choices(list(acts), list(acts.values()), k=turns):
                self.diary.append(act.__name__)
                act()
                self.compare(self.world)
        finally:
            self.world.close()

    # Reads

    def _read(self):
        """A verb, its arguments, whether a reader asks, and a perspective that may follow time."""
        rng, pick = self.rng, self.rng.choice
        who, thing, place = pick(PEOPLE), pick([*PEOPLE, *THINGS]), pick(PLACES)
        key, name = pick(["in", "in", "mood", "gold", "friend"]), pick(self.names)
        verbs = [
            ("state", [who, key]), ("locate", [thing]), ("contents", [place, True]),
            ("snapshot", [[place, who]]), ("history", [who, key]), ("who_knows", [thing, "in"]),
            ("neighborhood", [who, 2, None, 2, 3]), ("events", [who]), ("identity", [who]),
            ("route", [place, pick(PLACES)]), ("confidence", [who, key]), ("refer", ["Ann"]),
            ("frame_diff", ["canon", pick(MINDS)]), ("holds", [thing, "in", place]),
            ("salience", [who]), ("state", [who, "gold"]),
            ("entities", []), ("check", []), ("why", [f"{name}(X, Y)"]),
        ]  # fmt: skip
        goals = [f"{name}(X, Y)", f"{name}({thing}, Y)", f"{self.names[-1]}(X, Y)", pick(GOALS)]
        verb, arguments = pick(verbs) if rng.random() < 0.4 else ("query", [pick(goals)])
        perspective = self._some(0.4, frame=[*MINDS, *MINDS, NESTED])
        perspective |= self._some(0.7, as_of=["now", "now", "now", "now", "before", 3, 6])
        perspective |= self._some(0.08, told_as_of=[1, 2], asserted_as_of=[8, 15, 30])
        return verb, arguments, verb != "check" and rng.random() < 0.2, perspective

    def _answer(self, world, read):
        verb, arguments, is_confined, perspective = read
        self._being_read, as_of = world, perspective.get("as_of")
        moving = {"now": self.now, "before": self.now - 1}
        perspective = perspective | {"as_of": moving.get(as_of, as_of)}
        if is_confined:
            return outcome(world.reader(**perspective), verb, arguments)
        return outcome(world, verb, arguments, **perspective)

    def compare(self, world):
        # Some are left out, so that an answer may lie unread through several writes.
        reads = self.rng.sample(self.reads, self.rng.choice([2, 6, len(self.reads)]))
        found = [self._answer(world, read) for read in reads]
        watched = self.watches if world is self.world else []
        world.poll()
        with keeping_nothing(), world.branch() as fresh:
            for read, answer in zip(reads, found, strict=True):
                self._agree(read, answer, self._answer(fresh, read))
            for watch, perspective, heard in watched:
                self._being_read = fresh
                expected = set(fresh.query(watch.goal, **perspective).rows)
                self._agree((watch, perspective), (heard, watch.error), (expected, None))
        self._being_read = self.world

    def _agree(self, read, answer, expected):
        diary = "\n".join(map(str, self.diary))
        assert answer == expected, f"{diary}\nseed {self.seed}: {read}\n{answer}\n{expected}"

    def watch(self):
        goal = self.rng.choice([*(f"{name}(X, Y)" for name in self.names), "state(X, in, Y)"])
        perspective, heard = self._some(0.3, frame=MINDS, as_of=[3, 6]), set()

        def hear(added, removed):
            assert heard.isdisjoint(added)
            assert heard.issuperset(removed)
            heard.difference_update(removed)
            heard.update(added)

        watch = self.world.watch(goal, hear, **perspective)
        heard.update(watch.rows.rows)
        self.watches.append((watch, perspective, heard))

    # Rules

    def add_rule(self):
        rng, me = self.rng, f"p{len(self.names)}"
        bodies = [rng.choice(BODIES if len(self.names) > 1 else SOURCES)]
        bodies += rng.choice([[], [], [rng.choice(SOURCES)]])
        bodies += [rng.choice(RECURSIONS)] if self.names and rng.random() < 0.3 else []
        p, q = rng.choices(self.names or [me], k=2)
        text = "\n".join(f"{me}(X, Y) :- {body}." for body in bodies)
        self._add(text.format(p=p, q=q, me=me, n=rng.randint(2, 8)), save=False)
        self.names.append(me)

    def conclude(self):
        self._add("\n".join(self.rng.sample(CONCLUDING, 3)), save=self.rng.random() < 0.5)

    def _add(self, text, save):
        self.diary.append(text)
        self.world.add_rules(text, save=save)
        self.unsaved += [] if save else [text]

    # Writes

    def _some(self, chance, **choices):
        rng = self.rng
        return {name: rng.choice(among) for name, among in choices.items() if rng.random() < chance}

    def _item(self):
        rng = self.rng
        entities, attribute, values = rng.choice(FACTS)
        entity = rng.choice(entities) if rng.random() < 0.95 else f"obj:new{self.now}"
        value = rng.choice([value for value in values if value != entity])
        item = {"entity": entity, "attribute": attribute, "value": value}
        item |= self._some(0.1, source=PEOPLE, told_at=[1, 2, 3], status=["inferred", "assumed"])
        item |= self._some(0.15, frame=[*MINDS, "knows:person:cy", NESTED])
        if attribute == "gold" and rng.random() < 0.7:
            item["value_type"] = "delta"
        if rng.random() < 0.1:
            return item | {"timeless": True}
        start = self.now + rng.choice([0] * 8 + [-4, -1, 1, 2, 3])
        return item | {"valid_from": start} | self._some(0.2, valid_to=[start + 1, start + 3])

    def _write(self, world, verb, *arguments, **options):
        self.diary.append((verb, *arguments, options))
        with contextlib.suppress(FabulogError):
            return getattr(world, verb)(*arguments, **options)
        self.diary.append("refused")
        return None

    def _note(self, receipt):
        self.receipts += [receipt] if receipt and receipt.ids else []

    def _row(self):
        return self.rng.choice(self.world.facts() + self.world.facts(self.rng.choice(MINDS)))

    def tell(self, world=None):
        self.now += self.rng.choice([0, 1, 1])
        items = [self._item() for _ in range(self.rng.randint(1, 3))]
        receipt = self._write(world or self.world, "ingest_structured", items)
        self._note(None if world else receipt)

    def wait(self):
        self.now += self.rng.choice([1, 2])

    def end(self):
        row, at = self._row(), self.now + self.rng.choice([0, 0, -2, 2])
        self._note(
            self._write(self.world, "end", row.entity, row.attribute, at=at, frame=row.frame)
        )

    def retract(self):
        told = self._some(0.2, told_at=[2, 3])
        self._note(self._write(self.world, "retract", self._row().id, "wrong", **told))

    def merge(self):
        pair = self.rng.sample(self.rng.choice([PEOPLE, PLACES, THINGS]), 2)
        self._note(self._write(self.world, "merge", *pair, **self._some(0.3, frame=MINDS)))

    def declare(self):
        name, what, values = self.rng.choice(DECLARATIONS)
        self._note(self._write(self.world, "declare", name, **{what: self.rng.choice(values)}))

    def be_refused(self):
        pairs = [("obj:a", "obj:b"), ("obj:b", "obj:a")]
        circle = [{"entity": a, "attribute": "in", "value": b} for a, b in pairs]
        assert not self._write(
            self.world, "ingest_structured", [self._item(), *circle], at=self.now
        )

    def erase(self):
        self._write(self.world, "erase", self._row().id)

    def undo(self):
        if self.receipts:
            self._note(self._write(self.world, "undo", self.rng.choice(self.receipts[-3:])))

    def write_elsewhere(self):
        with self._open() as other:
            self.tell(other)
            if self.rng.random() < 0.3:
                self._write(other, self.rng.choice(["retract", "erase"]), self._row().id)

    def reopen(self):
        self.world.close()
        self.world, self.watches = self._open(), []

    def suppose(self):
        with self.world.suppose([self._item()], on_error="skip") as other:
            self._go_on(other)

    def branch(self):
        point = self.world.head - self.rng.randint(0, 3)
        with self.world.branch(asserted_as_of=point) as other:
            self._go_on(other)

    def _go_on(self, other):
        for _ in range(3):
            self.compare(other)
            self.tell(other)

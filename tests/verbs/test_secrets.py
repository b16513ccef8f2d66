"""Two worlds differ only in secrets. No confined read may tell them apart."""

import random
from contextlib import suppress

import pytest

from fabulog import QueryError, Reader, Rejected, World
from support import every_read as reads
from support.inn import ADA, BO, NESTED, inn, say, world_of
from support.shorthand import at

NOW, TOLD = 2.5, 2
SHARED_BY_CANON = {"same_as", "name"}
CONTAINMENT = {"in", "held_by"}


class Twins:
    """`plain` gets an idle row wherever `secretive` gets a secret, so that row ids agree."""

    def __init__(self, rng, frame, kinds, rules=""):
        self.rng, self.frame, self.kinds = rng, frame, kinds
        rules += reads.RULES
        self.plain, self.secretive = (World(clock=lambda: 0, rules=rules) for _ in "ab")
        self.attributes = reads.some_attributes(rng)
        self.open_rows, self.hidden_rows, self.secrets = [], [], 0
        for world in (self.plain, self.secretive):
            world.declare("gold", fold_policy="accrue")
        for _ in range(45):
            with suppress(Rejected):
                self.openly() if rng.random() < 0.45 else self.secretly()
            for n in range(self.secretive.head - self.plain.head):
                self.plain.ingest_structured([say("idle:row", "idle", n, 0, frame="idle")])
                self.secrets += 1

    def item(self, **fixed):
        rng = self.rng
        fields = {"frame": self.frame, "valid_from": rng.choice([0, 1, 2, NOW])} | fixed
        item = reads.random_item(rng, self.attributes, **fields)
        if item["attribute"] not in ("same_as", "aka") and rng.random() < 0.07:
            item |= {"value_type": "unresolved", "value": {"policy": "invent_under_canon"}}
        return item

    def openly(self):
        item = self.item(told_at=self.rng.choice([None, 1, TOLD]))
        if item["attribute"] in SHARED_BY_CANON and self.rng.random() < 0.5:
            item["frame"] = "canon"
        own_end = self.rng.choice([None, None, item["valid_from"] + 0.5])
        secret_end = 4 if "later" in self.kinds and self.rng.random() < 0.3 else None
        ids = self.secretive.ingest_structured([item | {"valid_to": own_end or secret_end}]).ids
        if self.plain.ingest_structured([item | {"valid_to": own_end}], on_error="skip").ids:
            self.open_rows.append((ids[0], item))
        else:  # without the secrets, it would make a cycle
            self.secretive.retract(ids[0], "no")

    def secretly(self):
        rng, world, kind = self.rng, self.secretive, self.rng.choice(self.kinds)
        frames = [f for f in [*reads.FRAMES, "public", "knows:x:a/knows:x:b"] if f != self.frame]
        hiding = {
            "elsewhere": {
                "frame": rng.choice(["canon", *frames]) if "canon" in frames else frames[0]
            },
            "later": {"valid_from": rng.choice([3, 4]), "frame": rng.choice([self.frame, "canon"])},
            "untold": {"told_at": 3, "frame": rng.choice([self.frame, "canon"])},
        }[kind]
        item, step = self.item(**hiding), rng.choice(["row", "row", "end", "retract", "correct"])
        if step == "retract":
            if rows := self.open_rows if kind == "untold" else self.hidden_rows:
                world.retract(rng.choice(rows)[0], "no", told_at=item.get("told_at"))
            return
        if step != "row" and self.open_rows:
            aim = rng.choice(self.open_rows)[1]
            item |= {"entity": aim["entity"], "source": aim.get("source"), "value_type": None}
            item |= {"attribute": aim["attribute"]}
            item["value"] = rng.choice(reads.ATTRIBUTES[aim["attribute"]])
        if kind == "elsewhere" and item["frame"] == "canon" and self.canon_shares(item):
            return
        if step == "end":
            fields = {name: item.get(name) for name in ("frame", "told_at")}
            world.end(item["entity"], item["attribute"], at=item["valid_from"], **fields)
        else:
            # A correction says that a row was always wrong, so a later time does not hide it.
            item["correction"] = step == "correct" and kind != "later"
            self.hidden_rows.append((world.ingest_structured([item]).ids[0], item))

    def canon_shares(self, item):
        """A character can name what is beside them, so it is no secret where things are."""
        placed = item["attribute"] in CONTAINMENT and self.frame in reads.FRAMES
        return placed or item["attribute"] in SHARED_BY_CANON

    def calls(self):
        return list(reads.calls(self.rng, self.attributes, self.plain.head))


def test_the_properties_call_every_read_of_a_reader():
    called = {verb for verb, _ in reads.calls(random.Random(0), ["in"], 1)}
    assert called == reads.public_reads()


@pytest.mark.parametrize("seed", range(9, 18))
def test_no_secret_changes_what_a_reader_sees(seed):
    frame = ["knows:x:a", "canon", "knows:x:nobody"][seed % 3]
    twins = Twins(random.Random(seed), frame, ["elsewhere", "later", "untold"])
    assert twins.secrets > 5
    worlds = twins.plain, twins.secretive
    plain, secretive = (w.reader(frame=frame, as_of=NOW, told_as_of=TOLD) for w in worlds)
    for call in twins.calls():
        if seed % 2:  # what the world has worked out for itself must not reach the reader either
            reads.outcome(twins.secretive, *call, frame=frame, as_of=NOW, told_as_of=TOLD)
        assert reads.outcome(secretive, *call) == reads.outcome(plain, *call), call


ECHO = """
state(E, A, V) @(frame=knows:x:a) :- state(E, A, V), A != same_as.
not state(E, in, V) @(frame=knows:x:a) :- state(E, in, V) @(frame=knows:x:a), not state(E, in, _).
state(x:e, in, V) @(frame=canon) :- state(x:a, in, V).
"""
OMEN = "state(x:a, omen, ill) @(frame=knows:x:a) :- state(spy:one, spy_in, _)."


@pytest.mark.parametrize("seed", range(4))
def test_nothing_later_or_untold_changes_what_is_concluded_for_a_reader(seed):
    frame = ["knows:x:a", "canon"][seed % 2]
    twins = Twins(random.Random(seed), frame, ["later", "untold"], ECHO)
    worlds = twins.plain, twins.secretive
    plain, secretive = (w.reader(frame=frame, as_of=NOW, told_as_of=TOLD) for w in worlds)
    for call in twins.calls():
        assert reads.outcome(secretive, *call) == reads.outcome(plain, *call), call


@pytest.mark.parametrize("seed", range(2))
def test_a_reader_sees_a_conclusion_and_not_what_it_was_drawn_from(seed):
    twins = Twins(random.Random(seed), "knows:x:a", ["elsewhere"], OMEN)
    worlds = twins.plain, twins.secretive
    for world, place in zip(worlds, ("spy:attic", "spy:cellar"), strict=True):
        world.ingest_structured([at(1, f"spy:one spy_in {place}")])
    plain, secretive = (w.reader(frame="knows:x:a", as_of=NOW, told_as_of=TOLD) for w in worlds)
    assert secretive.state("x:a", "omen").fact.concluded
    assert "cellar" in str(twins.secretive.why("state(x:a, omen, _)", frame="knows:x:a"))
    own = [("why", ["state(x:a, omen, _)"]), ("ask", ["why what is x:a's omen"])]
    for call in [*own, *twins.calls()]:
        assert reads.outcome(secretive, *call) == reads.outcome(plain, *call), call


@pytest.mark.parametrize("seed", range(4))
def test_no_other_frame_changes_what_is_asked_in_a_frame(seed):
    frame = ["knows:x:a", "plot:twist"][seed % 2]
    twins = Twins(random.Random(seed), frame, ["elsewhere"])
    assert twins.secrets > 3
    for call in (call for call in twins.calls() if call[0] == "ask"):
        plain, secretive = (
            reads.outcome(w, *call, frame=frame) for w in (twins.plain, twins.secretive)
        )
        assert secretive == plain, call


def test_a_secret_key_does_not_bring_up_the_past_of_an_ended_merge():
    world = world_of(at(1, "x:a same_as x:b", valid_to=2), at(1, "x:b mood calm"))
    reader = world.reader(as_of=3)
    before = reader.snapshot("x:a", "establishing_set")
    world.ingest_structured([at(9, "x:a mood sad")])
    assert reader.snapshot("x:a", "establishing_set") == before


def test_a_reader_has_no_write():
    writes = {"ingest_structured", "declare", "retract", "end", "perceive", "resolve", "add_rules"}
    assert writes <= set(dir(World))
    assert not {*writes, "head", "reader", "close"} & set(dir(Reader))


@pytest.mark.parametrize(
    "look",
    [
        lambda r: r.state("obj:gem", "in", frame="canon"),
        lambda r: r.state("obj:gem", "in", frame=NESTED),
        lambda r: r.locate("obj:gem", as_of=4),
        lambda r: r.locate("obj:gem", told_as_of=3),
        lambda r: r.confidence("obj:gem", "in", frame=[ADA, BO]),
        lambda r: r.frame_diff("canon", ADA),
        lambda r: r.frame_diff(ADA, [ADA, "canon"]),
        lambda r: r.who_knows("obj:gem", "in"),
        lambda r: r.query("observer(Who, F)"),
        lambda r: r.query("F = canon, state(obj:gem, in, P) @(frame=F)"),
        lambda r: r.query("T = 2 + 2, state(obj:gem, in, P) @(as_of=T)"),
        lambda r: r.ask("where is the gem at 4"),
        lambda r: r.ask("where is the gem according to bo"),
    ],
)
def test_looking_out_is_refused(look):
    with pytest.raises(QueryError, match="confined"):
        look(inn().reader(frame=ADA, as_of=3, told_as_of=2))


def test_a_reader_may_look_back_and_sees_new_rows_within_its_limits():
    world = world_of(at(1, "obj:gem in obj:box"))
    reader = world.reader(as_of=5)
    world.ingest_structured([at(4, "obj:gem in obj:bag"), at(6, "obj:gem in obj:jar")])
    assert (reader.locate("obj:gem"), reader.locate("obj:gem", as_of=2)) == (
        ["obj:bag"],
        ["obj:box"],
    )
    assert reader.query("changed(obj:gem, in, T)").rows == [(1,), (4,)]


def test_a_tracking_reader_follows_the_clock():
    now = [100]
    items = at(50, "obj:van in place:home"), at(200, "obj:van in place:shop")
    reader = world_of(*items, mode="tracking", clock=lambda: now[0]).reader()
    assert (reader.locate("obj:van"), reader.query("moment(T)").rows) == (["place:home"], [(50,)])
    now[0] = 300
    assert reader.locate("obj:van") == ["place:shop"]

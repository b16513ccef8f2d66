"""Several chunks: their order, their places in the telling, and going on after a stop."""

import json
import threading

import pytest

from fabulog import ModelError, World
from fabulog.cli.model_options import ModelOptions
from support.commands import fabulog, write
from support.scripted import Scripted, said, text_of, thing

ROOMS = ["attic", "cellar", "garden", "kitchen"]
TEXT = "\n\n".join(f"The stranger went to the {room}. {'Rain fell. ' * 6}" for room in ROOMS)
TEXT += "He was Henry Baker."


def script(**faults):
    facts = {r: [said(f"person:stranger in place:{r}", f"went to the {r}")] for r in ROOMS}
    things = {r: [thing("person:stranger", "stranger"), thing(f"place:{r}", r)] for r in ROOMS}
    things["Baker"] = [thing("person:stranger", "Henry Baker")]
    return Scripted(facts | faults, things)


def read(world, model, **options):
    world.model = model
    return world.ingest(TEXT, chunk_size=130, **options)


def rows(receipt):
    return list(map(str, receipt.facts))


def test_each_chapter_is_a_place_in_the_telling():
    world, seen, model = World(), [], script()
    world.model = model
    chapters = (f"# Chapter {n}\n\n{text}" for n, text in enumerate(TEXT.split("\n\n"), 1))
    world.ingest("\n\n".join(chapters), progress=seen.append)
    assert [world.locate("person:stranger", told_as_of=n) for n in (1, 2, 3, 4)] == [
        [f"place:{room}"] for room in ROOMS
    ]
    assert world.state("person:stranger", "in").status == "known"
    assert world.refer("Henry Baker", told_as_of=3).entity_id is None
    assert world.refer("Henry Baker", told_as_of=4).entity_id == "person:stranger"
    assert seen == [(stage, n, 4) for stage in ("registry", "facts") for n in (1, 2, 3, 4)]
    first, *_, last = model.prompts("facts")
    assert "Baker" not in first and "attic" not in last
    assert world.ingest("A stranger went to the attic.").facts[-1].told_at == 5


@pytest.mark.parametrize("fault", [ModelError("quota"), OSError("reset"), KeyboardInterrupt()])
def test_a_rerun_goes_on_where_it_stopped(tmp_path, fault):
    with World(tmp_path / "w") as world, pytest.raises((ModelError, KeyboardInterrupt)):
        read(world, script(garden=fault))
    with World(tmp_path / "w") as world:
        receipt = read(world, model := script())
        assert [text_of(prompt).split()[5] for _, prompt in model.calls] == ["garden.", "kitchen."]
        assert (receipt.resumed, rows(receipt)) == (2, rows(read(World(), script())))
        again = read(world, model := script())
        assert (again.replayed, again.ids, again.head) == (True, receipt.ids, receipt.head)
        assert model.calls == []


def test_a_finished_registry_pass_is_not_asked_for_again():
    world, model = World(), script()
    model.things["garden"] = ModelError("quota")
    with pytest.raises(ModelError, match="quota"):
        read(world, model)
    receipt = read(world, model := script())
    assert len(model.prompts("entities")) == 2
    assert rows(receipt) == rows(read(World(), script()))


def test_the_chunks_of_a_chapter_share_its_place_and_a_longer_draft_keeps_it():
    world, draft = World(model=script()), f"# Chapter 7\n\n{TEXT}"
    receipt = world.ingest(draft, chunk_size=140)
    assert (receipt.chunks, {fact.told_at for fact in receipt.facts}) == (4, {7})
    longer = f"{draft}\n\n# Chapter 9\n\nThe stranger went to the attic."
    last = world.ingest(longer, chunk_size=140).facts[-1]
    assert (last.told_at, last.details["line"]) == (9, 13)


@pytest.mark.parametrize("at", [None, 1])
def test_the_clock_follows_the_end_of_a_chunk(at):
    late = said("person:stranger in place:attic", "went to the attic", valid_from=40)
    plan = late | {"valid_from": 90, "mode": "supposed"}
    world = World()
    receipt = read(world, script(attic=[late, plan]), at=at)
    assert [f.value for f in receipt.facts if f.attribute == "in"][2:] == [
        f"place:{room}" for room in ROOMS[1:]
    ]
    assert 40 < world.cursor < 41
    assert world.locate("person:stranger", as_of=world.cursor) == ["place:kitchen"]
    assert list(world.check()) == []


def test_a_resumed_reading_sends_the_same_prompts():
    def cellar():
        return [said("person:stranger mood grim", "went to the cellar")]

    read(World(), whole := script(cellar=cellar()))
    world = World()
    with pytest.raises(ModelError):
        read(world, script(cellar=cellar(), garden=ModelError("quota")))
    costs = []
    read(world, rest := script(), estimate=costs.append)
    assert rest.calls == whole.calls[-2:]
    assert [(cost.chunks, cost.calls) for cost in costs] == [(2, 2)]


def test_the_same_sentence_later_is_new():
    world = World(model=script())
    for time, room in enumerate(["attic", "cellar", "attic"]):
        assert not world.ingest(f"The stranger went to the {room}.", at=time).replayed
    assert world.locate("person:stranger") == ["place:attic"]
    assert world.ingest("The stranger went to the attic.", at=2).replayed
    assert not world.ingest("The stranger went to the attic.", at=2, again=True).replayed


@pytest.mark.parametrize("fails", [False, True])
def test_calls_overlap_within_a_bound_and_are_recorded_in_order(fails):
    inner, last_started, running, peaks = script(), threading.Event(), [], []

    def model(prompt, schema):
        running.append(prompt)
        peaks.append(len(running))
        try:
            if "facts" in schema["properties"] and "kitchen" in text_of(prompt):
                last_started.set()
            if "facts" in schema["properties"] and "attic" in text_of(prompt):
                assert last_started.wait(20)
                if fails:
                    raise ModelError("quota")
            return inner(prompt, schema)
        finally:
            running.remove(prompt)

    world = World()
    if fails:
        with pytest.raises(ModelError, match="0 of 4"):
            read(world, model, parallel=2)
        receipt = read(world, rerun := script())
        assert len(rerun.calls) == 1
    else:
        receipt = read(world, model, parallel=2)
    assert max(peaks) == 2
    assert rows(receipt) == rows(read(World(), script()))


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"tale.txt": TEXT})
    model = script(attic=[said("person:stranger mood grim", "he scowled")])
    model.questions = ["where is the stranger"]
    monkeypatch.setattr(ModelOptions, "build", lambda self: model)
    command = ["read", "w.world", "tale.txt", "--chunk-size", 130]
    assert "person:stranger in place:cellar" in fabulog(*command, "--dry-run").out
    calls = len(model.calls)
    assert "4 chunks to read: 8 calls" in fabulog(*command, "--estimate").out
    assert json.loads(fabulog(*command, "--estimate", "--json").out)["calls"] == 8
    assert len(model.calls) == calls
    for bad in ([*command, "--at", "noon"], ["read", "w.world", "no.txt"]):
        assert fabulog(*bad).status == 2
    assert [path.name for path in tmp_path.iterdir()] == ["tale.txt"]
    done = fabulog(*command)
    assert (done.status, "1 refused" in done.out, "chunk" in done.err) == (0, True, False)
    assert "written before" in fabulog(*command).out
    [refusal] = json.loads(fabulog("refusals", "w.world", "--json").out)
    assert (refusal["title"], refusal["item"]["quote"]) == ("tale.txt", "he scowled")
    answer = fabulog("ask", "w.world", "whither went he").out
    assert "Read as: where is the stranger" in answer and "kitchen" in answer

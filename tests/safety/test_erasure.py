"""After an erasure the words are in no read, no dump, and no byte of the world's files."""

import json
import sqlite3
import subprocess
import sys

import pytest

from fabulog import BadArgument, BadFile, Rejected, StorageError, World
from fabulog.formats import import_files
from fabulog.log import erasing
from fabulog.mcp.service import Service

SECRET, ADA, BO, ZED = "xyzzy4111", "person:ada", "person:bo", "person:zelda"


def fact(entity, attribute, value, **more):
    return {"entity": entity, "attribute": attribute, "value": value, **more}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "worlds").mkdir()
    return tmp_path / "worlds" / "w.world"


@pytest.fixture(params=["file", "memory"])
def world(request, path):
    with World(path if request.param == "file" else None) as opened:
        yield opened


def on_disk(path):
    """By another process, since closing a file here would drop SQLite's locks on it."""
    if not (files := [str(file) for file in path.parent.iterdir()]):
        return b""
    code = "import sys\nfor f in sys.argv[1:]: sys.stdout.buffer.write(open(f, 'rb').read())"
    return subprocess.check_output([sys.executable, "-S", "-c", code, *files]).lower()


def assert_gone(world, path, *words):
    dump, stored = "".join(world.dump()), on_disk(path)
    for word in words:
        assert word.lower() not in dump.lower()
        assert word.lower().encode() not in stored
    copy = World()
    copy.restore(dump)
    assert "".join(copy.dump()) == dump


def test_a_row_goes_with_its_retraction_end_and_beliefs(world, path):
    (id,) = world.ingest_structured(fact(ADA, "card", SECRET, valid_from=1), key="k").ids
    world.ingest_structured([fact(f"obj:o{n}", "note", f"filler {n}" * 9) for n in range(900)])
    world.perceive(BO, ADA, "card", at=2)
    world.end(ADA, "card", SECRET, at=5)
    world.retract(id, f"{SECRET} was misheard")
    world.retract("a:2", f"not {SECRET}")
    assert world.state(ADA, "card", as_of=2, asserted_as_of=1).value == SECRET
    before = "".join(world.dump())
    planned = world.erase(id, dry_run=True)
    assert "".join(world.dump()) == before
    done = world.erase(id)
    assert done.erased == planned.erased == ["a:1", "a:902", "a:903", "a:904"]
    assert (done.redacted, done.remaining, done.scrubbed) == (["a:905"], [], True)
    assert SECRET not in str(done) + json.dumps(done.to_dict()) and "older dumps" in str(done)
    assert_gone(world, path, SECRET, json.loads(before.splitlines()[-2])["digest"])
    assert world.state(ADA, "card", as_of=2, asserted_as_of=1).status == "unknown"
    assert world.state("obj:o0", "note").status == "unknown"
    assert world.ingest_structured(fact(ADA, "card", SECRET, valid_from=1), key="k").replayed
    assert world.restore(before).ids == []
    assert world.erase(id).erased == []
    assert_gone(world, path, SECRET)
    assert world.ingest_structured(fact(ADA, "card", "new")).ids == ["a:907"]


def test_an_entity_goes_wherever_it_is_named(world, path):
    world.ingest_structured(
        [
            fact(ZED, "name", "Zelda Quill"),
            fact("person:stranger", "illness", SECRET),
            fact(ADA, "friends", [BO, {"best": ZED}]),
            fact(ADA, "mood", "sly", source=ZED),
            fact(ADA, "mood", "glad", frame=f"knows:{BO}/knows:{ZED}"),
            fact(ADA, "note", "met Zelda Quill today", told_at="Chapter 2: Zelda Quill"),
            fact(ADA, "age", 30, told_at="Chapter 2: Zelda Quill"),
        ],
        key=f"about {ZED}",
    )
    world.merge("person:stranger", ZED)
    world.merge("person:bob", BO, f"{ZED} says so")
    world.add_evidence("Zelda Quill was here")
    world.pre_act("mail", to=ZED, body={"text": f"about {SECRET}"})
    before = "".join(world.dump())
    assert world.search("quill") and world.refer("Zelda Quill")
    assert world.erase(ZED).remaining == []
    world.restore(before)
    assert_gone(world, path, "zelda", "quill", "stranger", SECRET)
    assert [(f.attribute, f.value) for f in world.facts(entity=ADA)] == [("age", 30)]
    assert not world.search("quill") and "zelda" not in str(world.refer("Zelda Quil").to_dict())
    assert world.decisions()[0].subject == "mail" and world.erase(ZED).erased == []


def test_look_alikes_stay_and_are_listed(world):
    world.ingest_structured(
        [
            fact("person:rose", "name", "Rose"),
            fact("place:cottage", "name", "Rose Cottage"),
            fact("person:rosemary", "mood", "calm"),
            fact(ADA, "mood", "calm", valid_from=1),
            fact(ADA, "mood", "calm", valid_from=9),
            fact(ADA, "mood", "calm", frame=f"knows:{BO}"),
        ]
    )
    rose, mood = world.erase("person:rose"), world.erase("a:4")
    assert (rose.erased, rose.remaining) == (["a:1"], ["a:2"])
    assert (mood.erased, mood.remaining) == (["a:4"], ["a:3", "a:5", "a:6"])


def test_a_cause_takes_its_effects(world, path):
    world.ingest_structured(fact(ADA, "mood", "sad", caused_by=f"event:{SECRET}"))
    assert world.erase(f"event:{SECRET}").erased == ["a:1"]
    assert_gone(world, path, SECRET)


def test_evidence_goes_with_its_hash_and_undermines_claims(world, path):
    world.ingest_structured(fact(ADA, "kind", "person"))
    id = world.add_evidence(f"the code is {SECRET}", source="doc:letter")
    text = 'ASSERT (obj:door, "state", "locked") {by: person:ada, mode: "stated", evidence: [:e]}'
    (claim,) = world.execute(text, {"e": str(id)}).ids
    assert world.search(SECRET) and world.needs_review() == []
    assert world.erase(id).redacted == [claim]
    assert_gone(world, path, SECRET, id.partition(":")[2])
    assert not world.search(SECRET) and world.payload(id) is None
    assert world.needs_review() == [claim]


def model(prompt, schema):
    if "entities" in schema["properties"]:
        return {"entities": [{"id": ADA, "name": "Ada"}], "note": f"é{SECRET}"}
    quote = f"Ada was calm and her code was {SECRET}"
    said = [fact(ADA, "code", SECRET, quote=quote), fact(ADA, "mood", "calm", quote=quote)]
    return {"facts": [*said, fact(ADA, "pin", f"\n{SECRET}", quote="nowhere in the text")]}


def test_quotations_refusals_and_model_replies(world, path):
    world.model, text = model, f"Ada was calm and her code was {SECRET}."
    world.ingest(text)
    assert world.refusals()
    world.erase(world.state(ADA, "code").fact)
    assert world.state(ADA, "mood").fact.details["quote"] == "[erased]"
    again = world.ingest(text)
    assert again.replayed and "erased" in str(again.warnings) and not world.refusals()
    assert_gone(world, path, SECRET)


def test_erasing_a_retraction_does_not_revive_its_target(world, path):
    world.ingest_structured(fact(ADA, "mood", "calm"))
    (id,) = world.retract("a:1", SECRET).ids
    assert "still withdraws a:1" in str(world.erase(id))
    assert world.state(ADA, "mood").status == "unknown"
    assert_gone(world, path, SECRET)


def test_readers_watches_drafts_and_conclusions_notice(world, path):
    world.ingest_structured([fact(ADA, "card", SECRET), fact(ADA, "in", "place:hall")])
    world.ingest_structured(fact(BO, "in", "place:hall"))
    other = World(path) if path.exists() else world
    other.add_rules(".use witnessing.")
    changes, draft = [], other.suppose(fact(BO, "mood", "calm"))
    other.watch("state(E, card, V)", changes.append)
    views = [other, other.reader(asserted_as_of=1), draft, draft.suppose()]
    assert all(view.state(ADA, "card").value == SECRET for view in views)
    assert other.state(ADA, "in", frame=f"knows:{BO}").value == "place:hall"
    lines = world.dump()
    world.erase(["a:1", "a:2"])
    other.poll()
    assert [change.removed for change in changes] == [[(ADA, SECRET)]]
    assert all(view.state(ADA, "card").status == "unknown" for view in views)
    assert other.state(ADA, "in", frame=f"knows:{BO}").status == "unknown"
    assert_gone(draft, path, SECRET)
    with pytest.raises(StorageError, match="Dump again"):
        list(lines)
    with pytest.raises(BadArgument, match="world itself"):
        draft.erase("a:3")
    other.close()


@pytest.mark.parametrize("step", ["overwrite", "scrub"])
def test_a_kill_leaves_the_world_whole(path, step):
    with World(path) as world:
        world.ingest_structured([fact(ADA, "card", SECRET), fact(ADA, "mood", "calm")])
    code = f"""
import os, sys, fabulog
from fabulog.log import erasing
real, world = erasing.overwrite, fabulog.World(sys.argv[1])
erasing.{step} = lambda *a: ({step == "overwrite"} and real(*a), os._exit(9))
world.erase("a:1")"""
    assert subprocess.run([sys.executable, "-c", code, path], check=False).returncode == 9
    assert SECRET.encode() in on_disk(path)
    with World(path) as world:
        assert world.state(ADA, "mood").value == "calm"
        if step == "scrub":
            assert_gone(world, path, SECRET)
        else:
            assert (world.state(ADA, "card").value, world.head) == (SECRET, 2)


def test_a_reader_in_the_way_is_reported(path, monkeypatch):
    monkeypatch.setattr(erasing, "WAIT_SECONDS", 0.1)
    with World(path) as world:
        world.ingest_structured(fact(ADA, "card", SECRET))
        reader = sqlite3.connect(path)
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM rows").fetchall()
        done = world.erase("a:1")
        assert not done.scrubbed and "still in the file" in str(done)
        reader.close()
        assert world.erase("a:1").scrubbed
        assert_gone(world, path, SECRET)


def test_a_copy_that_holds_the_words_refuses_the_newer_dump(world):
    world.ingest_structured(fact(ADA, "card", SECRET))
    copy = World()
    copy.restore(world.dump())
    world.erase("a:1")
    with pytest.raises(BadFile, match="has since been erased"):
        copy.restore(world.dump())


@pytest.mark.parametrize("target", ["a:9", "person:nobody", "evidence:00", "Ada", 3, None])
def test_a_bad_target_erases_nothing(world, target):
    world.ingest_structured(fact(ADA, "mood", "calm"))
    with pytest.raises(Rejected):
        world.erase(["a:1", target])
    assert world.state(ADA, "mood").value == "calm"


def test_a_policy_may_deny_an_erasure(world):
    world.ingest_structured(fact(ADA, "mood", "calm"))
    world.add_rules('ruling(pre_commit, R, hold, deny, "no") :- judged_field(R, op, erasure).')
    with pytest.raises(Rejected, match="hold"):
        world.erase("a:1")
    assert world.state(ADA, "mood").value == "calm"


@pytest.mark.parametrize("reason", ['"no cards"', "V"])
def test_the_audit_keeps_no_denied_value(world, path, reason):
    body = "judged_field(R, attribute, card), judged_field(R, value, V), V != 0"
    world.add_rules(f"ruling(pre_commit, R, cards, deny, {reason}) :- {body}.")
    with pytest.raises(Rejected, match=SECRET):
        world.ingest_structured(fact(ADA, "card", SECRET))
    denial = world.decisions()[-1]
    assert (denial.fields["rows"], denial.policy) == ([f"{ADA} card"], "cards")
    assert_gone(world, path, SECRET)


def test_a_decision_loses_its_words_and_stays_in_the_audit(world, path):
    world.erase(world.pre_act("pay", card=SECRET).id)
    assert [decision.hook for decision in world.decisions()] == ["pre_act"]
    assert_gone(world, path, SECRET)


def test_retract_takes_evidence_and_lists_all_or_nothing(world):
    ids = world.ingest_structured([fact(ADA, "mood", "calm"), fact(BO, "mood", "sly")]).ids
    evidence = world.add_evidence("a letter")
    with pytest.raises(Rejected, match="a:99"):
        world.retract([*ids, "a:99"])
    assert world.head == 3
    assert len(world.retract([*ids, ids[0], evidence]).ids) == 3
    assert not world.facts() and not world.search("letter") and world.evidence(evidence) is None


def test_the_tool_is_off_unless_the_server_writes(world):
    world.ingest_structured(fact(ADA, "card", SECRET))
    assert "erase" not in Service(world, frame=f"knows:{BO}").tools
    assert "erase" not in Service(world, read_only=True).tools
    assert Service(world).call("erase", {"target": "a:1"}).data["erased"] == ["a:1"]


def test_the_command(path):
    with World(path) as world:
        world.ingest_structured(fact(ADA, "card", SECRET))
    command = [sys.executable, "-m", "fabulog", "erase", path, ADA]
    assert b"Would erase a:1" in subprocess.check_output([*command, "--dry-run"])
    assert SECRET.encode() in on_disk(path)
    assert b"Erased a:1" in subprocess.check_output(command)
    assert SECRET.encode() not in on_disk(path)


@pytest.mark.parametrize("sync", [False, True])
def test_an_import_does_not_bring_the_words_back(world, path, tmp_path, sync):
    file = tmp_path / "facts.csv"
    lines = f"""entity,attribute,value,valid_from,told_at
Ada,card,{SECRET},1,1
Ada,mood,calm,1,1
Ada,mood,calm,9,Chapter 2: Zelda Quill
Zelda Quill,in,Hall,1,Chapter 2: Zelda Quill
"""
    file.write_text(lines)
    ids = {name: id for id, name in import_files(world, file).minted.items()}
    world.erase([ids["Zelda Quill"], *world.facts(entity=ids["Ada"])[:2]])
    assert_gone(world, path, SECRET, "zelda", "quill")
    file.write_text(lines + "Ada,card,lost,5,3\n")
    (warning,) = import_files(world, file, sync=sync).warnings
    assert "still says 3 of the facts that were erased" in warning
    assert_gone(world, path, SECRET, "zelda", "quill")
    assert sorted(f.value for f in world.facts(entity=ids["Ada"])) == ["Ada", "calm", "lost"]
    import_files(world, file, again=True)
    file.write_text(lines)
    import_files(world, file, sync=sync)
    assert world.state(ids["Ada"], "card", as_of=2).value == SECRET


def test_a_sync_does_not_mint_an_erased_name_again(world, path, tmp_path):
    file = tmp_path / "facts.csv"
    file.write_text("entity,attribute,value\nAda,mood,calm\n")
    import_files(world, file)
    world.erase(world.facts(attribute="name"))
    import_files(world, file, sync=True)
    assert [f.attribute for f in world.facts()] == ["mood"]

import json
import random
import shutil
from pathlib import Path

import pytest

from fabulog import BadArgument, Rejected, World
from fabulog.cli import main
from fabulog.formats import import_files, import_into, open_world

HEADER = "entity,attribute,value,from,frame,source,cause,aliases,type,correction"
ACCRUE = "attr:gold,fold_policy,accrue"
EARN = "person:a,gold,5,1,,,,,delta"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(*rows, name="plot.csv"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join([HEADER, *rows]), encoding="utf-8")
    return name


def test_names_give_the_same_ids_in_any_order():
    rows = [
        "Sherlock Holmes,kind,person,,,,,Holmes; the detective",
        "holmes,location,Baker Street,1",
        "The Detective,trusts,Watson,1",
        "Holmes,holds,Pipe,2,knows: Watson / knows Holmes,The Times,The Theft",
        "Watson,likes,watson",
        "Pipe,smells,holmes!",
        "attr:stowed,relation_family,containment",
        "C++,stowed,Attic",
        "C#,kind,Pipe",
    ]
    seen = set()
    for seed in range(5):
        random.Random(seed).shuffle(rows)
        world = World()
        minted = import_files(world, save(*rows)).minted
        seen.add(str(minted))
        holmes = "person:sherlock_holmes"
        assert world.locate(holmes) == ["place:baker_street"]
        assert world.state(holmes, "trusts").value == "person:watson"
        assert world.state("obj:pipe", "smells").value == "holmes!"
        fact = world.state("obj:pipe", "in", frame=f"knows:person:watson/knows:{holmes}").fact
        assert (fact.value, fact.source, fact.caused_by) == (holmes, "thing:times", "event:theft")
        assert fact.details["origin"] == "plot.csv"
        assert world.state(holmes, "name").values == ["Sherlock Holmes"]
        assert len(minted) == 9 and minted["place:attic"] == "Attic"
        assert import_files(world, "plot.csv").files[0].repeated
    assert len(seen) == 1


def test_known_things_are_matched_exactly():
    world = World()
    rows = ["person:h,name,Henry Baker,,,,,Baker", "person:k,kind,cook,,,,,Baker", "place:inn,x,1"]
    import_files(world, save(*rows, "person:r,name,Rose", name="cast.csv"))
    rows = ["HENRY BAKER,in,the Inn", "Henry Bakker,color,rose", "Cook,loves,Rose"]
    result = import_files(world, save(*rows))
    assert result.matched == {"HENRY BAKER": "person:h", "Rose": "person:r", "the Inn": "place:inn"}
    assert list(result.minted) == ["thing:cook", "thing:henry_bakker"]
    with pytest.raises(
        Rejected, match=r"plot\.csv:2.*Henry Baker \(person:h\) or Baker \(person:k\)"
    ):
        import_files(world, save("Baker,x,1"))
    head = import_files(world, save("Rose,x,1", name="rose.csv")).head
    world.ingest_structured({"entity": "obj:flower", "attribute": "name", "value": "Rose"})
    assert import_files(world, "rose.csv").head == head + 1


def test_a_skipped_row_mints_nothing():
    result = import_files(World(), save("Ada,x,1", "Box,in,Box,,,,,Crate"), on_error="skip")
    assert (result.minted, result.head) == ({"thing:ada": "Ada"}, 2)


def test_a_grown_file_adds_only_its_new_rows():
    world = World()
    import_files(world, save(ACCRUE, EARN, EARN, "Ada,mood,calm"))
    world.ingest_structured([], at=7)
    grown = import_files(world, save("Ada,mood,calm", EARN, EARN, ACCRUE, EARN))
    assert (grown.files[0].added, world.state("person:a", "gold").value) == (1, 15)
    assert import_files(world, shutil.copy("plot.csv", "copy.csv")).head == grown.head
    import_files(world, save(EARN, name="other.csv"))
    assert world.state("person:a", "gold").value == 20


def test_sync_withdraws_only_what_this_file_alone_said():
    world = World()
    world.ingest_structured({"entity": "obj:a", "attribute": "z", "value": 1})
    import_files(world, save("obj:a,x,1", "obj:a,y,1", "obj:a,z,1"))
    import_files(world, save("obj:a,y,1", name="other.csv"))

    def held():
        return "".join(name for name in "xyz" if world.state("obj:a", name).value)

    assert import_files(world, save(), sync=True).files[0].withdrawn == 2
    assert held() == "yz"
    import_files(world, save(name="other.csv"), sync=True)
    assert held() == "z"
    import_files(world, save("obj:a,x,1"))
    assert held() == "xz"
    world.retract(world.state("obj:a", "x").fact)
    import_files(world, "plot.csv", sync=True)
    assert held() == "z"
    with pytest.raises(BadArgument, match="skip-bad"):
        import_files(world, "plot.csv", sync=True, on_error="skip")


def test_any_edits_synced_give_the_world_of_a_fresh_import():
    def picture(world):
        return world.query("state(E, A, V)").rows, world.query("conflicted(E, A)").rows

    groups = [
        ["person:a,gold,10,1", "person:a,gold,20,1"],
        [EARN], [EARN],
        ["obj:box,in,obj:bag,1", "obj:bag,in,obj:box,1"],
        ["Watsn,alive,true,1", "Watson,alive,true,1,,,,Doc", "Watson,alive,true,1,,,,Doc; John"],
        ["obj:b,hue,red,1", "obj:b,hue,red,1\nobj:b,hue,blue,1,,,,,,yes",
         "obj:b,hue,tan,1\nobj:b,hue,blue,1,,,,,,yes", "obj:b,hue,red,1\nobj:b,hue,ash,1,,,,,,yes"],
    ]  # fmt: skip
    rng, world = random.Random(0), World()
    for _ in range(60):
        save(ACCRUE, *(rng.choice(group) for group in groups if rng.random() < 0.8))
        head = import_files(world, "plot.csv", sync=True).head
        with open_world("plot.csv") as fresh:
            assert picture(world) == picture(fresh)
        assert import_files(world, "plot.csv", sync=True).head == head


def test_a_file_is_known_after_a_move():
    import_into("w.world", save("obj:a,x,1", "obj:a,y,1", name="one/plot.csv"))
    import_into("w.world", save("obj:b,x,1", name="two/plot.csv"), sync=True)
    shutil.move("one", "moved")
    moved = import_into("w.world", save("obj:a,x,1", name="moved/plot.csv"), sync=True)
    assert (moved.files[0].added, moved.files[0].withdrawn) == (0, 1)
    Path("all").mkdir()
    for name in ("w.world", "two"):
        shutil.move(name, "all")
    assert import_into("all/w.world", save(name="all/two/plot.csv"), sync=True).files[0].withdrawn
    renamed = import_into("all/w.world", save(name="new.csv"), sync=True, origin="one/plot.csv")
    assert renamed.files[0].withdrawn == 1


def test_a_dry_run_writes_nothing(capsys):
    def run(*more):
        with pytest.raises(SystemExit) as end:
            main(["import", "w.world", "plot.csv", *more])
        assert not end.value.code
        return capsys.readouterr()

    save("obj:a,x,1")
    assert "obj:a x 1" in run("--dry-run").out
    assert not Path("w.world").exists()
    run()
    before = Path("w.world").read_bytes()
    save("obj:a,x,2")
    shown = json.loads(run("--dry-run", "--sync", "--json").out)
    assert [shown[part][0]["value"] for part in ("would_withdraw", "would_write")] == [1, 2]
    assert Path("w.world").read_bytes() == before


def test_a_number_can_be_the_name_of_a_thing():
    world = World()
    minted = import_files(world, save("Winston,location,101,1", "007,location,102,1")).minted
    assert (minted["place:101"], minted["thing:007"]) == ("101", "007")
    assert world.ask("where is Winston").values == ["place:101"]


def test_a_name_that_is_left_only_as_a_source_is_minted_once():
    world, rumour = World(), "Bo,mood,sly,1,,Ada"
    import_files(world, save(rumour, "person:ada,mood,calm,1"))
    import_files(world, save(rumour), sync=True)
    head = world.head
    assert import_files(world, save(rumour)).minted == {}
    assert (world.head, world.state("thing:bo", "mood").fact.source) == (head, "thing:ada")


def test_a_name_is_told_with_its_bearers_first_scene():
    def sync(first):
        Path("scenes.csv").write_text(f'Chapter,Setting,Cast\n1,Mill,"{first}"\n2,Inn,"Ada, Bo"')
        import_files(world, "scenes.csv", sync=True)
        return world.state("person:bo", "name", told_as_of=1).values

    world = World()
    assert [sync("Ada, Bo"), sync("Ada"), sync("Bo")] == [["Bo"], [], ["Bo"]]


@pytest.mark.parametrize("by_hand", [True, False])
def test_removing_a_correction_restores_what_it_corrected(by_hand):
    world = World()
    if by_hand:
        world.ingest_structured({"entity": "obj:b", "attribute": "hue", "value": "red"}, at=1)
    else:
        import_files(world, save("obj:b,hue,red,1", name="first.csv"))
    for hue in ("blue", "ash", None, "blue", None):
        import_files(world, save(*[f"obj:b,hue,{hue},1,,,,,,yes"] * bool(hue)), sync=True)
        assert [stay.value for stay in world.history("obj:b", "hue")] == [hue or "red"]
        assert not world.query("conflicted(E, A)").rows


def test_a_sync_respects_what_the_host_wrote_and_retracted():
    world = World()
    import_files(world, save("Ada,mood,calm,1", "Bo,mood,sly,1", "Cy,mood,sad,1"))
    world.retract(world.state("thing:ada", "mood").fact)
    world.retract(world.state("thing:ada", "name").fact)
    world.ingest_structured({"entity": "thing:bo", "attribute": "age", "value": 9})
    import_files(world, save("Ada,mood,calm,1", "Ada,kind,person"), sync=True)
    assert world.query("state(E, A, V)").rows == [
        ("thing:ada", "kind", "person"),
        ("thing:bo", "age", 9),
        ("thing:bo", "name", "Bo"),
    ]


def test_a_nickname_reaches_an_unchanged_file_but_an_edited_one_waits():
    world, cast = World(), "Watson,kind,person,,,,,"
    import_files(world, [save(cast, name="cast.csv"), save("Doc,mood,calm,1")])
    import_files(world, save(cast + "Doc", name="cast.csv"), sync=True)
    assert world.query("state(E, mood, V)").rows == [("person:watson", "calm")]
    save("Doc,mood,cross,1")
    import_files(world, save(cast + "Doc; John", name="cast.csv"), sync=True)
    assert world.query("state(E, mood, V)").rows == [("person:watson", "calm")]


def test_a_moved_file_is_read_afresh():
    world = World()
    rows = ["obj:a,x,1", "obj:a,y,1", "obj:a,z,1"]
    import_files(world, save(*rows, "Ada,mood,calm,1", name="one/plot.csv"))
    shutil.move("one", "two")
    import_files(world, save(*rows, "Ada,kind,person", name="two/plot.csv"), sync=True)
    assert world.query("state(E, name, _)").rows == [("person:ada",)]

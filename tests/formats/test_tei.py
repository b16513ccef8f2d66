import pytest

from fabulog import BadFile, World
from fabulog.formats import import_files

CAST = """<listPerson>
<person xml:id="ada" sex="FEMALE"><persName>Ada</persName><persName>The Countess</persName></person>
<person xml:id="bo"><persName>Bo</persName></person>
<person xml:id="cy"><persName>Cy</persName></person>
<personGrp xml:id="guards"><name>Guards</name></personGrp></listPerson>"""


def tei(body, cast=CAST):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>
<fileDesc><titleStmt><title>Tea</title></titleStmt></fileDesc>
<profileDesc><particDesc>{cast}</particDesc></profileDesc></teiHeader>
<text><body>{body}</body></text></TEI>"""


def pointers(who):
    return " ".join(f"#{name}" for name in who.split())


def sp(who, text="Well."):
    return f'<sp who="{pointers(who)}"><speaker>X</speaker><p>{text}</p></sp>'


def move(kind, who):
    return f'<stage type="{kind}" who="{pointers(who)}">So.</stage>'


def scene(*parts):
    return f'<div type="scene">{"".join(parts)}</div>'


@pytest.fixture
def play(tmp_path):
    def load(body, world=None, **options):
        world = World() if world is None else world
        (tmp_path / "play.xml").write_text(tei(body, **options), encoding="utf-8")
        import_files(world, tmp_path / "play.xml")
        return world

    return load


def staging(world):
    """For each speech in turn, who is on stage."""
    return [
        " ".join(who.removeprefix("person:") for (who,) in world.query(f"on_stage({e.id}, W)"))
        for e in world.events(kind="speech")
    ]


def stage_words(text):
    return f"<stage>{text}</stage>"


STAGINGS = {
    "entrances and exits": (
        [move("entrance", "ada bo"), sp("ada"), move("exit", "bo"), sp("ada")],
        ["ada bo", "ada"],
    ),
    "a return": (
        [
            move("entrance", "ada bo"),
            move("exit", "bo"),
            sp("ada"),
            move("entrance", "bo"),
            sp("bo"),
        ],
        ["ada", "ada bo"],
    ),
    "no directions": ([sp("ada"), sp("bo cy")], ["ada bo cy", "ada bo cy"]),
    "an unannounced speaker": (
        [move("entrance", "ada"), sp("ada"), sp("bo"), sp("ada")],
        ["ada", "ada bo", "ada bo"],
    ),
    "a voice after its exit": (
        [move("entrance", "ada bo"), move("exit", "bo"), sp("ada"), sp("bo"), sp("ada")],
        ["ada", "ada bo", "ada"],
    ),
    "a voice before its entrance does not outlast the exit": (
        [move("entrance", "ada"), sp("bo"), move("entrance", "bo"), move("exit", "bo"), sp("ada")],
        ["ada bo", "ada"],
    ),
    "directions inside a speech": (
        [
            move("entrance", "ada bo"),
            sp("ada", move("entrance", "cy") + "Go." + move("exit", "ada bo") + "Gone."),
            sp("cy"),
        ],
        ["ada bo cy", "cy"],
    ),
    "a double entrance and a stray exit": (
        [move("entrance", "ada"), move("entrance", "ada"), move("exit", "cy"), sp("ada")],
        ["ada"],
    ),
    "directions in words": (
        [sp("ada"), stage_words("Enter Bo and Guards."), sp("bo"), stage_words("Exit."), sp("ada")],
        ["ada", "ada bo guards", "ada guards"],
    ),
    "directions in German": (
        [sp("ada"), stage_words("Bo tritt auf."), sp("bo"), stage_words("Ada geht ab."), sp("bo")],
        ["ada", "ada bo", "bo"],
    ),
    "words that move nobody": (
        [sp("ada"), stage_words("Exeunt all but Ada."), stage_words("Enter Cy's maid."), sp("ada")],
        ["ada", "ada"],
    ),
}


@pytest.mark.parametrize(("parts", "expected"), STAGINGS.values(), ids=STAGINGS)
def test_who_is_on_stage(play, parts, expected):
    world = play(scene(*parts) + scene(sp("cy")))
    assert staging(world) == [*expected, "cy"]
    assert list(world.check()) == []


def test_cast_scenes_and_speeches(play):
    words = "<l>One<note>sic</note></l><l>t<hi>w</hi>o</l><stage>smiling</stage>three"
    world = play(f'<div type="act" n="2">{scene(sp("ada guards", words))}{scene(sp("dee"))}</div>')
    assert world.refer("the countess").entity_id == "person:ada"
    assert world.state("person:guards", "kind").value == "group"
    assert world.state("person:dee", "name").value == "Dee"
    assert world.state("place:tea_2_2", "name").value == "Act 2, Scene 2"
    first, second = world.events(kind="speech")
    assert (first.agents, first.place) == (["person:ada", "person:guards"], "place:tea_2_1")
    assert world.state(first.id, "text").value == "One two three"
    assert first.t < second.t
    assert [event.id for event in world.events(told_as_of=1)] == [first.id]


def test_relations(play):
    ties = """<relation name="parent_of" active="#ada" passive="#bo #cy"/>
    <relation name="siblings" mutual="#bo #cy"/><relation name="wikidata" active="a"/>"""
    world = play(sp("ada"), cast=CAST + ties)
    assert world.state("person:ada", "parent_of").values == ["person:bo", "person:cy"]
    assert world.state("person:cy", "siblings").values == ["person:bo"]
    assert len(world.query("state(W, kind, person)")) == 3
    assert list(world.check()) == []


def test_only_a_marked_entrance_is_stated(play):
    world = play(scene(move("entrance", "ada"), sp("bo")))
    [speech] = world.events()
    statuses = [world.state(f"person:{w}", "in", as_of=speech.t).fact.status for w in ("ada", "bo")]
    assert statuses == ["stated", "inferred"]


@pytest.mark.parametrize(
    ("body", "places"),
    [
        (sp("ada"), ["stage"]),
        (f'<div type="act">{sp("ada")}</div><div type="act">{sp("bo")}</div>', ["1", "2"]),
        (f'<div type="prologue">{sp("ada")}</div>{scene(sp("bo"))}', ["prologue_1", "1"]),
        (f'<div type="act">{sp("ada")}{scene(sp("bo"))}{sp("cy")}</div>', ["1", "1_1", "1_part_2"]),
        (
            f'<div type="act"><div type="location">{scene(sp("ada"))}</div></div>',
            ["1_location_1_1"],
        ),
        (scene(f"<spGrp>{sp('ada')}{sp('bo')}</spGrp>"), ["1", "1"]),
    ],
)
def test_divisions(play, body, places):
    assert [event.place for event in play(body).events()] == [f"place:tea_{p}" for p in places]


def test_speakers_without_pointers_or_a_cast(play):
    body = "<sp><speaker>Анна.</speaker><p>a:b</p></sp>" * 2 + "<sp><p>Help!</p></sp>"
    events = play(body, cast="").events()
    assert [(e.kind, e.agents) for e in events] == [("speech", ["person:анна"])] * 2 + [
        ("voice", [])
    ]


def test_the_pack_is_saved_once(play, tmp_path):
    body = scene(move("entrance", "ada bo"), sp("ada"), move("exit", "bo"), sp("ada"))
    with World(tmp_path / "w.world") as world:
        head = play(body, world).head
        assert play(body, world).head == head
    with World(tmp_path / "w.world") as world:
        assert world.query("heard(W, S)").rows == [("person:bo", "event:tea_speech_0001")]
        assert world.query("soliloquy(S, W)").rows == [("event:tea_speech_0002", "person:ada")]
        assert world.query("shares_scene(person:bo, W, _)").rows == [("person:ada",)]
        assert world.query("speech_count(W, N)").rows == [("person:ada", 2)]


def test_a_clash_with_the_pack_leaves_the_users_rules_working(play):
    world = World()
    world.add_rules("heard(1).", save=True)
    assert play(sp("ada"), world).query("heard(X)").rows == [(1,)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-2"])
def test_encodings(tmp_path, encoding):
    text = tei(sp("ada", "Čaj")).replace("utf-8", encoding.removesuffix("-sig"))
    (tmp_path / "play.xml").write_bytes(f"\r\n{text}".encode(encoding))
    import_files(world := World(), tmp_path / "play.xml")
    assert world.query("state(_, text, T)").rows == [("Čaj",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<TEI>\n<text></TEI>", "play.xml:2: this is not well-formed"),
        ("", "not well-formed"),
        ("<html/>", "not a play"),
        ("<teiCorpus/>", "is a corpus"),
        ('<!DOCTYPE TEI [<!ENTITY a "aaaa">]><TEI>&a;</TEI>', "entity a is not read"),
        ('<!DOCTYPE TEI [<!ENTITY a SYSTEM "other.txt">]><TEI>&a;</TEI>', "entity a is not read"),
        ("<a>" * 5000, "nested over"),
    ],
)
def test_a_bad_file_writes_nothing(tmp_path, text, message):
    (tmp_path / "play.xml").write_text(text)
    world = World()
    with pytest.raises(BadFile, match=message):
        import_files(world, tmp_path / "play.xml")
    assert world.head == 0


def test_a_member_of_a_group_has_their_billing_and_leaves_with_it(play):
    keys = "Ada", "MAIDS.0.1", "MAIDS.1", "MAIDS.2", "MAIDS.Cook"
    cast = "".join(f'<personGrp xml:id="{key}_T"><name>{key}_T</name></personGrp>' for key in keys)
    billing = zip(keys[1:], ("FIRST MAID", "MAID", "MAID", "ALL"), strict=True)
    speeches = [sp(f"{key}_T").replace(">X<", f">{label}<") for key, label in billing]
    world = play(
        scene(
            move("entrance", "Ada_T MAIDS_T MAIDS.1_T"),
            *speeches,
            move("exit", "MAIDS_T"),
            sp("Ada_T"),
        ),
        cast=cast,
    )
    names = dict(world.query("state(Who, name, Name)").rows)
    maids = [names[f"person:maids_{member}"] for member in ("0_1", "1", "2", "cook")]
    assert maids == ["First Maid", "Maid 1", "Maid 2", "Maids Cook"]
    assert world.query("heard(Who, event:tea_speech_0005)").rows == [("person:maids_1",)]


def test_hamlet(shared):
    import_files(world := World(), shared / "data" / "hamlet.xml")
    assert len(world.where("kind", "==", "scene")) == 20
    assert len(world.events(kind="speech")) == 1137
    overhearing = 'state(_S, text, _T), starts_with(_T, "To be or not to be"), heard(W, _S)'
    assert world.query(overhearing).rows == [
        (f"person:{who}",) for who in ("claudius", "ophelia", "polonius")
    ]
    assert not world.query("speaker(S, W), not on_stage(S, W)")
    assert list(world.check()) == []

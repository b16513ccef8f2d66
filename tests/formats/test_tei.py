import pytest

from fabulog import BadFile, World
from fabulog.formats import import_files
from support.plays import CAST, move, scene, sp, stage_words, tei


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
    "everyone leaves": (
        [sp("ada"), sp("bo"), stage_words("Exeunt."), sp("cy")],
        ["ada bo", "ada bo", "cy"],
    ),
    "a heading": (["<head>Scene 1. Bo, Cy.</head>", sp("bo"), sp("ada")], ["bo cy", "ada bo cy"]),
    "a place in a heading": (["<head>In Cy's garden</head>", sp("bo")], ["bo"]),
    "a voice from within": (
        [sp("ada"), sp("bo", "<stage>within</stage>Ho!"), sp("ada")],
        ["ada", "ada", "ada"],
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


@pytest.mark.parametrize(
    ("direction", "listening"),
    [
        ("Exit Bo, looking at Cy.", "cy"),
        ("Exit Bo with Cy.", ""),
        ("Exit Bo, Cy watching him.", "cy"),
        ("Bo bows to Cy and exits.", "cy"),
        ("Bo and Cy exit.", ""),
        ("Bo begins to exit.", "bo cy"),
        ("Exit Servant.", "bo cy"),
        ("Exit.", "bo"),
        ("Exeunt all but Ada and Bo.", "bo"),
        ("All but Ada exit.", ""),
        ("Exeunt. Manent Ada and Cy.", "cy"),
        ("Bo dies.", "cy"),
        ("Bo kills Cy.", "bo"),
        ("Bo sleeps.", "cy"),
        ("Bo nimmt den Hut ab.", "bo cy"),
        ("Bo wendet sich ab.", "bo cy"),
        ("Bo ab.", "cy"),
        ("Bo sieht Cy an und geht ab.", "cy"),
        ("Alle ab außer Ada.", ""),
        ("Bo sort.", "cy"),
        ("Bo sort son mouchoir.", "bo cy"),
        ("Bo уходит.", "cy"),
        ("Уходит и возвращается.", "bo cy"),
    ],
)
def test_a_direction_in_words(play, direction, listening):
    world = play(scene(sp("ada"), sp("bo"), sp("cy"), stage_words(direction), sp("ada")))
    heard = world.query("heard(Who, event:tea_speech_0004)").rows
    assert " ".join(who.removeprefix("person:") for (who,) in heard) == listening


@pytest.mark.parametrize(
    ("direction", "listening"),
    [
        ("aside", ""), ("Aside to Bo.", "bo"), ("aside to Bo and Cy", "bo cy"), ("To Bo.", "bo cy"),
        ("taking Bo aside", "bo cy"), ("bei Seite.", ""), ("Setzt es bei Seite.", "bo cy"),
        ("leise zu Cy", "cy"), ("à part", ""), ("bas, à Bo.", "bo"), ("(в сторону)", ""),
    ],
)  # fmt: skip
def test_an_aside(play, direction, listening):
    words = f"Openly.{stage_words(direction)}Secret.{stage_words('Aloud.')}Again."
    world = play(scene(move("entrance", "ada bo cy"), sp("ada", words)))
    hearing = 'heard(Who, _S), state(_S, text, _T), has_text(_T, "{}")'
    heard = [who.removeprefix("person:") for (who,) in world.query(hearing.format("Secret"))]
    assert " ".join(heard) == listening
    assert len(world.query(hearing.format("Again"))) == 2
    assert world.query("speech_count(person:ada, N)").rows == [(1,)]
    asides = world.query("aside(_S, person:ada), state(_S, text, T)").rows
    assert asides == (
        [("Secret.",)] if "aside" in direction[:5].lower() or listening != "bo cy" else []
    )


def test_minds_hold_the_passages_that_they_heard(play):
    words = f"Go.{move('exit', 'bo')}Poison.{move('exit', 'cy')}Alone."
    world = play(scene(move("entrance", "ada bo cy"), sp("ada", words)))
    assert world.ask("what does cy know that bo does not").text == "Ada, in Scene 1: “Poison.”"
    assert world.query("soliloquy(_S, _), state(_S, text, T)").rows == [("Alone.",)]
    unheard = {gap.value for gap in world.irony("person:bo")[-1].gaps if gap.attribute == "text"}
    assert unheard == {"Poison.", "Alone."}
    assert world.irony("person:ada")[-1].absent == 0
    kept = {(s.value, s.kept_from) for s in world.secrets() if s.attribute == "text"}
    assert {pair for pair in kept if pair[1] == "person:cy"} == {("Alone.", "person:cy")}


def test_a_users_names_do_not_clash_with_the_packs_helpers(play):
    world = World(rules="now(1). line(2, 3). hears(4). changes(5).")
    play(scene(sp("ada", "Tea."), sp("bo")), world)
    assert world.query("line(A, B), now(C), hears(D)").rows == [(2, 3, 1, 4)]
    assert world.state("event:tea_speech_0001", "text", frame="knows:person:bo").value == "Tea."


def test_front_matter_is_no_scene_and_a_cast_list_gives_names(tmp_path):
    front = f"""<front><castList><castItem><role xml:id="m">Mara Quill</role></castItem>
    <castItem corresp="#d"><role>DAME CLAUDE</role>, her maid</castItem></castList>
    {scene("<p>The scene is Paris.</p>")}</front><body>"""
    body = scene("<head>Dame Claude, Mara.</head>", sp("m")) + scene(stage_words("A storm."))
    (tmp_path / "p.xml").write_text(tei(body, cast="").replace("<body>", front), encoding="utf-8")
    import_files(world := World(), tmp_path / "p.xml")
    assert len(world.where("kind", "==", "scene")) == 2
    names = world.query("speaker(_S, _A), heard(_B, _S), state(_A, name, A), state(_B, name, B)")
    assert names.rows == [("Mara Quill", "Dame Claude")]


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
    unseen = world.query("speaker(_S, W), staged_as(_S, W, How), How != on_stage").rows
    assert {("person:hamlet", "off_stage"), ("person:polonius", "hidden")} <= set(unseen)
    assert not world.query("speaker(S, W), not staged_as(S, W, _)")
    closet = "presence(person:polonius, place:hamlet_3_4, How, From, _) order by From"
    assert [how for how, _ in world.query(closet)] == ["on_stage", "hidden", "body"]
    assert world.ask("when did ophelia die").status == "unknown"
    assert world.query("presence(person:ophelia, place:hamlet_5_1, How, _, _)").rows == [("body",)]
    assert list(world.check()) == []
    alone = [
        text[:16] for (text,) in world.query("soliloquy(_S, person:hamlet), state(_S, text, T)")
    ]
    assert {"O, that this too", "Now I am alone. ", "How all occasion"} <= set(alone)
    assert "my offense is rank" in world.ask("what does claudius know that hamlet does not").text


@pytest.mark.parametrize(
    ("name", "scenes", "speeches", "words", "listening"),
    [
        ("much-ado", 17, 978, "Is ’t possible? Sits the wind", ""),
        ("moliere", 32, 958, "Oh l'homme déplaisant", "frosine"),
        ("lessing", 43, 835, "Das sprach sein Engel", ""),
        ("lessing", 43, 835, "Recht gern? – Ein Todesurteil", ""),
        ("gogol", 53, 927, "Слушайте: вы побегите", "dobchinskij"),
        ("aeschylus", 15, 232, "θεοὺς μὲν αἰτῶ", ""),
    ],
)
def test_plays_in_five_languages(shared, name, scenes, speeches, words, listening):
    import_files(world := World(), next((shared / "data" / "plays").glob(f"{name}*")))
    assert len(world.where("kind", "==", "scene")) == scenes
    assert len(world.events(kind="speech")) == speeches
    lines = world.query("line(S), state(S, text, _T), starts_with(_T, W)", {"W": words}).rows
    heard = world.query("heard(Who, S)", {"S": lines[0][0]}).rows
    assert " ".join(who.removeprefix("person:") for (who,) in heard) == listening

"""What each tool returns, with no transport in between."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fabulog.mcp import Service
from fabulog.mcp.bounds import fitted
from support.inn import ADA, inn, say, world_of

KEY = {"entity": "obj:key", "attribute": "in", "value": "place:hall"}


@pytest.fixture(scope="module")
def world():
    return inn()


@pytest.mark.parametrize(
    ("goal", "holds", "said"),
    [
        ("inside(obj:nail, place:hall)", True, "in the tin"),
        ("?- not inside(obj:gem, place:well).", True, "not inside"),
        ("inside(obj:gem, obj:box)", False, "near miss"),
        ("inside(obj:gem, obj:box) at 2", True, "obj:box"),
        ("is the nail in the hall", True, "Because"),
        ("Why is the gem in the box?", False, "fails"),
        ("why not inside(obj:nail, place:hall)", True, "It does hold"),
        ("where is the unicorn", False, "unicorn"),
    ],
)
def test_why_proves_or_says_what_is_missing(world, goal, holds, said):
    text, data = Service(world).call("why", {"goal": goal})
    assert (data["holds"], data["proof"] is not None) == (holds, holds)
    assert said in text


@pytest.mark.parametrize(
    ("name", "arguments", "mend"),
    [
        ("asq", {}, "Did you mean `ask`?"),
        ("ask", {"question": None}, "`question` is missing"),
        ("ask", {"question": "wher is the gem"}, "nearest forms"),
        ("ask", {"question": "where is the gem", "as_of": [1]}, "a number or a date"),
        ("query", {"goal": "insid(X, Y)"}, "Did you mean `inside`?"),
        ("query", {"goal": "inside(X, Y)", "limit": 0}, "greater than or equal to 1"),
        ("why", {"goal": "inside(X"}, "syntax"),
        ("why", {"goal": "wher is the gem"}, "nearest forms"),
        ("snapshot", {"ids": "the hall"}, "refer"),
        ("snapshot", {"ids": "place:hall", "lens": "wide"}, "'situation'"),
        ("ingest", {}, "Give `items`"),
        ("ingest", {"text": "Ada left."}, "no argument `text`"),
        ("ingest", {"items": "obj:key"}, "must be a list"),
        ("ingest", {"items": [KEY, {**KEY, "valid_form": 1}]}, "item 1, valid_form"),
        ("retract", {"id": "a:9999"}, "use an id from a receipt"),
    ],
)
def test_an_error_says_how_to_mend_the_call(world, name, arguments, mend):
    head = world.head
    text, data = Service(world).call(name, arguments)
    assert (data, world.head) == (None, head)
    assert mend in text


def test_no_odd_argument_is_met_with_a_bug():
    service = Service(world_of(KEY))
    good = {"question": "where is the key", "goal": "inside(X, Y)", "ids": "obj:key", "id": "a:1"}
    good |= {"text": "key", "items": [KEY], **KEY}
    for name, arguments in service.arguments.items():
        base = {each: good[each] for each in arguments.model_fields if each in good}
        for each in arguments.model_fields:
            for odd in (None, True, -1, 10**30, 1e308, "", "\0", [], [None], {"a": {}}):
                text, data = service.call(name, {**base, each: odd})
                assert "has a bug" not in text, (name, each, odd)
                json.dumps(data, allow_nan=False)


def test_prose_is_recorded_once_and_free_questions_are_translated():
    def model(prompt, schema):
        things = [{"id": "obj:key", "name": "the key"}, {"id": "place:hall", "name": "the hall"}]
        facts = [{**KEY, "quote": "The key lay in the hall"}]
        return {"entities": things, "facts": facts, "question": "where is the key"}

    service = Service(world_of(model=model))
    turn = {"text": "The key lay in the hall.", "at": 3}
    text, data = service.call("ingest", turn)
    assert data["ids"][-1] in text and service.call("ingest", turn).data["replayed"]
    assert "not both" in service.call("ingest", {**turn, "items": [KEY]}).text
    answer = service.call("ask", {"question": "any idea what became of that key"}).data
    assert (answer["values"], answer["translation"]) == (["place:hall"], "where is the key")


def test_bad_items_can_be_skipped():
    arguments = {"items": [KEY, {"entity": "no id"}], "on_error": "skip", "frame": ADA}
    text, data = Service(world := world_of()).call("ingest", arguments)
    assert (data["ids"], data["rejected"][0]["item"]) == (["a:1"], 1) and "rejected" in text
    assert world.locate("obj:key", frame=ADA) == ["place:hall"]


@pytest.mark.parametrize("name", ["ask", "query", "why"])
@pytest.mark.parametrize("form", ['.include "{}".', '?- p(X). .include "{}".', "p(X) :- frame(X)."])
def test_a_client_cannot_include_a_file_or_add_a_rule(world, tmp_path, name, form):
    (file := tmp_path / "private.dl").write_text("p(swordfish).")
    argument = "question" if name == "ask" else "goal"
    text, data = Service(world).call(name, {argument: form.format(file)})
    assert data is None and "swordfish" not in text
    assert Service(world).call("query", {"goal": "p(X)"}).data is None


GOALS = [
    "state(E, A, V)",
    "fact(Id, E, A, V)",
    "frame(F)",
    "moment(T)",
    "state(obj:gem, in, place:crypt)",
    "state(E, A, V) @(frame=canon)",
    "frame(F), state(E, A, V) @(frame=F)",
    "state(E, A, V) @(as_of=99)",
    "state(E, A, V) @(told_as_of=99)",
    "frame_diff(canon, E, A, V, G)",
]
ENDINGS = ["", " according to bo", " at 99", " as told by 99", " as recorded at 999"]
CALLS = [
    *((name, {"goal": goal}) for name in ("query", "why") for goal in GOALS),
    *(("ask", {"question": f"where is the gem{ending}"}) for ending in ENDINGS),
    *(("why", {"goal": f"is the gem in the box{ending}"}) for ending in ENDINGS),
    ("snapshot", {"ids": ["obj:gem", "place:crypt"]}),
    ("refer", {"text": "crypt"}),
    ("refer", {"text": "cript"}),
    ("check", {}),
    ("ingest", {"items": [KEY]}),
    ("retract", {"id": "a:1"}),
    ("end", {"entity": "obj:gem", "attribute": "in"}),
]


def test_what_lies_outside_a_frame_changes_no_result():
    known = say("obj:gem", "in", "obj:box", 1, frame=ADA)
    secrets = [
        say("obj:gem", "in", "place:crypt", 2),
        say("obj:gem", "in", "place:crypt", 2, frame="knows:person:bo"),
        say("obj:gem", "in", "place:crypt", 9, frame=ADA),
        say("obj:gem", "in", "place:crypt", 2, frame=ADA, told_at=9),
    ]
    worlds = world_of(known, clock=lambda: 0), world_of(known, *secrets, clock=lambda: 0)
    plain, secretive = (Service(each, frame=ADA, as_of=3, told_as_of=3) for each in worlds)
    turns = [{}, {"frame": "canon"}, {"frame": None, "as_of": None}, {"as_of": 9}]
    turns += [{"told_as_of": 9}, {"asserted_as_of": 99}, {"correlated": True}]
    for name, arguments in CALLS:
        for turn in turns:
            call = name, arguments | turn
            assert secretive.call(*call) == plain.call(*call), call
    assert secretive.call("query", {"goal": "inside(X, Y)"}).data["rows"] == [
        ["obj:gem", "obj:box"]
    ]
    assert worlds[1].head == 5


@pytest.fixture(scope="module")
def crowded():
    coins = [say(f"obj:coin_{n:03}", "in", "place:vault", 1) for n in range(300)]
    return Service(world_of(*coins, say("obj:book", "words", "la " * 9000, 1)), max_chars=2000)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("ask", {"question": "what is in the vault"}),
        ("ask", {"question": "what is the book's words"}),
        ("query", {"goal": "inside(X, Y)", "limit": 1000}),
        ("snapshot", {"ids": "place:vault"}),
        ("why", {"goal": "what is in the vault"}),
    ],
)
def test_a_long_result_is_cut_and_says_so(crowded, name, arguments):
    text, data = crowded.call(name, arguments)
    assert len(text) < 2200 and "[Cut short:" in text
    assert data.pop("cut") and len(json.dumps(data, separators=(",", ":"))) < 2200


def test_pages_add_up_to_the_whole_even_when_they_are_cut(crowded):
    rows, data = [], {"cut": True}
    while data["cut"]:
        data = crowded.call("query", {"goal": "inside(X, Y)", "offset": len(rows)}).data
        rows += data["rows"]
    assert rows == [[f"obj:coin_{n:03}", "place:vault"] for n in range(data["total"])]
    assert len(rows) == 300


JSON = st.recursive(
    st.integers(0, 9) | st.builds(str.__mul__, st.sampled_from('aé"'), st.integers(0, 900)),
    lambda part: st.lists(part) | st.dictionaries(st.text("abc", max_size=4), part),
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(JSON)
def test_data_fits_and_is_changed_only_with_a_note(value):
    cuts = []
    kept = fitted({"it": value}, 1000, cuts)
    assert (kept == {"it": value}) == (not cuts)
    assert len(json.dumps(kept, ensure_ascii=False, separators=(",", ":"))) <= 1100

"""A name that a user defines is their own; the library and the packs keep theirs."""

import pytest

from fabulog import RuleError, World
from fabulog.authoring import reference
from fabulog.syntax.loading import packs
from fabulog.world import standard

ITEMS = [
    {"entity": "person:ada", "attribute": "in", "value": "place:hall", "valid_from": 1},
    {"entity": "obj:key", "attribute": "in", "value": "place:hall", "valid_from": 1},
    {"entity": "event:feast", "attribute": "kind", "value": "feast", "valid_from": 2},
    {"entity": "event:feast", "attribute": "agent", "value": "person:ada", "valid_from": 2},
]


def test_a_user_may_take_every_name_but_state_and_violation():
    library = standard.rulebook()
    names = {
        name for name, full in library.public.items() if not library.predicates[full].extensible
    }
    names |= {entry.name for entries in reference.pack_entries().values() for entry in entries}
    rules = [f"{name}({'mine, ' * 11}1)." for name in sorted(names - {"state"})]
    with World(rules=" ".join([*rules, *(f".use {pack}." for pack in packs())])) as world:
        world.ingest_structured(ITEMS)
        assert world.query(f"event({'_, ' * 11}N)").rows == [(1,)]
        assert world.state("obj:key", "in", frame="knows:person:ada").value == "place:hall"
        assert world.ask("where is the key").values == ["place:hall"]
        assert world.check() == []
        assert "feast" in str(world.report())


@pytest.mark.parametrize("pack", packs())
def test_a_pack_exports_what_it_documents_and_compiles_alone(pack):
    text = reference.pack_entries()[pack][0].source
    documented = {name for name, entry in reference.entries(text).items() if entry.comment}
    assert documented == {entry.name for entry in reference.pack_entries()[pack]}
    World(rules=f".use {pack}.").close()


@pytest.mark.parametrize(
    ("rule", "sees_key"),
    [("senseless(person:ada).", False), ("sees(a, b). onlooker(a, b). room_of(a, b).", True)],
)
def test_only_a_packs_hooks_are_added_to(rule, sees_key):
    with World(rules=f".use witnessing. {rule}") as world:
        world.ingest_structured(ITEMS)
        assert bool(world.state("obj:key", "in", frame="knows:person:ada").value) is sees_key


@pytest.mark.parametrize(
    ("rules", "warns"),
    [
        ("inside(a, b).", True),
        (".decl inside(thing, box). inside(a, b).", False),
        ("inside(a).", False),
        (".use network. speaker(a, b).", True),
        (".use witnessing. senseless(a).", False),
        ("blocked(a).", True),
        ("blocked(a, b).", False),
    ],
)
def test_a_likely_mistake_is_warned_of(rules, warns):
    with World() as world:
        assert ("is your own" in str(world.add_rules(rules))) is warns


@pytest.mark.parametrize(
    ("rule", "words"), [("state(a, b, c).", "name its frame"), ("violation(a, b).", "takes 4")]
)
def test_state_and_violation_cannot_be_hidden(rule, words):
    with pytest.raises(RuleError, match=words):
        World(rules=rule)


def test_a_declared_hook_is_still_added_to():
    with World(rules='.decl violation(a, b, c, d). violation(odd, obj:key, 1, "Odd.").') as world:
        assert [found.check for found in world.check()] == ["odd"]

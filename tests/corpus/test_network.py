"""DraCor's measures, against a count made straight from the XML."""

import itertools
import re
from collections import Counter
from xml.etree import ElementTree

import networkx
import pytest

from fabulog import World
from fabulog.corpus.measures import characters, network
from fabulog.formats import open_world

TEI = "{http://www.tei-c.org/ns/1.0}"
UNSPOKEN = {f"{TEI}{tag}" for tag in ("stage", "speaker", "note", "head", "del")}
BLOCKS = {f"{TEI}{tag}" for tag in ("p", "l", "lb", "stage")}
REAL = ["gogol-revizor", "lessing-emilia-galotti", "moliere-avare", "much-ado-about-nothing"]


def spoken(element):
    own = "" if element.tag in UNSPOKEN else (element.text or "") + "".join(map(spoken, element))
    gap = " " * (element.tag in BLOCKS and element.get("break") != "no")
    return gap + own + gap + (element.tail or "")


def counted(path):
    root = ElementTree.parse(path).getroot()
    segments = list(root.iter(f"{TEI}div1"))
    segments = segments or [d for d in root.iter(f"{TEI}div") if d.find(f"{TEI}sp") is not None]
    pointed = (sp for sp in root.iter(f"{TEI}sp") if sp.get("who"))
    labelled = {sp.findtext(f"{TEI}speaker", ""): sp.get("who") for sp in pointed}
    graph, scenes, speeches, words = networkx.Graph(), Counter(), Counter(), Counter()
    for segment in segments:
        cast = set()
        for speech in segment.iter(f"{TEI}sp"):
            for who in speech.get(
                "who", labelled.get(speech.findtext(f"{TEI}speaker"), "")
            ).split():
                cast.add(who)
                speeches[who] += 1
                words[who] += len(
                    re.findall(r"[\w\u0300-\u036f<>˘¯]+", spoken(speech).replace("_", " "))
                )
        graph.add_nodes_from(cast)
        scenes.update(cast)
        for pair in itertools.combinations(cast, 2):
            graph.add_edge(*pair, weight=graph.get_edge_data(*pair, {"weight": 0})["weight"] + 1)
    degrees = graph.degree, graph.degree(weight="weight")
    return graph, sorted(
        (scenes[w], speeches[w], words[w], *(d[w] for d in degrees)) for w in graph
    )


def check(path):
    graph, rows = counted(path)
    with open_world(path) as world:
        degrees = [degree for _, degree in graph.degree]
        expected = len(graph), networkx.density(graph), sum(degrees) / len(graph), max(degrees)
        assert tuple(network(world).values()) == pytest.approx(expected)
        assert sorted(tuple(row.values())[3:] for row in characters(world)) == rows
        same_weight = networkx.isomorphism.numerical_edge_match("weight", 0)
        assert networkx.is_isomorphic(world.to_networkx("speakers"), graph, edge_match=same_weight)


@pytest.mark.parametrize("name", ["night-watch", "the-ferry", "the-will"])
def test_the_example_plays(name):
    check(f"plays/{name}.xml")


@pytest.mark.parametrize("name", [*REAL, "aeschylus-agamemnon", "../hamlet"])
def test_real_plays(shared, name):
    check(shared / "data" / "plays" / f"{name}.xml")


def test_figures_that_dracor_has_published(shared):
    with open_world(shared / "data" / "plays" / "lessing-emilia-galotti.xml") as world:
        goal = "segment_count(W, S), speech_count(W, N), word_count(W, X), weighted_degree(W, D)"
        assert world.query(goal, {"W": "person:marinelli"}).rows == [(19, 221, 4343, 30)]
        assert world.query("density(D)").rows == [(pytest.approx(0.3717949),)]


def test_both_graphs_have_names_and_sexes():
    world = open_world("plays/the-will.xml")
    for kind in ("speakers", "characters"):
        world.to_gexf("out.gexf", kind)
        elke = networkx.read_gexf("out.gexf").nodes["person:elke"]
        assert (elke["name"], elke["sex"]) == ("Elke", "female")


def test_without_scenes_a_segment_is_a_place_in_the_telling():
    world = World(rules=".use network. degree(mine).", functions={"words_in": len})
    world.ingest_structured(
        {"entity": f"event:s{n}", "attribute": attribute, "value": value, "told_at": chapter}
        for n, (who, chapter) in enumerate([("a", 1), ("b", 1), ("c", 2)])
        for attribute, value in [
            ("kind", "speech"),
            ("agent", f"person:{who}"),
            ("text", "за́мок, ho"),
        ]
    )
    assert world.query("max_degree(N), word_count(person:c, Words)").rows == [(1, 2)]
    graph = world.to_networkx("speakers")
    assert (len(graph), list(graph.edges)) == (3, [("person:a", "person:b")])


def test_a_chorus_makes_no_soliloquy(shared):
    with open_world(shared / "data" / "plays" / "aeschylus-agamemnon.xml") as world:
        assert world.query("soliloquy(_, Who)").rows == [("person:phylax",)]

"""The figures, against NumPy used directly."""

import itertools
import json
import re
import zlib

import numpy as np
import pytest

from fabulog import World
from support.shorthand import fact


def world_of(texts):
    world = World()
    world.ingest_structured([fact(text) for text in texts])
    return world


def varied(count):
    return [f"x{n % 3}:n{n} a{n % 7} v{n % 5}_w{n * n % 11}" for n in range(count)]


def embed(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(0.4, 1, 12) * 7


def counts(texts):
    words = [re.findall("[a-z0-9]+", text) for text in texts]
    vocabulary = sorted(set(itertools.chain(*words)))
    return np.array([[own.count(word) for word in vocabulary] for own in words], float)


def all_cosines(vectors):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit @ unit.T


def spread(vectors):
    pairs = all_cosines(vectors)[np.triu_indices(len(vectors), 1)]
    return pytest.approx([pairs.mean(), *np.percentile(pairs, [50, 90])])


def figures(found):
    return [found.mean, found.p50, found.p90]


@pytest.mark.parametrize("function", [None, embed])
def test_pairs_and_seeds(function):
    texts, seed = varied(300), "a3 v1 unheard"
    everything = [*texts, seed]
    vectors = np.array(list(map(embed, everything))) if function else counts(everything)
    readings = world_of(texts).instruments(seeds=seed, threshold=0.25, embed=function)
    assert figures(readings.diversity) == spread(vectors[:-1])
    scores, [found] = all_cosines(vectors)[-1, :-1], readings.supply.seeds
    assert 0 < found.pass_rate == (scores >= 0.25).mean() < 1
    assert [found.p50, found.p90, found.max] == pytest.approx(np.percentile(scores, [50, 90, 100]))
    assert found.best == f"a:{scores.round(9).argmax() + 1}"


def test_clusters_are_those_of_average_linkage():
    texts = varied(40)
    alike = all_cosines(np.array(list(map(embed, texts))))
    groups = [[n] for n in range(len(texts))]
    while True:
        a, b = max(itertools.combinations(groups, 2), key=lambda p: alike[np.ix_(*p)].mean())
        if alike[np.ix_(a, b)].mean() < 0.5:
            break
        groups = [group for group in groups if group not in (a, b)] + [sorted(a + b)]
    found = world_of(texts).instruments(embed=embed).diversity
    listed = [c.ids for c in found.clusters] + [[one.id] for one in found.singletons]
    assert sorted(listed) == sorted([f"a:{n + 1}" for n in group] for group in groups)
    assert found.clusters and found.singletons


def test_the_baseline_tells_repetition_from_chance():
    repetitive = world_of(f"person:p{n} mood very_sad" for n in range(60))
    found = repetitive.instruments().diversity
    assert found.mean == pytest.approx(0.8)
    assert found.baseline.mean == pytest.approx(5 / 64, abs=0.015)  # 5 words drawn from 64
    assert repetitive.instruments().diversity == found
    same = repetitive.instruments(embed=lambda _: [1, -1] * 16).diversity
    assert same.mean == 1 and abs(same.baseline.mean) < 0.03


def test_a_singleton_names_its_nearest_view():
    texts = ["p:a mood sad", "p:b mood sad", "ship:argo sails east", "o:x y z", "sky:moon is full"]
    found = world_of(texts).instruments(seeds="moon", queries="state(S, sails, _)").diversity
    assert [cluster.ids for cluster in found.clusters] == [["a:1", "a:2"]]
    near = [(one.nearest_view, one.cosine) for one in found.singletons]
    assert near == [("state(S, sails, _)", 1), (None, None), ("moon", 0.5)]


@pytest.mark.parametrize(("count", "stride"), [(500, 1), (501, 1), (3000, 1), (3001, 2)])
def test_large_worlds(count, stride):
    texts = varied(count)
    readings = world_of(texts).instruments(seeds="n1")
    found = readings.diversity
    assert (found.stride, found.measured) == (stride, len(texts[::stride]))
    assert (found.clusters is None) == ("Clusters were skipped" in str(readings)) == (count > 500)
    assert readings.supply.seeds[0].best == "a:2"  # which the stride passes over
    if stride > 1:
        assert figures(found) == spread(counts(texts[::stride]))


@pytest.mark.parametrize(
    "bad",
    [
        [1, 2],
        [np.nan] * 12,
        [np.inf] * 12,
        [0] * 12,
        [],
        ["1"] * 12,
        [True] * 12,
        "text",
        None,
        [[1] * 12],
        [1, [2]],
        3.0,
        [1j] * 12,
        OSError("down"),
    ],
    ids=repr,
)
def test_a_malformed_vector_is_skipped(bad):
    texts = varied(6)

    def flawed(text):
        if text not in (texts[0], "seed"):
            return embed(text)
        if isinstance(bad, Exception):
            raise bad
        return bad

    readings = world_of(texts).instruments(seeds="seed", embed=flawed)
    assert figures(readings.diversity) == spread(np.array(list(map(embed, texts[1:]))))
    assert (readings.diversity.skipped, readings.supply.seeds[0].pass_rate) == (1, None)
    [warning] = readings.warnings
    assert warning.startswith("Skipped a:1, the seed 'seed': ")
    json.dumps(readings.to_dict(), allow_nan=False)


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_the_size_of_a_vector_does_not_matter(scale):
    world = world_of(varied(5))
    scaled = world.instruments(embed=lambda text: embed(text) * scale)
    assert figures(scaled.diversity) == spread(np.array(list(map(embed, varied(5)))))


@pytest.mark.parametrize("function", [None, embed, lambda _: None])
@pytest.mark.parametrize("count", [0, 1])
def test_what_is_undefined_is_null(count, function):
    world = world_of(varied(count))
    readings = world.instruments(seeds=["x0", "?"], queries="state(A, B, C)", embed=function)
    assert figures(readings.diversity) == figures(readings.diversity.baseline) == [None] * 3
    assert readings.supply.views[0].share == (count or None)
    assert readings.grounding.claims_per_root is None
    assert "NaN" not in readings.to_json() and "n/a" in str(readings)

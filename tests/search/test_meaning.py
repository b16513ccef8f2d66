"""The real model. These tests skip where it cannot be fetched."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from fabulog import BadFile, Embedder, World
from fabulog.search.embedder import MODEL
from support.testimony import put

hub = pytest.importorskip("huggingface_hub")
pytest.importorskip("onnxruntime")
pytest.importorskip("tokenizers")
FACTS = {"allergic_to": "peanuts", "drives": "an old Volvo", "pet": "a greyhound"}


@pytest.fixture(scope="module")
def model():
    try:
        return Embedder()
    except BadFile as error:
        if "Cannot fetch" not in str(error):
            raise
        pytest.skip("the embedding model cannot be fetched")


@pytest.fixture
def embedded(model, monkeypatch):
    """The texts that the model is given."""
    seen, many = [], model.many
    monkeypatch.setattr(model, "many", lambda texts: seen.extend(texts) or many(texts))
    return seen


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("fabulog.log.vectors.cache_folder", lambda: tmp_path)
    return tmp_path / "vectors"


@pytest.fixture
def path(tmp_path):
    with World(tmp_path / "memory.world") as world:
        for attribute, value in FACTS.items():
            put(world, value, entity="person:user", attribute=attribute)
    return tmp_path / "memory.world"


def best(path, model, text):
    with World(path, embed=model) as world:
        return world.recall(text)[0].value


def recall_command(path, text, **settings):
    command = [sys.executable, "-m", "fabulog", "recall", str(path), text]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


def test_vectors_outlive_the_world_object(path, model, embedded, cache):
    assert best(path, model, "my dog") == "a greyhound" and len(embedded) == 4
    assert best(path, model, "which car") == "an old Volvo" and embedded[4:] == ["which car"]
    (file,) = cache.iterdir()
    assert model("user pet a greyhound").tobytes()[:16] not in file.read_bytes()


def test_an_erasure_deletes_the_vectors(path, model, cache):
    with World(path, embed=model) as reader, World(path) as eraser:
        found = reader.recall("my dog")[0]
        assert list(cache.iterdir())
        eraser.erase(found.claim)
        assert not list(cache.iterdir())
        assert "a greyhound" not in [one.value for one in reader.recall("my dog")]


def test_a_world_in_memory_and_a_supposition_keep_none(path, model, cache):
    world = World(embed=model)
    world.add_evidence("a greyhound \N{DOG} " + "x" * 5000)
    assert world.search("dog \ud800")
    with World(path, embed=model) as kept, kept.suppose([]) as supposed:
        assert supposed.recall("dog")
    assert not cache.exists()


def test_a_damaged_or_unwritable_cache_is_only_slower(path, model, cache):
    best(path, model, "dog")
    (file,) = cache.iterdir()
    file.write_bytes(b"rubbish" * 999)
    assert best(path, model, "dog") == "a greyhound" and file.read_bytes().startswith(b"SQLite")
    file.unlink()
    cache.rmdir()
    cache.touch()
    assert best(path, model, "dog") == "a greyhound"


def test_a_model_in_a_folder(path, model, tmp_path):
    for name in ("onnx/model.onnx", "tokenizer.json"):
        (tmp_path / Path(name).name).symlink_to(hub.try_to_load_from_cache(MODEL, name))
    done = recall_command(path, "my dog", FABULOG_EMBEDDINGS=str(tmp_path))
    assert "greyhound" in done.stdout.splitlines()[2] and not done.stderr


def test_a_folder_with_no_model(tmp_path):
    with pytest.raises(BadFile, match=r"It needs tokenizer\.json"):
        Embedder(tmp_path)
    with pytest.raises(BadFile, match="There is no folder"):
        Embedder(tmp_path / "missing")


def test_offline_the_usual_model_gives_way_to_words_but_a_named_one_does_not(path, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    done = recall_command(path, "peanut", FABULOG_EMBEDDINGS="", **offline)
    assert "peanuts" in done.stdout
    assert (
        f"Fetching the embedding model {MODEL}" in done.stderr and "by words alone" in done.stderr
    )
    done = recall_command(path, "peanut", FABULOG_EMBEDDINGS=MODEL, **offline)
    assert done.returncode == 2 and "Cannot fetch" in done.stderr

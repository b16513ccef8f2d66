"""Manuscripts read with no model, from their files to their findings."""

import runpy

import pytest

from fabulog import BadArgument, ModelError, World
from fabulog.errors import BadFile
from fabulog.formats import import_files, open_world
from support.commands import fabulog
from support.epubs import save_epub
from support.errands import errand
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy
CHAPTERS = [
    ["Ada Finch went to the kitchen. Her green eyes were tired.", "“Is that you, Tom?” said Ada.",
     "“It is,” said Tom.", "Tom died that night."],
    ["Ada's eyes were brown.", "“Good morning,” said Tom."],
]  # fmt: skip
TEXT = "\n\n".join(line for n, lines in enumerate(CHAPTERS, 1) for line in [f"Chapter {n}", *lines])


def saved(folder, suffix):
    path = folder / f"novel{suffix}"
    if suffix == ".docx":
        document = pytest.importorskip("docx").Document()
        for number, lines in enumerate(CHAPTERS):
            document.add_heading(["Dusk", "Dawn"][number])
            for line in lines:
                document.add_paragraph(line)
        document.save(path)
    elif suffix == ".epub":
        pages = [
            f"<h2>{title}</h2>" + "".join(f"<p>{line}</p>" for line in lines)
            for title, lines in zip(["Dusk", "Dawn"], CHAPTERS, strict=True)
        ]
        save_epub(path, pages)
    elif suffix == ".md":
        marked = TEXT.replace("Chapter", "# Chapter").replace("green", "**green**")
        path.write_text(f"---\ntitle: Finch\n---\n{marked}", "utf-8")
    else:
        path.write_text(TEXT, "utf-8")
    return path


@pytest.mark.parametrize("suffix", [".txt", ".md", ".docx", ".epub"])
def test_each_kind_of_file_gives_the_same_findings_with_both_passages(tmp_path, suffix):
    with open_world(saved(tmp_path, suffix)) as world:
        found = {finding.check: "\n".join(finding.sources) for finding in world.check()}
        assert found.keys() == {"changed_trait", "acts_after_death"}
        is_titled = suffix in (".docx", ".epub")
        first, second = (
            ("Chapter 1: Dusk", "Chapter 2: Dawn") if is_titled else ("chapter 1", "chapter 2")
        )
        assert f"({first}): “Her green eyes were tired.”" in found["changed_trait"]
        assert f"({second}): “Ada's eyes were brown.”" in found["changed_trait"]
        assert world.ask("who speaks most").values == ["person:tom"]
        assert world.ask("where is Ada").values == ["place:kitchen"]


def test_a_sheet_gives_the_cast_and_outranks_the_text(tmp_path):
    (tmp_path / "cast.csv").write_text("Name,Eyes,Sex\nAda Finch,pale green,F\nTom Reed,,M\n")
    with open_world([saved(tmp_path, ".txt"), tmp_path / "cast.csv"]) as world:
        assert world.ask("who speaks most").values == ["person:tom_reed"]
        found = [f for f in world.check() if f.check == "contradicted_by_text"]
        assert [f.message for f in found] == [
            "“eye colour” for Ada Finch is pale green, but the text says brown."
        ]


def test_a_manuscript_fits_into_a_world_of_dates(tmp_path):
    scenes = "Chapter,Date,Location,Characters\n1,1920-06-01,Mill,Ada\n2,1920-06-09,Inn,Ada\n"
    (tmp_path / "scenes.csv").write_text(scenes)
    with open_world([saved(tmp_path, ".txt"), tmp_path / "scenes.csv"]) as world:
        assert "1920-06-01" in world.ask("when did Tom die").text


def test_sync_changes_only_what_changed(tmp_path):
    path, world = saved(tmp_path, ".txt"), World()
    import_files(world, path)
    assert import_files(world, path, sync=True).files[0].repeated
    path.write_text(TEXT.replace("Ada Finch went", "Tom took the lamp.\n\nAda Finch went"), "utf-8")
    head = world.head
    import_files(world, path, sync=True)
    added = [fact for fact in world.facts() if fact.seq > head]
    assert "Tom took the lamp." in {fact.details["quote"] for fact in added}
    assert {fact.told_at for fact in added} == {1}
    path.write_text(path.read_text("utf-8").replace("were brown", "were green"), "utf-8")
    edited = import_files(world, path, sync=True).files[0]
    assert (edited.added, edited.withdrawn) == (1, 1)
    assert [finding.check for finding in world.check()] == ["acts_after_death"]


def test_ingest_goes_on_from_turn_to_turn_and_says_why():
    world = World()
    world.ingest("Mary went to the barn. She picked up the lantern.")
    again = world.ingest("Mary dropped the lantern. Mary went to the yard.\n\n“Dark,” said Mary.")
    assert world.ask("where is the lantern").values == ["place:barn"]
    assert all(fact.status == "inferred" and fact.details["quote"] for fact in again.facts)
    assert "because its tag names them" in str(
        world.why("event(Speech, speech, _), state(Speech, agent, person:mary)")
    )
    head = world.head
    assert world.ingest("Mary went to the barn. She picked up the lantern.").replayed
    assert world.ingest("Mary went to the mill.", dry_run=True).facts
    assert world.head == head


def test_where_everything_ends_up_in_simple_stories():
    verdicts = []
    for seed in range(25):
        (text, rooms), world = errand(seed), World()
        world.ingest(text)
        for name, room in rooms.items():
            verdicts.append(world.ask(f"where is {name}").values[-1:] == [f"place:{room}"])
    assert sum(verdicts) >= 0.95 * len(verdicts)


def test_a_model_is_told_no_name_before_the_text_gives_it():
    prompts = []
    World(model=lambda prompt, _: prompts.append(prompt) or {"entities": [], "facts": []}).ingest(
        TEXT + "\n\nTom Quillon smiled."
    )
    early = [prompt.lower() for prompt in prompts if "Is that you" in prompt]
    assert early and not any("quillon" in prompt for prompt in early)


def test_what_cannot_be_read_is_said(tmp_path):
    french = "Marie est allée dans la cuisine, puis elle a pris la clé qui était sur la table."
    with pytest.raises(BadArgument, match="does not seem to be English"):
        World().ingest(french)
    with pytest.raises(ModelError, match=r"python\S* -m spacy download en_core_web_xl"):
        World().ingest(TEXT, pipeline="en_core_web_xl")
    for name in ("broken.docx", "broken.epub"):
        (tmp_path / name).write_bytes(b"PK nothing")
        with pytest.raises(BadFile, match="cannot be read as"):
            open_world(tmp_path / name)


def test_the_speakers_of_a_real_novel(shared):
    score = runpy.run_path(str(shared / "cases/speakers.py"))["score"]
    tally = score(shared / "data/novels/AlicesAdventuresInWonderland", with_cast=True)
    assert tally["right"] > 0.85 * tally["quotations"]


def test_the_read_command_keeps_a_manuscript_up_to_date(tmp_path):
    path, world = saved(tmp_path, ".md"), tmp_path / "story.world"
    assert "added" in fabulog("read", world, path).out
    path.write_text(path.read_text("utf-8").replace("Tom died that night.", ""), "utf-8")
    with World(world) as before:
        read = sum(fact.details["quote"] == "Tom died that night." for fact in before.facts())
    assert f" 0 items added, {read} withdrawn" in fabulog("read", world, path, "--sync").out
    assert "No answer can be proved" in fabulog("ask", world, "who died").out

"""The grammar of corrections.txt, and how its lines are added and taken out."""

import pytest

from fabulog.errors import BadArgument, BadFile
from fabulog.formats.following import FollowedFiles
from fabulog.sources.corrections.file import append_line, corrections_path, remove_line
from fabulog.syntax.corrections import Correction, Phrase, parse_corrections, spell


@pytest.mark.parametrize(
    ("line", "form", "subject", "other"),
    [
        ("Dot is Dorothea Lacey.", "same", ("Dot",), "Dorothea Lacey"),
        ("- Tom isn’t Tom Reed  # his son", "different", ("Tom",), "Tom Reed"),
        ("Pinchin Lane is a place.", "kind", ("Pinchin Lane",), "place"),
        ("“No,” is said by Mr. Ash in chapter 3", "speaker", ("No,", "chapter 3"), "Mr. Ash"),
        ("'I can't' after 'Go' is said by Al", "speaker", ("I can't", "", "Go"), "Al"),
        ('Stet "the blue Morris": two cars.', "stet", ("the blue Morris",), "two cars."),
    ],
)
def test_a_line_is_read_and_spelt(line, form, subject, other):
    wanted = Correction(form, Phrase(*subject), Phrase(other), line=3)
    assert parse_corrections(["# note", "", line]) == [wanted]
    assert parse_corrections(["", "", spell(wanted)]) == [wanted]


@pytest.mark.parametrize("words", ["Who is Tom", "stet", "#1", "a place", "x\nA is B", "No. in 3"])
@pytest.mark.parametrize("form", ["same", "different", "speaker", "stet"])
def test_any_words_are_spelt_safely(form, words):
    (read,) = parse_corrections(spell(Correction(form, Phrase(words), Phrase(words))).split("\n"))
    assert (read.form, read.subject.words, read.other.words) == (
        form,
        *[" ".join(words.split())] * 2,
    )


def test_every_unreadable_line_is_named():
    with pytest.raises(BadFile, match=r"(?s)c:1: .*mark is missing.*c:3: .*belong in a sheet"):
        parse_corrections(['"No is said by Al', "A is B", "Dot is a nurse"], "c")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_edit_keeps_the_rest_of_the_file(tmp_path, encoding):
    before = "# Renée’s notes\r\nDot is Dorothea\r\n"
    file = corrections_path([tmp_path])
    file.write_bytes(before.encode(encoding))
    assert append_line(file, "Zoë is a person") and not append_line(file, "Zoë is a person.")
    assert file.read_bytes() == f"{before}Zoë is a person\r\n".encode(encoding)
    with pytest.raises(BadFile, match=r"txt:4: .* contradicts `Dot is Dorothea` \(.*txt:2\)"):
        append_line(file, "Dorothea is not Dot")
    with pytest.raises(BadArgument):
        append_line(file, "A is B\nC is D")
    assert remove_line(file, "Zoë is a person") and not remove_line(file, "Zoë is a person")
    assert file.read_bytes() == before.encode(encoding)


def test_a_new_file_beside_a_watched_one_counts_as_a_save(tmp_path):
    (book := tmp_path / "book.md").write_text("Ada sat.")
    files = FollowedFiles([book])
    before = files._stamps()
    append_line(corrections_path([book]), "Ada is a person")
    assert files._stamps() != before

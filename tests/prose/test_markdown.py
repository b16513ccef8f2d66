"""What is read from Markdown, where it stands, and which files are chapters."""

import pytest

from fabulog.errors import BadFile
from fabulog.sources.books.documents.markdown import Document
from fabulog.sources.books.documents.model import Heading, LeftOut, Text
from fabulog.sources.books.documents.vaults import is_chapter, longform_scenes
from fabulog.sources.files import FactsFile

WRAPPED = "Ada went down the long road to the mill and\nsaw that it was shut.\nShe went home."
CASES = [
    ("\tAda sat.\n\n    Bo ran.\n\tde Vries hid.", ["Ada sat.", "Bo ran.", "de Vries hid."]),
    ("“Go,” said Ada.\n“No,” said Bo.", ["“Go,” said Ada.", "“No,” said Bo."]),
    (WRAPPED, [WRAPPED.replace("\n", " ")]),
    ("> “A rose,  \n> A thorn.”<br>Bo ran.", ["“A rose, A thorn.”", "Bo ran."]),
    ("---\ntags: [a]\nstatus: draft: 2\n---\nAda sat.", ["Ada sat."]),
    ("---\n\nAda sat.\n\n---\n\nBo ran.", ["*", "Ada sat.", "*", "Bo ran."]),
    ("---\nAda said: go home.\n---\nBo ran.", ["*", "Ada said: go home.", "*", "Bo ran."]),
    ("---\nAda sat.\n---\nBo ran.", ["*", "Ada sat.", "*", "Bo ran."]),
    ("Dusk\n----\n\n# The *Inn* {#inn}\n\n#\n\n~~~\n\nA.",
     ["## Dusk", "# The Inn", "*", "*", "A."]),
    ("[[Ada]] met [[People/Bo|her son]] at [[Places/Mill#Yard]].", ["Ada met her son at Mill."]),
    ("[Bo](Bo.md). A\\*b &amp; `c` ![x](y.png)==d==. ^a1", ["Bo. A*b & c d."]),
    ("Ada %% no\n\nnever %% sat.\n\n<!-- x -->", ["Ada sat.", "(comment)", "(comment)"]),
    ("A.\n\n%% cut\n\nB.", ["A.", "(comment)"]),
    ("> [!note]- Fix\n> Ada died.\n\n> Dear Bo.", ["(callout)", "Dear Bo."]),
    ("Ada[^1] sat.^[Or not.]\n\n[^1]: She\ndied.\n\n    Twice.\n\nB.",
     ["Ada sat.", "(footnote)", "(footnote)", "B."]),
    ("\tA.[^1]\n\n[^1]: Note.\n\n\tB.", ["A.", "(footnote)", "B."]),
    ("Ada ~~died~~ {~~ran~>sat~~}{++ down++}.",
     ["Ada sat down.", "(deleted text)", "(deleted text)"]),
    ("pov:: Ada\n#draft\n\nHer [eyes:: green] eyes.\n\n![[map.png]]",
     ["(property)", "Her green eyes.", "(embedded file)"]),
    ("```dataview\nLIST %%\n```\n\nA.", ["(code)", "A."]),
    ("<h2>Dusk</h2>\n<p>A <i>b</i>.</p><hr>\n\n<Come here> he sent.",
     ["## Dusk", "A b.", "*", "<Come here> he sent."]),
    ("1984. It rained.\n\n| A. | [[Dee\\|Her aunt]] |\n|-|-|\n| B. | C. |",
     ["1984. It rained.", "A.", "Her aunt", "B.", "C."]),
    ("A <!-- b.\n\nC<!-- d -->.", ["A <!-- b.", "C.", "(comment)"]),
    ("[Illustration: Ada]\n\n[Bo][1] ran.[2]\n\n[1]: bo.md", ["(illustration)", "Bo ran."]),
    ("---\nchapter: 3\ntitle: Dusk\n---\nA.", ["# Chapter 3: Dusk", "A."]),
    ("#\u00a0Dusk\n\nA.", ["# Dusk", "A."]),
    ("Tom\u2060—slowly.", ["Tom—slowly."]),
]  # fmt: skip


def shown(block):
    if isinstance(block, Heading):
        return f"{'#' * block.level} {block.text}"
    if isinstance(block, LeftOut):
        return f"({block.kind})"
    return block.text if isinstance(block, Text) else "*"


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_what_is_read_and_where_each_letter_stands(text, expected):
    blocks = Document(text, "a.md").blocks
    assert [shown(block) for block in blocks] == expected
    for block in (block for block in blocks if isinstance(block, Text)):
        assert block.line == text.count("\n", 0, block.offset(0)) + 1
        for index, letter in enumerate(block.text):
            assert letter == " " or text[block.offset(index)] == letter


def saved(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text, "utf-8")
    return FactsFile(str(folder / name))


CARD = "---\nlocation: Mill\ncharacters: [Ada]\n---\n"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("tide.md", "[[Nora]] has green eyes.", True),
        ("tide.md", "---\ntags: [draft]\nstatus: done\npov: Ada\n---\nAda went home.", True),
        ("Nora.md", "Nora went to the mill.", True),
        ("tide.md", "- Where is he? asked Ada.\n- Gone, said Bo.", True),
        ("tide.md", f"{CARD}“Go,” said Ada.", True),
        ("tide.md", "---\nlongform:\n  format: single\n---\nRain.", True),
        ("2.md", "# Part Two", True),
        ("tide.md", "---\ntags: [scene]\n---\nNora has green eyes.", True),
        ("The Town/tide.md", "Ada went home.", True),
        ("tide.md", f"{CARD}Ada quarrels with Bo.", False),
        ("Ada.md", "---\ntype: character\n---\nAda went to sea. “Never again,” she said.", False),
        ("Ada.md", "---\ntags: [character]\n---\nShe went to sea.", False),
        ("Ada.md", "---\nborn: 1901\n---\nShe went to sea.", False),
        ("Ada.md", "eyes:: green\n\nFond of [[Bo]].", False),
        ("Ada Finch.md", "Ada is the miller's daughter.", False),
        ("People/Ada.md", "She went to sea.", False),
        ("cast.md", "# Ada\n\n**Eyes:** green\n\n- tall\n- kind", False),
        ("Index.md", "---\nlongform:\n  format: scenes\n---\nMy book.", False),
        ("empty.md", "", False),
    ],
)
def test_a_chapter_is_told_from_a_note(tmp_path, name, text, expected):
    assert is_chapter(saved(tmp_path, name, text)) is expected


def test_longform_gives_the_order_of_scenes(tmp_path):
    front = "longform:\n  format: scenes\n  sceneFolder: /s\n  scenes:\n  - b\n  - - 1984\n  - a"
    index = saved(tmp_path, "Index.md", f"---\n{front}\n---\n")
    scenes = [saved(tmp_path, f"s/{name}.md", "A.") for name in ("a", "b", "1984")]
    assert [(p.stem, n) for p, n in longform_scenes(index)] == [("b", 0), ("1984", 1), ("a", 0)]
    assert longform_scenes(scenes[0]) is None
    (tmp_path / "s/a.md").unlink()
    with pytest.raises(BadFile, match="lists the scene a"):
        longform_scenes(index)

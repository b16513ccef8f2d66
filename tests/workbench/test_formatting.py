import codecs
import os
import random
from pathlib import Path

import pytest

from fabulog.authoring import formatting
from fabulog.authoring.formatting import format_source
from fabulog.authoring.formatting.pieces import read_statements
from fabulog.authoring.reference import entries
from fabulog.errors import RuleError
from fabulog.text import Source
from support.commands import fabulog

ROOT = Path(__file__).parents[2]
LONG = "a_long_predicate(First, Second)"
MESSY, TIDY = "p(X):-q(X). % é\nq(1).", "p(X) :- q(X).   % é\nq(1).\n"


def formatted(text, name="r.dl"):
    result = format_source(Source(name, text))
    assert format_source(Source(name, result)) == result
    return result


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("", ""),
        ("\n\n% only  this ", "% only  this\n"),
        ("a.b.\nc.\n\n\n\n\nd. e:-a. f.\n\n", "a.  b.\nc.\n\n\nd.\ne :- a.\nf.\n"),
        ('p("a  % b.\\u00e9",1.50,1E3,x:y).', 'p("a  % b.\\u00e9", 1.50, 1E3, x:y).\n'),
        ("p(X):-X= - 1- -2**(3)mod 2.", "p(X) :- X = -1 - -2 ** (3) mod 2.\n"),
        ("p([H|T]):-not(a;b),not{c}.", "p([H | T]) :- not (a ; b), not { c }.\n"),
        ("p(N):-N=count{q@ (as_of = @as_of)}.", "p(N) :- N = count { q @(as_of=@as_of) }.\n"),
        (".decl d(+ a,min - b) .", ".decl d(+a, min -b).\n"),
        (
            ".decl d(+a:id,b :[x:y,-1],min c:number).",
            ".decl d(+a: id, b: [x:y, -1], min c: number).\n",
        ),
        (':-g::p(X),X<0. .include"g.dl"as g.', ':- g::p(X), X < 0.\n.include "g.dl" as g.\n'),
        (
            "p:- %1\n%2\n\na,b,%3\nc%4\n.%5",
            "p :-   %1\n    %2\n    a,\n    b,   %3\n    c    %4\n    .    %5\n",
        ),
        ("?-p(X,Y)=>a,1;b,[1,2].", "?- p(X, Y) => a, 1; b, [1, 2].\n"),
        ("?-p(X,Y)=>a,\n1 %c\nb,-2\n.", "?- p(X, Y) =>\n    a, 1   %c\n    b, -2.\n"),
        ('?-p(X)=>{"k" :1}.', '?- p(X) => {"k": 1}.\n'),
        ('.add  x:a  b\n"c  d" at=3 . ?-q.', '.add x:a b "c  d" at=3.\n?- q.\n'),
    ],
)
def test_style(given, expected):
    assert formatted(given) == expected


def test_long_goals_break_inside_their_brackets():
    three = f"{LONG}, {LONG}, {LONG}"
    expected = f"""\
p(N) :-
    N = count {{
        {LONG}, {LONG},
        {LONG}
    }},
    not {{ {LONG}, {LONG},
          {LONG} }},
    ({LONG}, {LONG}
    ; {LONG}).
"""
    assert formatted(f"p(N):-N=count{{{three}}},not{{{three}}},({LONG},{LONG};{LONG}).") == expected


def test_an_aggregate_in_a_head_closes_at_the_margin():
    two = f"{LONG}, {LONG}"
    expected = f"p(count {{\n    {two},\n    {two}\n}}).\n"
    assert formatted(f"p(count{{{two},{two}}}).") == expected


def test_an_open_quote_in_a_row_is_placed():
    with pytest.raises(RuleError, match=r"1:12.*never closed"):
        formatted('?- p(X) => "x\n.')


def test_docs_stay_attached():
    names = ",".join(f"predicate_{n}" for n in range(12))
    text = formatted(f"  %% Near.\n.export {names}.\n  .decl\nnear(a).")
    assert entries(Source("r.dl", text))["near"].comment == "Near."


def respaced(source, rng, comments=False):
    """Other spacing, with the same blank lines, groups of facts and rows; or else new comments."""
    parts = []
    for statement in read_statements(source):
        for at, piece in enumerate(statement):
            if piece.above or piece.starts_row or (not at and piece.starts_line):
                gap = "".join(f"\n{' ' * rng.randrange(6)}{line}" for line in [*piece.above, ""])
                gap = gap if parts else gap[1:]
            elif at and parts[-1].startswith(" %"):
                gap = "\n"
            elif not at or piece.kind == "CELL":
                gap = " " * rng.randint(piece.spaced or not at, 3)
            else:
                choices = [" ", "\t ", "\n", "\n\n  ", *[" % c\n", "\n% d\n"] * comments]
                tight = not piece.spaced or statement[at - 1].text in (",", ":-", "{")
                gap = rng.choice(choices + [""] * 3 * tight)
            parts += [gap, piece.text, *[f" {piece.beside}"] * bool(piece.beside)]
    return source._replace(text="".join(parts))


@pytest.mark.parametrize("seed", range(8))
def test_spacing_makes_no_difference_and_no_comment_is_lost(seed):
    rng = random.Random(seed)
    path = rng.choice(sorted((ROOT / ("rules", "tests/rules")[seed % 2]).rglob("*.dl")))
    source = Source(path.name, path.read_text(encoding="utf-8"))
    assert format_source(respaced(source, rng)) == format_source(source)
    noisy = respaced(source, rng, comments=True).text
    assert "".join(formatted(noisy, path.name).split()) == "".join(noisy.split())


def test_a_layout_that_loses_a_comment_is_refused(monkeypatch):
    monkeypatch.setattr(formatting, "_with_comments", lambda lines: [line.code for line in lines])
    with pytest.raises(RuleError, match="left alone"):
        format_source(Source("r.dl", MESSY))


@pytest.mark.parametrize(
    ("mark", "encoding", "end"),
    [
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16be", "\n"),
        (b"", "utf-8", "\r"),
    ],
)
def test_a_file_is_saved_as_it_was(tmp_path, mark, encoding, end):
    file = tmp_path / "r.dl"
    file.write_bytes(mark + MESSY.replace("\n", end).encode(encoding))
    file.chmod(0o640)
    (tmp_path / "link.dl").symlink_to(file)
    assert fabulog("fmt", tmp_path / "link.dl").status == 0
    assert file.read_bytes() == mark + TIDY.replace("\n", end).encode(encoding)
    assert file.stat().st_mode & 0o777 == 0o640 and (tmp_path / "link.dl").is_symlink()


def test_a_folder_is_checked_and_formatted_past_a_faulty_file(tmp_path):
    folder = tmp_path / "rules"
    (folder / ".hidden").mkdir(parents=True)
    for name in ("b.dl", ".hidden/c.dl"):
        (folder / name).write_text(MESSY, encoding="utf-8")
    os.link(folder / "b.dl", folder / "b.txt")
    assert fabulog("fmt", folder, "--check").status == 1
    assert "+q(1).\n" in fabulog("fmt", folder, "--diff").out
    assert (folder / "b.dl").read_text(encoding="utf-8") == MESSY
    (folder / "a.dl").write_text("p(X:-q.")
    done = fabulog("fmt", folder, folder / "none.dl")
    assert done.status == 2 and "a.dl:1:" in done.err and "none.dl" in done.err
    texts = {p.name: p.read_text(encoding="utf-8") for p in folder.rglob("*") if p.is_file()}
    assert texts == {"a.dl": "p(X:-q.", "b.dl": TIDY, "b.txt": TIDY, "c.dl": MESSY}
    assert fabulog("fmt", folder / "b.dl", "--check").status == 0


def test_standard_input():
    assert fabulog("fmt", "-", typed=MESSY).out == TIDY
    assert fabulog("fmt", "-", "--check", typed=MESSY).status == 1

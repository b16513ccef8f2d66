"""Word documents, written as the XML that Word saves."""

import zipfile

import docx
import pytest

from fabulog.errors import BadFile
from fabulog.sources.books.documents import word
from fabulog.sources.books.documents.model import Heading, LeftOut, SceneBreak, Text
from fabulog.sources.files import FactsFile

TRANSITIONAL = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
)
STRICT = (
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
    "http://purl.oclc.org/ooxml/officeDocument/relationships",
)
BREAK = "<r><br/></r>"


def r(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def p(*runs, style="", has=""):
    content = "".join(run if run.startswith("<") else r(run) for run in runs)
    style = style and f'<pStyle w:val="{style}"/>'
    return f"<p><pPr>{style}{has}</pPr>{content}</p>"


def style(name, parent="", has=""):
    return f'<style w:styleId="{name}"><basedOn w:val="{parent}"/>{has}</style>'


def level(depth, text, form="decimal", has=""):
    rules = f'<start w:val="1"/><numFmt w:val="{form}"/><lvlText w:val="{text}"/>'
    return f'<lvl w:ilvl="{depth}">{rules}{has}</lvl>'


def numbering(*levels):
    restart = '<lvlOverride w:ilvl="0"><startOverride w:val="7"/></lvlOverride>'
    lists = (
        f'<num w:numId="{number}"><abstractNumId w:val="0"/>{own}</num>'
        for number, own in enumerate(["", "", restart], 1)
    )
    return f'<abstractNum w:abstractNumId="0">{"".join(levels)}</abstractNum>{"".join(lists)}'


def in_list(number, depth=0):
    return f'<numPr><ilvl w:val="{depth}"/><numId w:val="{number}"/></numPr>'


def field(step):
    return f'<r><fldChar w:fldCharType="{step}"/></r>'


def opened(code):
    return f"{field('begin')}<r><instrText>{code}</instrText></r>{field('separate')}"


@pytest.fixture
def read(tmp_path):
    def read(*body, dialect=TRANSITIONAL, prolog="", **parts):
        names, kinds = dialect

        def links(targets):
            each = (f'<Relationship Type="{kinds}/{k}" Target="{t}"/>' for k, t in targets.items())
            return f"<Relationships>{''.join(each)}</Relationships>"

        parts["document2"] = f"<body>{''.join(body)}</body>"
        with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
            archive.writestr("_rels/.rels", links({"officeDocument": "/word/document2.xml"}))
            archive.writestr("word/_rels/document2.xml.rels", links({k: f"{k}.xml" for k in parts}))
            for kind, xml in parts.items():
                root = f'<{kind} xmlns="{names}" xmlns:w="{names}">{xml}</{kind}>'
                if xml is not None:
                    archive.writestr(f"word/{kind}.xml", prolog + root)
        return shown(tmp_path / "a.docx")

    return read


def shown(path):
    forms = {
        Text: lambda block: block.text,
        Heading: lambda block: (block.level, block.text),
        LeftOut: lambda block: (block.kind, block.text),
        SceneBreak: lambda block: "break",
    }
    return [forms[type(block)](block) for block in word.blocks(FactsFile(str(path)))]


@pytest.mark.parametrize("dialect", [TRANSITIONAL, STRICT])
def test_paragraphs_stay_apart_however_they_start(read, dialect):
    lines = ["by A. Writer", "de Vries went home.", "# 4 was his door."]
    assert read(p("One", style="Heading1"), *map(p, lines), dialect=dialect) == [(1, "One"), *lines]


def test_tables_and_content_controls_are_read_in_place(read):
    inner = f"<tbl><tr><tc>{p('b')}</tc></tr></tbl>"
    cut = f"<tr><trPr><del/></trPr><tc>{p('Cut', style='Heading1')}</tc></tr>"
    last = p("c", has="<rPr><del/></rPr>")
    assert read(
        f"<tbl><tr><tc>{p('a')}{inner}{last}</tc><tc>{p('d')}</tc></tr>{cut}</tbl>",
        f"<sdt><sdtContent><customXml>{p('e')}</customXml></sdtContent></sdt>",
        f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{p('Click here')}</sdtContent></sdt>",
        p("f"),
    ) == [*"abcd", ("tracked deletion", "Cut"), "e", ("placeholder", "Click here"), "f"]


def test_a_text_box_is_read_once_after_its_paragraph(read):
    box = f"<txbxContent>{p('Keep out.')}</txbxContent>"
    both = f"<Choice><drawing>{box}</drawing></Choice><Fallback><pict>{box}</pict></Fallback>"
    run = f"<r><AlternateContent>{both}</AlternateContent></r>"
    assert read(p("Ada went ", run, "home.")) == ["Ada went home.", "Keep out."]
    assert read(p("Ada.", f"<del>{run}</del>")) == ["Ada.", ("tracked deletion", "Keep out.")]


def test_hidden_and_struck_text_is_left_out_and_named(read):
    styles = style("Note", has="<rPr><vanish/></rPr>") + style("Aside", "Note")
    assert read(
        p("Tom ", r("di", "<strike/>"), r("ed", "<dstrike/>"), r("slept.", '<strike w:val="0"/>')),
        p("Ada ran.", r("Kill her?", '<rStyle w:val="Aside"/>')),
        p(r("Old", "<strike/>"), style="Heading1"),
        p(r("Shown.", '<vanish w:val="0"/>'), r(" Too.", '<rStyle w:val="Note"/>'), style="Note"),
        styles=styles,
    ) == [
        "Tom slept.", ("struck-out text", "died"), "Ada ran.", ("hidden text", "Kill her?"),
        ("struck-out text", "Old"), "Shown. Too.",
    ]  # fmt: skip


def test_tracked_changes_are_accepted(read):
    was = '<pPrChange><pPr><pStyle w:val="Heading1"/></pPr></pPrChange>'
    assert read(
        p("The rain ", has="<rPr><del/></rPr>"),
        p("<del><r><delText>rose</delText></r></del>", f"<ins>{r('fell.')}</ins>"),
        p(f"<moveFrom>{r('Ada left.')}</moveFrom>", style="Heading1", has="<rPr><moveFrom/></rPr>"),
        p(r("Tom came.", "<rPrChange><rPr><strike/></rPr></rPrChange>"), has=was),
        p(f"<moveTo>{r('Ada left.')}</moveTo>", has="<rPr><del/></rPr>"),
    ) == ["The rain fell.", ("tracked deletion", "rose"), "Tom came.", "Ada left."]


def test_a_drop_capital_or_a_hidden_mark_joins_the_next_paragraph(read):
    assert read(p("A", has='<framePr w:dropCap="drop"/>'), p("da ran.")) == ["Ada ran."]
    assert read(p("Ada ", has="<rPr><vanish/></rPr>"), p("ran.")) == ["Ada ran."]
    run_in = p("Dusk", style="Heading1", has="<rPr><vanish/><specVanish/></rPr>")
    assert read(run_in, p("Ada ran.")) == [(1, "Dusk"), "Ada ran."]


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        ("“Ready?” asked Nora.", "“Nearly.”", False),
        ("Chapter 2", "Nora woke.", False),
        ("Chapter 2", "de Vries woke.", False),
        ("Nora slept.", "de Vries woke.", False),
        ("Nora went to", "the chapel.", True),
        ("Nora went to the", "Harbour Inn.", True),
        ("“Go home.", "Now,” said Nora.", True),
        ("“Go home,”", "Nora said.", True),
    ],
)
def test_a_line_break_parts_paragraphs_but_not_a_sentence(read, first, second, is_one):
    assert read(p(first, BREAK, second)) == ([f"{first} {second}"] if is_one else [first, second])


def test_headings_come_from_outline_levels_and_inherited_styles(read):
    styles = [
        style("berschrift1", has='<name w:val="heading 1"/>'),
        style("Mine", "berschrift1"),
        style("Plain", "Mine", '<pPr><outlineLvl w:val="9"/></pPr>'),
        style("Loop", "Loop"),
    ]
    assert read(
        p("Chapter 1", BREAK, "The Ford", style="Mine"),
        p("<r><br w:type='page'/></r>", style="Mine"),
        p("a", style="Plain"),
        p("b", style="Loop"),
        p("The Long", BREAK, "Night", has='<outlineLvl w:val="1"/>'),
        p("The Inn", style="ChapterTitle"),
        styles="".join(styles),
    ) == [(1, "Chapter 1: The Ford"), "a", "b", (2, "The Long Night"), (1, "The Inn")]


@pytest.mark.parametrize(("restart", "last"), [("", "One"), ('<lvlRestart w:val="0"/>', "Three")])
def test_headings_have_their_automatic_numbers(read, restart, last):
    chapters = level(1, "Chapter %2", "cardinalText", f'<pStyle w:val="Heading2"/>{restart}')
    listed = '<pPr><numPr><numId w:val="1"/></numPr></pPr>'
    assert read(
        p(style="Heading1"),
        p("Prologue", style="Heading2", has=in_list(0)),
        p(style="Heading2"),
        p(style="Heading2", has="<rPr><del/></rPr>"),
        p("The Inn", style="Heading2"),
        p(style="Heading1"),
        p(style="Heading2"),
        styles=style("Heading1", has=listed) + style("Heading2", has=listed),
        numbering=numbering(level(0, "Part %1", "upperRoman"), chapters),
    ) == [
        (1, "Part I"), (2, "Prologue"), (2, "Chapter One"), (2, "Chapter Two: The Inn"),
        (1, "Part II"), (2, f"Chapter {last}"),
    ]  # fmt: skip


def test_lists_share_their_counters_until_one_restarts(read):
    body = [p(has=in_list(number)) for number in (1, 2, 3, 3)]
    found = read(*body, numbering=numbering(level(0, "Chapter %1")))
    assert found == ["Chapter 1", "Chapter 2", "Chapter 7", "Chapter 8"]


def test_a_list_loses_its_marks_but_a_speech_keeps_its_dash(read):
    body = [p("Eggs", has=in_list(1)), p("Come in, said Ada.", has=in_list(1, 1))]
    levels = numbering(level(0, "%1."), level(1, "–", "bullet"))
    assert read(*body, numbering=levels) == ["Eggs", "– Come in, said Ada."]


def test_notes_and_margins_are_left_out_and_named(read):
    marks = [f'<r><{kind}Reference w:id="2"/></r>' for kind in ("footnote", "endnote", "comment")]
    notes = {
        f"{kind}s": f'<{kind} w:id="2">{p(f"In a {kind}.")}</{kind}>'
        for kind in ("footnote", "endnote", "comment")
    }
    assert read(p("Ada", *marks, " ran."), header=p("Writer / FINCH"), **notes) == [
        "Ada ran.", ("footnote", "In a footnote."), ("endnote", "In a endnote."),
        ("comment", "In a comment."), ("header or footer", "Writer / FINCH"),
    ]  # fmt: skip


def test_lost_comments_do_not_refuse_the_story(read):
    assert read(p("Ada ran.", '<r><commentReference w:id="1"/></r>'), comments=None) == ["Ada ran."]


def test_a_number_over_a_title_stays_apart_from_it(read):
    heading = p("Chapter Twenty", BREAK, "One Night", style="Heading1")
    assert read(heading) == [(1, "Chapter Twenty: One Night")]


def test_a_heading_may_be_a_picture(read):
    assert read(p("<r><drawing/></r>", style="Heading1"), p("<r><drawing/></r>")) == [(1, "")]


def test_a_field_gives_its_result_but_a_table_of_contents_is_left_out(read):
    assert read(
        p("Contents", style="TOCHeading"),
        p(opened(" TOC \\o "), "Dusk ", opened("PAGEREF a"), "1", field("end")),
        p("Dawn", field("end")),
        p(
            opened("REF hero"),
            "Ada",
            field("end"),
            "<r><tab/><t>re</t><noBreakHyphen/></r>",
            "ran.",
        ),
    ) == [*(("table of contents", text) for text in ("Contents", "Dusk 1", "Dawn")), "Ada re-ran."]


def test_a_rule_is_a_scene_break(read):
    under, none = '<bottom w:val="dotted"/>', '<top w:val="nil"/><bottom w:val="nil"/>'
    assert read(
        p("a", has=f"<pBdr>{under}</pBdr>"),
        p("b", has=f"<pBdr>{none}</pBdr>"),
        p('<r><pict><rect hr="t"/></pict></r>'),
        p(style="SceneBreak"),
    ) == ["a", "break", "b", "break", "break"]


def test_a_document_made_from_words_own_template(tmp_path):
    document = docx.Document()
    document.add_heading("Finch", 0)
    document.add_heading("Dusk")
    document.add_paragraph("Ada ran.\nTom hid.", "List Number")
    document.add_paragraph("Ada at the mill", "Caption")
    document.save(tmp_path / "a.docx")
    assert shown(tmp_path / "a.docx") == [
        (1, "Finch"), (2, "Dusk"), "Ada ran.", "Tom hid.", ("caption", "Ada at the mill"),
    ]  # fmt: skip


def test_what_cannot_be_read_is_refused_with_the_cause(read, tmp_path):
    for body, options, cause in [
        ("<altChunk/>", {}, "embedded file"),
        (p("a"), {"styles": None}, "word/styles.xml is missing"),
        ("<p>", {}, "mismatched tag"),
        ("<sdt>" * 2000 + "</sdt>" * 2000, {}, "nested too deep"),
        (p("&a;"), {"prolog": '<!DOCTYPE d [<!ENTITY a "b">]>'}, "Entities"),
    ]:
        with pytest.raises(BadFile, match=f"a.docx cannot be read as .docx .*{cause}.*save it"):
            read(body, **options)
    for content, cause in [(b"\xd0\xcf\x11\xe0", "has a password"), (b"", "not a zip")]:
        (tmp_path / "a.docx").write_bytes(content)
        with pytest.raises(BadFile, match=cause):
            shown(tmp_path / "a.docx")

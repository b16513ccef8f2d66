"""`check -o`: comments in a copy of a Word file, and lists of findings."""

import csv
import io
import json
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from lxml import etree
from markdown_it import MarkdownIt

from fabulog import BadArgument
from fabulog.formats import open_world
from fabulog.show.findings.word import WordCopy
from fabulog.sources.files import FactsFile

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
BY = 'w:author="Ed"'
GREEN, BROWN = "Ada's eyes were green.", "Ada's eyes were brown."


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def r(text, properties=""):
    return f'<r><rPr>{properties}</rPr><t xml:space="preserve">{text}</t></r>'


def field(step):
    return f'<r><fldChar w:fldCharType="{step}"/></r>'


def saved(name, *paragraphs):
    document = docx.Document()
    document.add_comment(document.add_paragraph("It was late.").runs, "Too slow?", author="Ed")
    for each in paragraphs:
        content = each if each.startswith("<") else r(each)
        document.element.body[-1].addprevious(
            parse_xml(f'<p xmlns="{W}" xmlns:w="{W}">{content}</p>')
        )
    document.save(name)
    return Path(name)


def body(file):
    return etree.fromstring(zipfile.ZipFile(file).read("word/document.xml"))


def comments(file):
    """Our comments, each as the words that it is on and its text."""
    anchored, opened = {}, set()
    for node in body(file).iter():
        name, id = etree.QName(node).localname, node.get(f"{{{W}}}id")
        if name.startswith("commentRange"):
            opened ^= {id}
        for each in opened if name == "t" else ():
            anchored[each] = anchored.get(each, "") + node.text
    ours = [each for each in docx.Document(file).comments if each.author == "fabulog"]
    return [(anchored[str(each.comment_id)], each.text) for each in ours]


def letters(file):
    """Each character, with its formatting and all that it stands in."""
    return [
        (letter, [(a.tag, a.attrib) for a in t.iterancestors()], [f.tag for f in formats])
        for t in body(file).iter("{*}t", "{*}delText", "{*}instrText")
        for formats in [t.getparent().findall("{*}rPr//*")]
        for letter in t.text
    ]


CHANGED = f'<b/><rPrChange w:id="7" {BY}><rPr/></rPrChange>'
PARAGRAPHS = {
    "inside a run": r(f"So. {GREEN} Yes.", CHANGED),
    "split runs": r("So. Ad") + r("a's eyes", "<i/>") + r(" were green. Yes."),
    "tracked": r("So. Ada's eyes were ")
    + f'<del w:id="1" {BY}><r><delText>grey</delText></r></del>'
    + f'<ins w:id="2" {BY}>{r("green. Yes.")}</ins>',
    "link": f'<hyperlink w:anchor="a">{r(f"So. {GREEN} Yes.")}</hyperlink>',
    "field": f"{field('begin')}<r><instrText>REF a</instrText></r>{field('separate')}"
    + r(f"{GREEN} Yes.")
    + field("end"),
    "one run, many parts": f"<r><t>So.</t><tab/><t>{GREEN}</t><br/><t>Yes.</t></r>",
}


@pytest.mark.parametrize("kind", PARAGRAPHS)
def test_a_comment_is_on_the_very_words_and_nothing_else_changes(kind):
    draft = saved("draft.docx", PARAGRAPHS[kind])
    with zipfile.ZipFile(draft, "a") as archive:
        archive.writestr("word/commentsExtended.xml", "<threads  />")
    copy = WordCopy(draft.read_bytes(), FactsFile("draft.docx"))
    assert copy.comment(2, GREEN, ["<b> & \x00"]) and copy.comment(2, "eyes were", ["Inner"])
    assert not copy.comment(2, "Tom was never here.", ["Nowhere"])
    out = io.BytesIO(copy.content())
    assert comments(out) == [(GREEN, "<b> & \\x00"), ("eyes were", "Inner")]
    assert letters(out) == letters(draft)
    before, after = zipfile.ZipFile(draft), zipfile.ZipFile(out)
    changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert changed <= {"word/document.xml", "word/comments.xml", "[Content_Types].xml"}
    assert docx.Document(out).comments.get(0).text == "Too slow?"
    ids = body(out).xpath("//w:commentReference/@w:id | //*[@w:author]/@w:id", namespaces={"w": W})
    assert len(ids) == len(set(ids))
    for reference in body(out).iter("{*}commentReference"):
        run = reference.getparent()
        assert run.getparent().tag == f"{{{W}}}p"
        assert not any(later.findall("{*}fldChar") for later in run.itersiblings())


def test_a_text_box_is_left_whole_and_a_broken_speech_is_found():
    box = f"<r><pict><txbxContent><p>{r(GREEN)}</p></txbxContent></pict></r>"
    draft = saved("draft.docx", box, '"Come in," said Ada. "It is cold." He came in.')
    copy = WordCopy(draft.read_bytes(), FactsFile("draft.docx"))
    assert copy.comment(3, GREEN, ["Box"]) and copy.comment(4, "Come in. It is cold.", ["Said"])
    out = io.BytesIO(copy.content())
    assert comments(out) == [
        (GREEN, f"Box\n“{GREEN}”"),
        ('Come in," said Ada. "It is cold.', "Said"),
    ]
    assert not body(out).findall(".//{*}txbxContent//{*}commentRangeStart")


def written(sources, path, **keywords):
    with open_world(sources) as world:
        return world.write_findings(path, **keywords)


def test_each_end_quotes_the_other_and_a_second_check_adds_nothing():
    draft = saved("draft.docx", f"{GREEN} She sat down.", f"It rained. {BROWN}")
    written(draft, "once.docx")
    (first, about_first), (second, about_second) = comments("once.docx")
    assert (first, second) == (GREEN, BROWN)
    assert f"“{BROWN}”" in about_first and f"“{GREEN}”" in about_second
    assert '\nstet "' in about_first
    assert written("once.docx", "twice.docx").warnings == []
    assert comments("twice.docx") == comments("once.docx")
    with pytest.raises(BadArgument, match="the manuscript itself"):
        written(draft, draft, force=True)


def test_several_files_get_a_folder_of_copies():
    files = [saved("1.docx", GREEN), saved("2.docx", BROWN)]
    with pytest.raises(BadArgument, match="such as out/"):
        written(files, "out.docx")
    assert written(files, "out/").paths == ["out/1.docx", "out/2.docx"]
    ((words, text),) = comments("out/1.docx")
    assert words == GREEN and "2.docx:2" in text and BROWN in text


def test_markdown_is_set_in_word_and_no_findings_keeps_the_caveat():
    Path("a.md").write_text(f"# Chapter 1\n\n{GREEN}\n\n# Chapter 2\n\nIt rained. {BROWN}\n")
    written("a.md", "all.docx")
    assert [words for words, _ in comments("all.docx")] == [GREEN, BROWN]
    written("a.md", "one.docx", told_as_of=1)
    ((_, text),) = comments("one.docx")
    assert "Not compared" in text and "brown" not in "".join(body("one.docx").itertext())


def test_lists_cite_json_lines_and_keep_text_as_text():
    name = "=1+1 <b>*Ada*</b>"
    rows = [("name", name, 0), ("eye_colour", "green", 1), ("eye_colour", "blue", 2)]
    items = [
        {"entity": "person:a", "attribute": a, "value": v, "valid_from": t} for a, v, t in rows
    ]
    Path("f.jsonl").write_text("\n".join(map(json.dumps, items)))
    (finding,) = written("f.jsonl", "out.csv").findings
    assert [line.split(": ")[0] for line in finding.sources] == ["f.jsonl:2", "f.jsonl:3"]
    (row,) = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (row["file"], row["line"], row["other_line"]) == ("f.jsonl", "2", "3")
    assert row["passage"].startswith(f"'{name}")
    written("f.jsonl", "out.md")
    assert "&lt;b&gt;*Ada*&lt;/b&gt;" in MarkdownIt().render(Path("out.md").read_text())
    with pytest.raises(BadArgument, match="no manuscript"):
        written("f.jsonl", "out.docx")


def test_a_strict_file_gains_a_strict_comments_part():
    strict = "http://purl.oclc.org/ooxml/"
    kind = f"{strict}officeDocument/relationships/officeDocument"
    link = f'<Relationship Type="{kind}" Target="d.xml"/>'
    with zipfile.ZipFile("a.docx", "w") as archive:
        archive.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        text = f"<body><p>{r(GREEN)}</p></body>"
        archive.writestr(
            "d.xml", f'<document xmlns="{strict}wordprocessingml/main">{text}</document>'
        )
    copy = WordCopy(Path("a.docx").read_bytes(), FactsFile("a.docx"))
    assert copy.comment(1, GREEN, ["Why?"])
    parts = zipfile.ZipFile(io.BytesIO(copy.content()))
    assert (
        f"{strict}officeDocument/relationships/comments" in parts.read("_rels/d.xml.rels").decode()
    )
    assert etree.fromstring(parts.read("comments.xml")).tag.startswith(f"{{{strict}")

"""What is read from an EPUB, and what is left out."""

import pytest

from fabulog.errors import BadFile
from fabulog.sources.books.documents import epub
from fabulog.sources.books.documents.model import Heading, LeftOut, Text
from fabulog.sources.files import FactsFile
from support.epubs import save_epub

NOTICE = "(Project Gutenberg notice)"


def shown(block):
    if isinstance(block, Heading):
        return f"{'#' * block.level}{block.division or ''} {block.text}"
    if isinstance(block, LeftOut):
        return f"({block.kind})"
    return block.text if isinstance(block, Text) else "*"


@pytest.fixture
def read(tmp_path):
    def read(*pages, **options):
        path = save_epub(tmp_path / "a.epub", pages, **options)
        return [shown(block) for block in epub.blocks(FactsFile(str(path)))]

    return read


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>by A. Writer</p><p>de Vries\n went.</p>", ["by A. Writer", "de Vries went."]),
        ("<div>A.<p>B.</p>C.</div><blockquote>D.</blockquote><table><tr><td>E.</td><td>F.</td>",
         ["A.", "B.", "C.", "D.", "E.", "F."]),
        ("<p>A.</p><hr/><p>B.</p><p>* * *</p><p class='scene-break'>C.</p>",
         ["A.", "*", "B.", "*", "*", "C."]),
        ("<p>Tom\u2060—slowly&nbsp;&mdash; <b>w</b>ent<!-- no -->.</p>", ["Tom—slowly — went."]),
        ("<p>“Go.”<br/>“No.”</p><p>“A rose,<br/>A thorn.<br/>An end.”</p>",
         ["“Go.”", "“No.”", "“A rose, A thorn. An end.”"]),
        ("<p>Ada<a epub:type='noteref' href='#n'>2</a> sat.</p>"
         "<aside id='n' epub:type='footnote'><p>Ada died.</p></aside>", ["Ada sat.", "(footnote)"]),
        ("<p>Ada<a id='r' href='#n'><sup>2</sup></a> sat.</p><p>B.</p>"
         "<p><a id='n' href='#r'>2</a> Ada died.</p><p>C.</p>",
         ["Ada sat.", "B.", "(footnote)", "C."]),
        ("<p>On the 2<sup>nd</sup> A<span role='doc-pagebreak'>12</span>da<sup>3</sup> sat.</p>",
         ["On the 2nd Ada sat."]),
        ("<p hidden=''>A.</p><p>B<del> not</del>.</p>", ["(hidden text)", "(deleted text)", "B."]),
        ("<p><img alt='I'/>t rained.</p>", ["It rained."]),
        ("<p><a href='2.xhtml'>The Ford</a></p><p>See <a href='2.xhtml'>it</a>.</p>",
         ["(contents)", "See it."]),
        ("<section epub:type='chapter'><hgroup><h2>IV</h2><p>The Ford</p></hgroup><p>A.</p>",
         ["##chapter IV: The Ford", "A."]),
        ("<h1>Chapter 2<br/>The Inn</h1><h2><img alt='Dusk'/></h2>",
         ["# Chapter 2: The Inn", "## Dusk"]),
        ("<body epub:type='backmatter'><p>Jo Writer lives in Hull.</p></body>", ["(back matter)"]),
        ("<body epub:type='frontmatter'><section epub:type='prologue'><h2>Salt</h2><p>A.</p>",
         ["##chapter Prologue: Salt", "A."]),
        ("<section epub:type='chapter'><p epub:type='epigraph'>Q.</p><p>A.</p></section>",
         ["(epigraph)", "#chapter ", "A."]),
        ("<p>A.<a href='#n'>[1]</a></p><div id='n'><p>Ada died.</p><p>Twice.</p></div><p>B.</p>",
         ["A.", "(footnote)", "B."]),
        ("<article epub:type='se:short-story'><h2>Tide</h2><section epub:type='chapter'><h3>I</h3>",
         ["##chapter Tide", "###scene I"]),
        ("<p>Free.</p><p>*** START OF THE PROJECT GUTENBERG EBOOK A ***</p><p>[Illustration: Ada]"
         "</p><p>A.</p><p>*** END OF THE PROJECT GUTENBERG EBOOK A ***</p>",
         [NOTICE, NOTICE, "(illustration)", "A.", NOTICE]),
        ("<p>A." * 1500, ["A."] * 1500),
    ],
    ids=lambda value: str(value)[:30],
)  # fmt: skip
def test_a_page(read, page, expected):
    assert read(page) == expected


@pytest.mark.parametrize("kind", ["nav", "ncx"])
def test_the_contents_divide_a_book_that_has_no_headings(read, kind):
    contents = [("1. Dusk", "1.xhtml"), ("2. Dawn", "2.xhtml#b")]
    pages = ["<p>1</p><p>DUSK</p><p>Dusk fell.</p>", "<p>B.</p><p><a id='b'/>C.</p>"]
    at_the_end = [pages[0], "<p>B.<a id='b'/></p><p>C.</p>"]
    assert read(*at_the_end, **{kind: contents}) == read(*pages, **{kind: contents})
    found = [text for text in read(*pages, **{kind: contents}) if text != "(contents)"]
    assert found == ["# 1. Dusk", "Dusk fell.", "B.", "# 2. Dawn", "C."]


def test_an_entry_for_a_picture_starts_no_chapter(read):
    contents = [("One", "1.xhtml"), ("A map", "1.xhtml#m"), ("Two", "2.xhtml")]
    found = read("<h2>One</h2><p>A.</p><p id='m'>B.</p>", "<h2>Two</h2><p>C.</p>", ncx=contents)
    assert found == ["## One", "A.", "B.", "## Two", "C."]


def test_pages_that_the_package_sets_apart(read):
    guide = '<reference type="dedication" href="text/1.xhtml"/>'
    guide += '<reference type="toc" href="text/2.xhtml#top"/>'
    assert read("<p>For Jo.</p>", "<p>A.</p>", "<p>Key.</p>", guide=guide, aside=[3]) == [
        "(dedication)", "A.", "(page outside the reading order)",
    ]  # fmt: skip


def test_a_page_is_known_by_its_name(read):
    items = '<item id="a" href="title_page.xhtml"/><item id="b" href="Ch%201.xhtml"/>'
    files = {
        "OPS/book.opf": f'<package>{items}<itemref idref="a"/><itemref idref="b"/></package>',
        "OPS/title_page.xhtml": "<h1>Bell</h1><p>All rights reserved.</p>",
        "OPS/ch 1.xhtml": "<p>A.</p>",
    }
    assert read(files=files) == ["(title page)", "A."]


def test_what_a_style_sheet_hides(read):
    css = ".x { display: none } p.y { display: block } @media amzn-kf8 { p { display: none } }"
    page = "<p class='x'>A.</p><p class='x y'>B.</p><p>C.</p>"
    assert read(page, files={"OPS/a.css": css}) == ["(hidden text)", "B.", "C."]


def test_only_locked_text_refuses_a_book(read):
    def locking(path):
        listed = f'<encryption><CipherReference URI="{path}"/></encryption>'
        return {"META-INF/encryption.xml": listed}

    assert read("<p>A.</p>", files=locking("OPS/missing.otf")) == ["A."]
    with pytest.raises(BadFile, match="locked by DRM"):
        read("<p>A.</p>", files=locking("OPS/text/1.xhtml"))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"OPS/text/1.xhtml": None}, "OPS/text/1.xhtml is missing"),
        ({"OPS/book.opf": "<package>"}, "no element found"),
        ({"OPS/book.opf": '<!DOCTYPE p [<!ENTITY a "b">]><p>&a;</p>'}, "EntitiesForbidden"),
    ],
)
def test_a_damaged_book_is_refused(read, files, cause):
    with pytest.raises(BadFile, match=cause):
        read("<p>A.</p>", files=files)

"""OpenDocument and RTF manuscripts, written as word processors save them."""

import zipfile

import pytest

from fabulog.errors import BadFile
from fabulog.sources.books.documents import odt, rtf
from fabulog.sources.books.documents.model import Heading, LeftOut, SceneBreak
from fabulog.sources.files import FactsFile

SPACES = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "text", "style", "draw"))
STYLES = """
<style:style style:family="text" style:name="H"><style:text-properties text:display="none"/>
</style:style>
<style:style style:family="text" style:name="S">
<style:text-properties style:text-line-through-style="solid"/></style:style>
<style:style style:family="text" style:name="Kept" style:parent-style-name="S">
<style:text-properties style:text-line-through-style="none"/></style:style>
<style:style style:family="paragraph" style:name="Mine" style:parent-style-name="Heading_20_1"
 style:default-outline-level=""/>
<style:style style:family="paragraph" style:name="Ruled">
<style:paragraph-properties style:border-top="none" style:border-bottom="1pt solid"/></style:style>
<text:outline-style><text:outline-level-style text:level="2" style:num-format="1"
 style:num-prefix="Chapter "/></text:outline-style>
<text:list-style style:name="Dash"><text:list-level-style-bullet text:bullet-char="—"/>
</text:list-style>
<text:list-style style:name="N"><text:list-level-style-number style:num-format="1"/>
</text:list-style>"""
TABLES = (
    r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 Times;}{\f1\fcharset204 Arial;}"
    r"{\f2\fcharset128 Mincho;}}{\colortbl;\red0;}{\info{\author A. Writer}}"
    r"{\stylesheet{Normal;}{\s1 heading 1;}{\s2\sbasedon1 Mine;}{\s3 toc 1;}{\*\cs4 Strong;}"
    r"{\s5\sbasedon1\outlinelevel9 Plain;}}"
)


def shown(reader, path):
    def line(block):
        if isinstance(block, Heading):
            return f"{'#' * block.level} {block.text}"
        if isinstance(block, LeftOut):
            return f"[{block.kind}: {block.text}]"
        return "***" if isinstance(block, SceneBreak) else block.text

    return " | ".join(map(line, reader.blocks(FactsFile(str(path)))))


def save_odt(path, body, prolog="", manifest="<manifest/>"):
    with zipfile.ZipFile(path, "w") as archive:
        text = f"<office:body><office:text>{body}</office:text></office:body>"
        archive.writestr("content.xml", f"{prolog}<document {SPACES}>{text}</document>")
        archive.writestr("styles.xml", f"<document {SPACES}><styles>{STYLES}</styles></document>")
        archive.writestr("META-INF/manifest.xml", manifest)
    return path


def p(text, style=""):
    return f'<text:p text:style-name="{style}">{text}</text:p>'


def span(text, style):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def items(style, *texts, has=""):
    inner = "".join(f"<text:list-item>{text}</text:list-item>" for text in texts)
    return f'<text:list text:style-name="{style}" {has}>{inner}</text:list>'


def deletion(kept):
    info = f"<office:change-info>{p('Why?')}</office:change-info>"
    region = f'<text:changed-region text:id="c"><text:deletion>{info}{kept}</text:deletion>'
    return f"<text:tracked-changes>{region}</text:changed-region></text:tracked-changes>"


ODT = [
    (p("by A. Writer") + p("de Vries<text:s/>went\n home."), "by A. Writer | de Vries went home."),
    (p("“Go.”<text:line-break/>“No.”"), "“Go.” | “No.”"),
    (f"<table><row><cell>{p('One.')}</cell><cell>{p('Two.')}</cell></row></table>", "One. | Two."),
    (
        p(f"He read <draw:frame><box>{p('Keep out.')}</box><title>alt</title></draw:frame>it."),
        "He read it. | Keep out.",
    ),
    (
        p(f"Ada {span('died ', 'H')}{span('never ' + span('soon ', 'Kept'), 'S')}left."),
        "Ada soon left. | [hidden text: died] | [struck-out text: never]",
    ),
    (
        p(
            f'Ada<text:note text:note-class="endnote"><cite>2</cite><body>{p("Dead.")}</body>'
            f"</text:note> ran<office:annotation><by>Ed</by>{p('Cut?')}</office:annotation>."
        ),
        "Ada ran. | [endnote: Dead.] | [comment: Cut?]",
    ),
    (
        deletion(p("far") + p("from")) + p('Tom went <text:change text:change-id="c"/>home.'),
        "Tom went home. | [tracked deletion: far from]",
    ),
    (
        deletion("")
        + p('Tom <text:change-start text:change-id="c"/>died')
        + p('<text:change-end text:change-id="c"/>Bo ran.'),
        "Tom | [tracked deletion: died] | Bo ran.",
    ),
    (f'<text:section text:display="none">{p("Old.")}</text:section>', "[hidden text: Old.]"),
    (f"<text:table-of-content>{p('Inn 4')}</text:table-of-content>", "[table of contents: Inn 4]"),
    (p("The Inn", "Mine") + p("A map", "Caption"), "# The Inn | [caption: A map]"),
    (
        '<text:h text:outline-level="2" text:is-list-header="true">Prologue</text:h>'
        '<text:h text:outline-level="2"/><text:h text:outline-level="2" text:start-value="7"/>',
        "## Prologue | ## Chapter 1 | ## Chapter 7",
    ),
    (
        items("N", "<text:h/>") + items("N", "<text:h/>", has='text:continue-numbering="true"'),
        "# 1 | # 2",
    ),
    (items("Dash", p("Come in.")) + items("N", p("Eggs.")), "— Come in. | Eggs."),
    (p("Night.", "Ruled") + p("", "Scene_20_Break"), "Night. | *** | ***"),
]
RTF = [
    ("by A. Writer\\par de Vr\r\nies went.", "by A. Writer | de Vries went."),
    ("One.\\\nTwo.\\u8232?Three.\\line Four.", "One. | Two. | Three. | Four."),
    (r"Zo\'eb {\f1\'e4\'e0} {\f2\'93\'8c\'83\\} \{x\}", "Zoë да 東ソ {x}"),
    (r"\u8220\'93Hi\uc0\u8221 \uc2\u-10179??\u-8704??\emdash a\-b", "“Hi”😀—ab"),
    ("Zoë\0 and Zo\\'eb", "Zoë and Zoë"),
    (r"\trowd\intbl One.\cell Two.\cell\row\pard Three.", "One. | Two. | Three."),
    (
        r"Ada {\v died }\strike never \strike0 left.",
        "Ada left. | [hidden text: died] | [struck-out text: never]",
    ),
    (r"Tom went {\deleted far\par from }home.", "Tom went home. | [tracked deletion: farfrom]"),
    (
        r"Tom went {\deleted far}\par{\deleted from }home.",
        "Tom went home. | [tracked deletion: far from]",
    ),
    (
        r"Ada{\super 2}{\footnote\pard\s1 Dead.\par Yes.} ran{\*\atnid E}{\*\annotation Cut?}.",
        "Ada ran. | [footnote: Dead. Yes.] | [comment: Cut?]",
    ),
    (
        r"He read {\shp{\*\shpinst{\sp{\sn a}}{\shptxt Keep out.}}{\shprslt Keep out.}}it.",
        "He read it. | Keep out.",
    ),
    (r"A{\pict\bin3 }{}}{\*\new x} {\field{\*\fldinst HYPERLINK x}{\fldrslt link}}.", "A link."),
    (r"\s2 The Inn\par\pard\s5 No.\par\pard\outlinelevel1 Night", "# The Inn | No. | ## Night"),
    (r"{\listtext Chapter 4\tab}\s1\par\pard{\listtext\bullet}Eggs.", "# Chapter 4 | Eggs."),
    (
        r"{\header Bo\par}\s3 Inn 4\par",
        "[header or footer: Bo] | [table of contents: Inn 4]",
    ),
    (r"\brdrb\brdrs Night.\par\pard\brdrb\brdrnone Day.", "Night. | *** | Day."),
]


@pytest.mark.parametrize(("body", "expected"), ODT)
def test_opendocument_reads_as_it_prints(tmp_path, body, expected):
    assert shown(odt, save_odt(tmp_path / "a.odt", body)) == expected


@pytest.mark.parametrize(("body", "expected"), RTF)
def test_rtf_reads_as_it_prints(tmp_path, body, expected):
    (path := tmp_path / "a.rtf").write_bytes(f"{TABLES}{body}}}\0".encode())
    assert shown(rtf, path) == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Ada ran.", "does not start"),
        (rb"{\rtf1 Ada {\i ran", "cut short"),
        (rb"{\rtf1 Ada.} Bo.\par}", "braces"),
        (rb"{\rtf1\ansicpg77 \'e9}", "cp77"),
    ],
)
def test_a_damaged_rtf_is_refused(tmp_path, data, cause):
    (path := tmp_path / "a.rtf").write_bytes(data)
    with pytest.raises(BadFile, match=rf"a\.rtf.*{cause}"):
        shown(rtf, path)


def test_unescaped_bytes_are_in_the_declared_code_page(tmp_path):
    (path := tmp_path / "a.rtf").write_bytes(r"{\rtf1\ansi\ansicpg1250 Łódź}".encode("cp1250"))
    assert shown(rtf, path) == "Łódź"


def test_a_locked_or_damaged_opendocument_is_refused(tmp_path):
    path = tmp_path / "a.odt"
    with pytest.raises(BadFile, match="it has a password"):
        shown(odt, save_odt(path, "", manifest="<m><entry><encryption-data/></entry></m>"))
    with pytest.raises(BadFile, match="Entities"):
        shown(odt, save_odt(path, p("&a;"), prolog='<!DOCTYPE d [<!ENTITY a "b">]>'))
    path.write_text("Ada ran.")
    with pytest.raises(BadFile, match="not a zip"):
        shown(odt, path)

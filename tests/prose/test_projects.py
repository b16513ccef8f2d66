"""Scrivener and novelWriter projects."""

import itertools

import pytest

from fabulog.errors import BadFile
from fabulog.sources.books.documents import projects
from fabulog.sources.books.documents.model import Heading
from fabulog.sources.books.documents.outline import book_of
from fabulog.sources.files import FactsFile

RAN, SAT, ATE = (f"Ada {verb} by the river until it was dark." for verb in ("ran", "sat", "ate"))


def read(path):
    book = book_of(projects.blocks(FactsFile(str(path))))
    chapters = [
        (each.label, each.title, [[p.text for p in scene.paragraphs] for scene in each.scenes])
        for each in book.chapters()
    ]
    return chapters, [(each.kind, each.title or each.text) for each in book.left_out]


def headings(path):
    found = (each for each in projects.blocks(FactsFile(str(path))) if isinstance(each, Heading))
    return " | ".join(f"{each.division} {each.text}" for each in found)


class Scrivener:
    def __init__(self, folder, version=3):
        self.folder, self.version, self.ids = folder, version, itertools.count(99, -1)

    def item(self, title, *children, text=None, ticked=True, has=""):
        name = next(self.ids)
        if text is not None:
            place = f"Data/{name}/content.rtf" if self.version == 3 else f"Docs/{name}.rtf"
            (file := self.folder / "Files" / place).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"{{\\rtf1\\ansi {text}}}")
        return (
            f'<BinderItem {"UUID" if self.version == 3 else "ID"}="{name}" '
            f'Type="{"Folder" if children else "Text"}"><Title>{title}</Title><MetaData>{has}'
            f"{'<IncludeInCompile>Yes</IncludeInCompile>' * ticked}</MetaData>"
            f"<Children>{''.join(children)}</Children></BinderItem>"
        )

    def save(self, *items, beside=""):
        (self.folder / "Ford.scrivx").write_text(
            '<ScrivenerProject><Binder><BinderItem Type="DraftFolder"><Children>'
            f"{''.join(items)}</Children></BinderItem>{beside}</Binder><SectionTypes>"
            '<TypeDefinitions><Type ID="C">Chapter</Type><Type ID="F">Front Matter</Type>'
            "</TypeDefinitions></SectionTypes></ScrivenerProject>"
        )
        return self.folder


@pytest.mark.parametrize("version", [2, 3])
def test_scrivener_compiles_in_binder_order(tmp_path, version):
    item = (project := Scrivener(tmp_path, version)).item
    project.save(
        item("For Bo", text="For Bo.", has="<SectionType>F</SectionType>"),
        item("Prologue", text=rf"Prologue\par {RAN}"),
        item("Act of God", item("a", text=SAT), item("Cut", text="x", ticked=False), item("New")),
        item("Chapter", item("c", text=ATE), item("d", text=RAN), ticked=False),
        beside=item("Characters", item("Ada", text="Ada is dead.")),
    )
    assert read(tmp_path) == (
        [
            ("Prologue", "", [[RAN]]),
            ("Chapter 1", "Act of God", [[SAT]]),
            ("Chapter 2", "", [[ATE], [RAN]]),
        ],
        [
            ("front or back matter", "For Bo"),
            ("not set to compile", "Cut"),
            ("outside the manuscript", "Characters"),
        ],
    )


def test_scrivener_has_parts_and_books(tmp_path):
    item = (project := Scrivener(tmp_path)).item
    project.save(
        item("Book One", item("North", item("Barn", item("a", text=RAN), item("b", text=SAT)))),
        item("Book Two", item("Inn", text=ATE), item("Ford", text=RAN)),
    )
    assert headings(tmp_path) == (
        "book Book One | part North | chapter Chapter 1: Barn | scene a | scene b | "
        "book Book Two | chapter Chapter 1: Inn | chapter Chapter 2: Ford"
    )
    chapters = item("Inn", text=RAN), item("draft", text=rf"Chapter 7: Ford\par {SAT}")
    project.save(item("North", *chapters, has='<SectionType ChildDefault="C"/>'))
    assert [each[:2] for each in read(tmp_path)[0]] == [("Inn", "Inn"), ("Chapter 7", "Ford")]


def test_what_is_in_a_chapter_is_a_scene_whatever_it_is_called(tmp_path):
    item = (project := Scrivener(tmp_path)).item
    project.save(item("Chapter 3", item("Chapter 3", text=RAN), item("Ch 3 end", text=SAT)))
    assert read(tmp_path)[0] == [("Chapter 3", "", [[RAN], [SAT]])]


def test_scriveners_own_markup_is_not_story(tmp_path):
    text = (
        r"<$ScrKeepWithNext><$Scr_H::1>Chapter 1\par <!$Scr_H::1>Ada <$Scr_Cs::0>ran<!$Scr_Cs::0>"
        r"\{\\Scrv_fn=Dead.\\end_Scrv_fn\} \{\\Scrv_ps=far\\end_Scrv_ps\}.\{\\Scrv_annot "
        r"\\color=\{\\R=1.0\\G=0.0\\B=0.0\} \\text=Kill\par her?\\end_Scrv_annot\}\par "
        rf"<$Scr_H::1>Chapter 2<!$Scr_H::1>\par {SAT}"
    )
    project = Scrivener(tmp_path)
    project.save(project.item("All of it", text=text))
    (tmp_path / "Files/Data/99/content.comments").write_text(
        r"<Comments><Comment><![CDATA[{\rtf1 Slow.}]]></Comment></Comments>"
    )
    assert read(tmp_path) == (
        [("Chapter 1", "", [["Ada ran far."]]), ("Chapter 2", "", [[SAT]])],
        [("footnote", "Dead."), ("comment", "Kill"), ("comment", "her?"), ("comment", "Slow.")],
    )


def save_novels(folder, version, *novels):
    """A document is its text, or that with its layout and whether it is active."""
    (folder / "content").mkdir()
    items, handles = [], itertools.count(999, -1)

    def add(parent, name, active, **fields):
        handle = next(handles)
        fields["class"] = "NOVEL"
        if version == 1:
            inner = "".join(f"<{key}>{value}</{key}>" for key, value in fields.items())
            rest = f">{inner}<name>{name}</name><exported>{active}</exported>"
        else:
            inner = " ".join(f'{key}="{value}"' for key, value in fields.items())
            rest = f'{inner}><name active="{"yes" if active else "no"}">{name}</name>'
        items.append(f'<item handle="{handle}" parent="{parent}" {rest}</item>')
        return handle

    for documents in novels:
        parent = add(None, "Novel", True, type="ROOT")
        for each in documents:
            text, layout, active = (each, "DOCUMENT", True) if isinstance(each, str) else each
            parent = add(parent, "Doc", active, type="FILE", layout=layout)
            header = '+++\nname = "Doc"\n+++\n' if version == 26 else "%%~name: Doc\n%%~kind: N\n"
            file = folder / "content" / f"{parent}.{'md' if version == 26 else 'nwd'}"
            file.write_text(header + text, encoding="utf-8")
    (folder / "nwProject.nwx").write_text(
        '<novelWriterXML><settings><autoReplace><entry key="A">Ada</entry></autoReplace>'
        f"</settings><content>{''.join(items)}</content></novelWriterXML>"
    )
    return folder


@pytest.mark.parametrize("version", [1, 2, 26])
def test_novelwriter_builds_its_active_documents(tmp_path, version):
    documents = [
        "#! The Ford\n\n>> By Bo <<",
        "## The Barn\n@pov: Ada\n% Kill her?\n\n> <A> **_ran_** ~~not~~ [i]far[/i].[footnote:f1] <",
        ("### Cut\n\nAda died.", "DOCUMENT", False),
        ("# Plan\n\nAda dies.", "NOTE", True),
        f"### Night\n\n[vspace:2]\n{SAT}[br]\n2 * 3 is a_b.",
        f"##! The Letter\n\n{ATE}\n\n## The Inn\n\n{RAN}",
    ]
    chapters, left_out = read(save_novels(tmp_path, version, documents))
    assert chapters == [
        ("Chapter 1", "The Barn", [["Ada ran far."], [SAT, "2 * 3 is a_b."]]),
        ("The Letter", "The Letter", [[ATE]]),
        ("Chapter 2", "The Inn", [[RAN]]),
    ]
    kinds = ["title page", "title page", "comment", "struck-out text", "inactive document", "note"]
    assert [kind for kind, _ in left_out] == kinds


def test_scenes_with_no_chapters_are_told_one_after_another(tmp_path):
    save_novels(tmp_path, 2, [f"### Barn\n{RAN}\n#### Later\n{SAT}", f"### Inn\n{ATE}"])
    assert read(tmp_path)[0] == [
        ("Chapter 1", "Barn", [[RAN], [SAT]]),
        ("Chapter 2", "Inn", [[ATE]]),
    ]


def test_several_novels_are_a_series(tmp_path):
    save_novels(tmp_path, 2, [f"## Barn\n{RAN}", f"## Inn\n{SAT}"], [f"## Ford\n{ATE}"], [])
    assert headings(tmp_path / "nwProject.nwx") == (
        "book Novel | chapter Chapter 1: Barn | chapter Chapter 2: Inn | "
        "book Novel | chapter Chapter 1: Ford"
    )


def test_a_damaged_project_is_refused(tmp_path):
    assert not projects.is_project(tmp_path)
    (tmp_path / "Ford.scrivx").write_text("<ScrivenerProject><Binder>")
    assert projects.is_project(tmp_path)
    with pytest.raises(BadFile, match=r"Ford\.scrivx.*restore a backup"):
        read(tmp_path)
    Scrivener(tmp_path).save('<BinderItem UUID="a/b" Type="Text"><Title>Inn</Title></BinderItem>')
    with pytest.raises(BadFile, match="'Inn' has no valid id"):
        read(tmp_path)
    (tmp_path / "Ford 2.scrivx").write_text("")
    with pytest.raises(BadFile, match="several project files"):
        read(tmp_path)

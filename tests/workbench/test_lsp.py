"""Drives one `fabulog lsp` through pygls's client. In a file's text, `‸` marks the cursor."""

import asyncio
import itertools
import json
import re
import sys
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

from fabulog.authoring.lsp.built_in import AGGREGATES, FUNCTIONS
from fabulog.authoring.lsp.describing import DIRECTIVES, TEST_DIRECTIVES
from fabulog.cli import main
from fabulog.engine.aggregates import ARITIES
from fabulog.engine.flatten import DIRECTIONS
from fabulog.engine.functions import BUILT_IN
from fabulog.syntax import tree

ROOT = Path(__file__).parents[2]


def offset(text, position):
    lines = text.split("\n")
    start = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
    return sum(len(line) + 1 for line in lines[: position.line]) + len(start)


def edited(text, edits):
    spans = [(offset(text, e.range.start), offset(text, e.range.end), e.new_text) for e in edits]
    for start, end, new in sorted(spans, reverse=True):
        text = text[:start] + new + text[end:]
    return text


class Editor:
    def __init__(self):
        self.run = asyncio.Runner()
        self.client = LanguageClient("test", "1")
        self.published = asyncio.Queue()
        self.versions = itertools.count(1)
        self.texts = {}
        self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published.put_nowait(params)
        )

    def call(self, method, *params):
        async def send():
            reply = getattr(self.client, method)(*params)
            return reply and await asyncio.wait_for(reply, 120)

        return self.run.run(send())

    def save(self, name, text):
        (self.folder / name).write_bytes(text.encode())

    def type(self, text, name="main.dl"):
        """Returns the file's diagnostics."""
        before = text.partition("‸")[0].split("\n")
        self.cursor = lsp.Position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)
        self.text, self.uri = text.replace("‸", ""), (self.folder / name).as_uri()
        version = next(self.versions)
        if self.uri in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(version, self.uri)
            change = lsp.TextDocumentContentChangeWholeDocument(self.text)
            self.call(
                "text_document_did_change", lsp.DidChangeTextDocumentParams(document, [change])
            )
        else:
            item = lsp.TextDocumentItem(self.uri, "fabulog", version, self.text)
            self.call("text_document_did_open", lsp.DidOpenTextDocumentParams(item))
        self.texts[self.uri] = self.text
        while (
            found := self.run.run(asyncio.wait_for(self.published.get(), 120))
        ).version != version:
            pass
        return list(found.diagnostics)

    def close(self):
        for uri in self.texts:
            params = lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri))
            self.call("text_document_did_close", params)
        self.texts = {}

    def ask(self, method, kind, **given):
        params = kind(text_document=lsp.TextDocumentIdentifier(self.uri), **given)
        return self.call(f"text_document_{method}_async", params)

    def read(self, uri):
        return self.texts.get(uri) or Path(to_fs_path(uri)).read_bytes().decode()

    def marked(self, uri, at):
        text = self.read(uri)
        return text[offset(text, at.start) : offset(text, at.end)]

    def places(self, found):
        return [(Path(each.uri).name, self.marked(each.uri, each.range)) for each in found]

    def hover(self):
        return self.ask("hover", lsp.HoverParams, position=self.cursor).contents.value

    def definition(self):
        return self.places(self.ask("definition", lsp.DefinitionParams, position=self.cursor))

    def completion(self):
        found = self.ask("completion", lsp.CompletionParams, position=self.cursor)
        return [item.label for item in found.items]

    def rename(self, name):
        edit = self.ask("rename", lsp.RenameParams, position=self.cursor, new_name=name)
        return {Path(uri).name: edited(self.read(uri), e) for uri, e in edit.changes.items()}


@pytest.fixture(scope="module")
def server():
    editor = Editor()
    editor.call("start_io", sys.executable, "-m", "fabulog", "lsp", "--function", "words")
    editor.call("initialize_async", lsp.InitializeParams(lsp.ClientCapabilities()))
    editor.call("initialized", lsp.InitializedParams())
    yield editor
    editor.call("shutdown_async", None)
    editor.call("exit", None)
    editor.call("stop")
    editor.run.close()


@pytest.fixture
def editor(server, tmp_path):
    server.folder = tmp_path / "my rulés"
    server.folder.mkdir()
    yield server
    server.close()


def test_errors_come_and_go_as_one_types(editor):
    (found,) = editor.type('% \u2028\r\nedge(1, 2).\r\np("😀😀", X) :- egde(X, _).\r\n')
    assert (found.code, editor.marked(editor.uri, found.range)) == ("unknown_predicate", "egde")
    assert editor.type("edge(1, 2).\r\np(X) :- edge(X, _).\r\n") == []
    assert list(editor.folder.iterdir()) == []


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("", []),
        ("lost(X) :- state(X, in, _) @(frame=canon).", []),
        ("lost(X) :- state(X, in).", ["arity"]),
        (".decl edge(a: id, b).\ninside(X, Y) :- edge(X, Y).", []),
        (".decl wanted(x).\nlost(X) :- wanted(X), state(X, in, _).", []),
        (".decl edge(a, b).\np(X) :- edeg(X, _).", ["unknown_predicate"]),
        ('p(W) :- W = each(words("a b")).', []),
        (".use kinship.\np(X) :- sibling(X, _).", []),
        ('.include "none.dl".', ["syntax"]),
        (".decl age(who, years: number).\n:- age(_, N), N < 0.", []),
        ("state(X, seen, true) @(frame=canon) :- state(X, in, _).", []),
    ],
)
def test_a_file_is_checked_as_it_would_be_run(editor, text, codes):
    assert [each.code for each in editor.type(text)] == codes


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ('p("😀", X) :- edeg(X).', 'p("😀", X) :- edge(X).'),
        ("p(X) :- edge(X)\r\nq(1).", "p(X) :- edge(X).\r\nq(1)."),
        ("p(X) :- edge(X), X =< 2.", "p(X) :- edge(X), X <= 2."),
        ("p(X) :- edge(X), \\+ edge(2).", "p(X) :- edge(X), not edge(2)."),
        ("p('a b').", 'p("a b").'),
        ("p(1) :- edge(Who).", "p(1) :- edge(_Who)."),
        ("p(Y) :- edge(X), Y = lowr(X).", "p(Y) :- edge(X), Y = lower(X)."),
        ("p(X) :- cousin(X, _).", ".use kinship.\np(X) :- cousin(X, _)."),
        ("p(Name) :- edge(Nmae).", "p(Name) :- edge(Name)."),
        ("w(child). p :- w(chlid).", "w(child). p :- w(child)."),
        (".use kinshp.", ".use kinship."),
        ("%% Doc.\np(X) :- zzq(X).", ".decl zzq(a).\n%% Doc.\np(X) :- zzq(X)."),
    ],
)
def test_quick_fixes(editor, wrong, right):
    found = editor.type(f"edge(1).\n{wrong}")
    context = lsp.CodeActionContext(found)
    actions = editor.ask("code_action", lsp.CodeActionParams, range=found[0].range, context=context)
    assert f"edge(1).\n{right}" in [
        edited(editor.text, a.edit.changes[editor.uri]) for a in actions
    ]


def test_hover_and_completion_outlive_syntax_errors(editor):
    start = "bad(( .\n%% A road.\n.decl road(+from: id, to).\n"
    editor.type(start + 'p("😀", Town) :- ro‸ad(Town, ')
    assert editor.hover() == "```fabulog\nroad(+from: id, to)\n```\n\nA road."
    editor.type(start + "q(Other) :- road(Other, _).\np(Town) :- road(Town, _), ‸", "b.dl")
    offered = editor.completion()
    assert {"Town", "road", "state", "lower", "count"} <= set(offered) and "Other" not in offered


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("p(X) :- st‸ate(X, in, _).", "state(entity, attribute, value)\n```\n\nWhat is held."),
        ('p(X) :- X = low‸er("A").', "lower(Text)"),
        ("p(X) :- X = ma‸x(Y) { p(Y) }.", "max(X) { … }"),
        (".use kinship.\np(X) :- sib‸ling(X, _).", "They share a parent"),
    ],
)
def test_hover(editor, text, said):
    editor.type(text)
    assert said in editor.hover()


@pytest.mark.parametrize(
    ("text", "word"),
    [(".‸", "decl"), (".use ‸", "kinship"), (".decl p(a: ‸", "id"), ("p :- q @(‸", "as_of")],
)
def test_completion_follows_the_place(editor, text, word):
    editor.type(text)
    assert word in editor.completion() and "state" not in editor.completion()


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("p(X) :- st‸ate(X, in, _).", ("state.dl", "state")),
        (".use kinship.\np(X) :- sib‸ling(X, _).", ("kinship.dl", "sibling")),
        (".use kin‸ship.", ("kinship.dl", "")),
        ('.include "geo.dl".\np(X) :- ne‸ar(X).', ("geo.dl", "near")),
        ('.include "ge‸o.dl".', ("geo.dl", "")),
    ],
)
def test_definition(editor, text, place):
    editor.save("geo.dl", '\r\nfar("😀"). near(1).')
    editor.type(text)
    assert editor.definition() == [place]


def test_a_standard_file_opens_without_errors(editor):
    path = ROOT / "rules/reads/state.dl"
    assert editor.type(path.read_text("utf-8").replace("holding(", "hol‸ding(", 1), path) == []
    assert editor.definition() == [("held.dl", "holding")]


def test_includes_use_unsaved_text_and_their_includers_names(editor):
    editor.save("geo.dl", "old(1).")
    assert editor.type('.include "geo.dl".\nhome(1).\np(X) :- fresh(X).')
    assert editor.type("fresh(X) :- home(X).", "geo.dl") == []
    assert editor.type('.include "geo.dl".\nhome(2).\np(X) :- fresh(X).') == []


def test_a_file_of_tests(editor):
    editor.save("main.dl", "path(X, Y) :- edge(X, Y).")
    text = '.test "one".\nedge(1, 2).\n?- pa‸th(1, Y) => 2.\n?- paht(1, 2).\n'
    (found,) = editor.type(text, "main.test.dl")
    assert editor.marked(editor.uri, found.range) == "paht"
    assert editor.definition() == [("main.dl", "path")]


def test_rename_and_references_reach_every_file_that_means_the_predicate(editor):
    editor.save("geo.dl", '.decl near(a).\r\nnear("😀"). near(near). % near\r\n')
    editor.save("other.dl", '.include "geo.dl".\nq :- not near(1).')
    editor.save("geo.test.dl", "?- near(X) => near.")
    editor.save("unrelated.dl", "near(5).")
    editor.type('.include "geo.dl".\np(N) :- N = count { ne‸ar(_) }.')
    context = lsp.ReferenceContext(False)
    found = editor.ask("references", lsp.ReferenceParams, position=editor.cursor, context=context)
    assert editor.places(found) == [
        (f"{name}.dl", "near") for name in ("geo.test", "main", "other")
    ]
    assert editor.rename("close") == {
        "geo.dl": '.decl close(a).\r\nclose("😀"). close(near). % near\r\n',
        "other.dl": '.include "geo.dl".\nq :- not close(1).',
        "geo.test.dl": "?- close(X) => near.",
        "main.dl": '.include "geo.dl".\np(N) :- N = count { close(_) }.',
    }
    with pytest.raises(JsonRpcException, match=r"already a predicate in other\.dl"):
        editor.rename("q")


def test_names_are_followed_through_a_namespace(editor):
    editor.save("geo.dl", "%% Close by.\nnear(1).\nfar(X) :- near(X).")
    text = '.include "geo.dl" as geo.\nnear(2).\np(X) :- geo::ne‸ar(X), near(X).'
    assert editor.type(text) == []
    assert editor.definition() == [("geo.dl", "near")] and "Close by." in editor.hover()
    assert "geo::far" in editor.completion()
    assert editor.rename("p") == {
        "geo.dl": "%% Close by.\np(1).\nfar(X) :- p(X).",
        "main.dl": editor.text.replace("geo::near", "geo::p"),
    }
    with pytest.raises(JsonRpcException, match="already a predicate"):
        editor.rename("far")


def test_a_pack_of_ones_own_keeps_its_names_apart(editor):
    pack = ".export lost.\nlost(X) :- step(X), inside(X, _).\nstep(1)."
    assert editor.type(pack, "mine.dl") == []
    user = '.use "mine.dl".\nstep(2).\n.decl inside(a, b).\np(X) :- lost(X), step(X), inside(X, _).'
    for old, files in [("step", []), ("inside", []), ("lost", ["mine.dl"])]:
        assert editor.type(user.replace(f" {old}(X", f" ‸{old}(X")) == []
        expected = {name: pack.replace(old, "new") for name in files}
        assert editor.rename("new") == expected | {"main.dl": user.replace(old, "new")}


def test_a_variable_is_renamed_in_its_own_rule(editor):
    editor.type("p(X) :- q(‸X). r(X) :- q(X).")
    assert editor.rename("Who") == {"main.dl": "p(Who) :- q(Who). r(X) :- q(X)."}


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        ("p(X) :- q(‸X, Y).", "Y", "already has"),
        ("p(X) :- q(‸X).", "x", "cannot name a variable"),
        ("‸p(1).", "P", "cannot name a predicate"),
        ("‸p(1).", "not", "cannot name a predicate"),
        ("‸p(1).", "state", "standard name"),
        ("p(X) :- ‸state(X, in, _).", "held", "standard rules"),
        ("‸violation(a, b, c).", "fault", "standard rules"),
        ("‸p(1).\nq :- (p.", "r", "syntax error"),
    ],
)
def test_a_rename_that_could_change_the_meaning_is_refused(editor, text, name, reason):
    editor.type(text)
    with pytest.raises(JsonRpcException, match=reason):
        editor.rename(name)


@pytest.mark.parametrize(
    ("text", "tidy"), [('p( "😀" ):-q.\r\n', 'p("😀") :- q.\r\n'), ("p( :-", "p( :-")]
)
def test_formatting(editor, text, tidy):
    editor.type(text)
    options = lsp.FormattingOptions(4, True)
    edits = editor.ask("formatting", lsp.DocumentFormattingParams, options=options)
    assert edited(text, edits) == tidy


def test_the_missing_extra_is_named(monkeypatch, capfd):
    monkeypatch.setitem(sys.modules, "pygls", None)
    with pytest.raises(SystemExit):
        main(["lsp"])
    assert "This needs pygls. Install it with" in capfd.readouterr().err


def test_the_word_lists_agree_with_the_language():
    assert set(FUNCTIONS) == {*filter(str.isidentifier, BUILT_IN), *DIRECTIONS}
    assert set(AGGREGATES) == set(filter(str.isidentifier, ARITIES))
    grammar = json.loads((ROOT / "editors/vscode/fabulog.tmLanguage.json").read_text("utf-8"))
    patterns = grammar["repository"]["code"]["patterns"]
    listed = {
        each["name"].removesuffix(".fabulog"): set(found[1].split("|"))
        for each in [*patterns, *(inner for p in patterns for inner in p.get("patterns", ()))]
        if (found := re.search(r"\(([a-z_|]+)\)", each.get("match", "")))
    }
    assert listed["support.function"] == set(FUNCTIONS)
    assert listed["support.function.aggregate"] == set(AGGREGATES)
    assert listed["storage.type"] == set(tree.COLUMN_TYPES)
    assert listed["keyword.control.directive"] | {"decl"} == {*DIRECTIVES, *TEST_DIRECTIVES}
    lark = (ROOT / "grammar/rules.lark").read_text("utf-8")
    keywords = set(re.findall(r"(?m)^[A-Z]+\.2: /([a-z]+)\S*/$", lark))
    assert listed["keyword.operator.word"] | listed["keyword.other.as"] == keywords

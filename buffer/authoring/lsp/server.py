"""Speaks the Language Server Protocol, through pygls."""

from __future__ import annotations

import asyncio
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ... import __version__
from ...engine.functions import ANY, Function
from ...errors import Diagnostic, FabulogError, RuleError
from ...text import Span
from ..formatting import format_source
from . import navigation
from .checking import problems_in
from .describing import completions, describe
from .mends import mends
from .mentions import Mention
from .project import Project, path_of, real, rule_files_under

_PAUSE = 0.15  # seconds without a keystroke, before files are checked
_KINDS = {
    "predicate": lsp.CompletionItemKind.Struct,
    "function": lsp.CompletionItemKind.Function,
    "variable": lsp.CompletionItemKind.Variable,
    "keyword": lsp.CompletionItemKind.Keyword,
}
_Handler = TypeVar("_Handler", bound=Callable[..., Any])
_FEATURES: list[tuple[str, Any, Callable[..., Any]]] = []


def _on(method: str, options: Any = None) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        _FEATURES.append((method, options, handler))
        return handler

    return register


@lru_cache(maxsize=64)
def _line_starts(text: str) -> list[int]:
    """pygls also ends a line at a form feed or U+2028, as the protocol does not."""
    return [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]


def _path(uri: str) -> Path:
    """A buffer that has never been saved gets a name in the working folder."""
    return real((uri.startswith("file:") and to_fs_path(uri)) or re.sub(r"\W", "-", uri))


class Server(LanguageServer):
    """`functions` are the names of the user's Python functions, which are never called."""

    def __init__(self, functions: Collection[str] = ()) -> None:
        super().__init__("fabulog", __version__, lsp.TextDocumentSyncKind.Full)
        self.functions = dict.fromkeys(functions, Function(lambda *_: None, 0, ANY))
        self._problems: dict[str, list[Diagnostic]] = {}
        self._on_disk: list[Path] = []
        self._due: asyncio.TimerHandle | None = None
        for method, options, handler in _FEATURES:
            self.feature(method, options)(self._answering(handler))

    def _answering(self, handler: Callable[..., Any]) -> Callable[[Any], Any]:
        def answer(params: Any) -> Any:
            try:
                return handler(self, params)
            except FabulogError as error:
                raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed) from None

        return answer

    def _project(self, *, rescan: bool = False) -> Project:
        buffers = {_path(d.uri): d.source for d in self.workspace.text_documents.values()}
        if rescan:
            uris = [folder.uri for folder in self.workspace.folders.values()]
            folders = [_path(uri) for uri in uris or filter(None, [self.workspace.root_uri])]
            self._on_disk = [path for folder in folders for path in rule_files_under(folder)]
            for folder in {path.parent for path in buffers}:
                self._on_disk += map(real, sorted(folder.glob("*.dl")))
        return Project(buffers, self._on_disk)

    def _position(self, text: str, offset: int) -> lsp.Position:
        starts = _line_starts(text)
        line = bisect_right(starts, offset) - 1
        units = self.workspace.position_codec.client_num_units(text[starts[line] : offset])
        return lsp.Position(line, units)

    def _offset(self, text: str, position: lsp.Position) -> int:
        starts = _line_starts(text)
        offset = starts[position.line] if position.line < len(starts) else len(text)
        left = position.character
        while left > 0 and offset < len(text) and text[offset] not in "\r\n":
            left -= self.workspace.position_codec.client_num_units(text[offset])
            offset += 1
        return offset

    def _range(self, span: Span) -> lsp.Range:
        text, end = span.source.text, span.end
        if span.text == "\r":  # a range must not end inside a line break
            end = span.start
        return lsp.Range(self._position(text, span.start), self._position(text, end))

    def _uri(self, path: Path) -> str:
        opened = (each.uri for each in self.workspace.text_documents.values())
        return next((uri for uri in opened if _path(uri) == path), path.as_uri())

    def _location(self, span: Span) -> lsp.Location:
        return lsp.Location(self._uri(path_of(span.source)), self._range(span))

    def _edit(self, changes: list[tuple[Span, str]]) -> lsp.WorkspaceEdit:
        edits = defaultdict(list)
        for span, text in changes:
            edits[self._uri(path_of(span.source))].append(lsp.TextEdit(self._range(span), text))
        return lsp.WorkspaceEdit(changes=dict(edits))

    def _mention(self, params: Any, *, rescan: bool = False) -> tuple[Project, Mention | None]:
        project, path = self._project(rescan=rescan), _path(params.text_document.uri)
        offset = self._offset(project.source(path).text, params.position)
        return project, project.outline(path).at(offset)

    def _diagnostic(self, problem: Diagnostic) -> lsp.Diagnostic:
        levels = lsp.DiagnosticSeverity
        return lsp.Diagnostic(
            self._range(problem.span),
            "\n".join(filter(None, [problem.message, *problem.notes, problem.hint])),
            levels.Warning if problem.kind == "warning" else levels.Error,
            code=problem.kind,
            source="fabulog",
        )

    @_on(lsp.TEXT_DOCUMENT_DID_OPEN)
    @_on(lsp.TEXT_DOCUMENT_DID_SAVE)
    @_on(lsp.TEXT_DOCUMENT_DID_CLOSE)
    @_on(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def _files_changed(self, _: object) -> None:
        self._project(rescan=True)
        self._check_after(0)

    @_on(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def _typed(self, _: object) -> None:
        self._check_after(_PAUSE)

    def _check_after(self, seconds: float) -> None:
        if self._due:
            self._due.cancel()
        self._due = asyncio.get_running_loop().call_later(seconds, self._check)

    def _check(self) -> None:
        """Every open file is checked, since it may include the one that changed."""
        if self._due:
            self._due.cancel()
        self._due, project = None, self._project()
        versions = {each.uri: each.version for each in self.workspace.text_documents.values()}
        for uri in dict.fromkeys([*versions, *self._problems]):
            self._problems.pop(uri, None)
            if uri in versions:
                self._problems[uri] = problems_in(project, _path(uri), self.functions)
            found = [self._diagnostic(each) for each in self._problems.get(uri, ())]
            self.text_document_publish_diagnostics(
                lsp.PublishDiagnosticsParams(uri, found, versions.get(uri))
            )

    @_on(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
    def _quick_fixes(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        if self._due:
            self._check()
        return [
            lsp.CodeAction(
                mend.title,
                kind=lsp.CodeActionKind.QuickFix,
                diagnostics=[shown],
                edit=self._edit([(mend.span, mend.text)]),
            )
            for problem in self._problems.get(params.text_document.uri, ())
            if (shown := self._diagnostic(problem)).range.start.line <= params.range.end.line
            and params.range.start.line <= shown.range.end.line
            for mend in mends(problem)
        ]

    @_on(lsp.TEXT_DOCUMENT_HOVER)
    def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        project, mention = self._mention(params)
        if not mention or not (entry := describe(project, mention)):
            return None
        # Backticks may mark code in a comment, but it must not load an image or hold HTML.
        doc = re.sub(r"(`[^`]*`)|[<\[\\]", lambda found: found[1] or f"\\{found[0]}", entry.doc)
        text = f"```fabulog\n{entry.signature}\n```\n\n{doc}".rstrip()
        return lsp.Hover(
            lsp.MarkupContent(lsp.MarkupKind.Markdown, text), self._range(mention.span)
        )

    @_on(lsp.TEXT_DOCUMENT_DEFINITION)
    def _definition(self, params: lsp.DefinitionParams) -> list[lsp.Location]:
        project, mention = self._mention(params)
        if mention and mention.kind in ("include", "use") and (path := project.target(mention)):
            return [self._location(Span(project.source(path), 0, 0))]
        found = navigation.definitions(project, mention) if mention else []
        return [self._location(each.span) for each in found]

    @_on(lsp.TEXT_DOCUMENT_REFERENCES)
    def _references(self, params: lsp.ReferenceParams) -> list[lsp.Location]:
        project, mention = self._mention(params, rescan=True)
        found = navigation.references(project, mention) if mention else []
        wanted = (m for m in found if params.context.include_declaration or m.role == "uses")
        return [self._location(each.span) for each in wanted]

    @_on(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
    def _prepare_rename(self, params: lsp.PrepareRenameParams) -> lsp.Range | None:
        project, mention = self._mention(params)
        return self._range(navigation.renamed_part(project, mention)) if mention else None

    @_on(lsp.TEXT_DOCUMENT_RENAME)
    def _rename(self, params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
        project, mention = self._mention(params, rescan=True)
        if not mention:
            return None
        spans = navigation.rename(project, mention, params.new_name)
        return self._edit([(span, params.new_name) for span in spans])

    @_on(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=[".", "@"]))
    def _completion(self, params: lsp.CompletionParams) -> lsp.CompletionList:
        project, path = self._project(), _path(params.text_document.uri)
        offset = self._offset(project.source(path).text, params.position)
        typed, entries = completions(project, path, offset)
        replaced = self._range(typed)
        items = [
            lsp.CompletionItem(
                entry.name,
                kind=_KINDS[entry.kind],
                detail=entry.signature or None,
                documentation=entry.doc or None,
                sort_text=f"{rank:05}",
                text_edit=lsp.TextEdit(replaced, entry.name),
            )
            for rank, entry in enumerate(entries)
        ]
        return lsp.CompletionList(False, items)

    @_on(lsp.TEXT_DOCUMENT_FORMATTING)
    def _formatting(self, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
        source = self._project().source(_path(params.text_document.uri))
        try:
            text = format_source(source)
        except RuleError:  # it is shown already, and must not get in the way of saving
            return []
        whole = self._range(Span(source, 0, len(source.text)))
        return [] if text == source.text else [lsp.TextEdit(whole, text)]

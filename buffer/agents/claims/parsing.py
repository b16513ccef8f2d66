"""Parses a request into its assertions, with every parameter bound as a whole value."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, NoReturn

from lark import Token, Tree, UnexpectedInput, UnexpectedToken

from ...common.values import MAX_NESTING, plain_number, read_decimal, to_python
from ...errors import BadArgument, QueryError, did_you_mean
from ...syntax.grammars import parser
from ...text import Source, Span, brief, printable

MAX_REQUEST = 5_000_000  # characters

# What CREATE ASSERTION calls the fields that ASSERT has shorter names for.
SHORT_NAMES = {
    "asserted_by": "by",
    "valid_time": "valid",
    "asserted_at": "at",
    "context_refs": "contexts",
    "context": "contexts",
}
_SHAPE = 'A claim looks like: ASSERT (:who, "mood", "calm") {by: :actor, mode: "stated"}'
_SIGNS = {
    "LPAR": "(", "RPAR": ")", "LBRACE": "{", "RBRACE": "}", "RSQB": "]", "COMMA": ",", "COLON": ":",
    "SEMICOLON": ";", "HANDLE": "a ?handle", "NAME": "a field's name", "$END": "the end",
}  # fmt: skip


class Assertion(NamedTuple):
    """`citations` pair each piece of evidence with its role. `place` is where it was written."""

    handle: str
    triple: tuple[Any, ...]
    fields: dict[str, Any]
    citations: list[tuple[Any, Any]]
    supersedes: Any
    place: str


def parse(text: str, params: Mapping[str, Any] | None) -> list[Assertion]:
    if not isinstance(text, str) or len(text) > MAX_REQUEST:
        raise BadArgument(
            f"A request is text of up to {MAX_REQUEST:,} characters; got {brief(text)}."
        )
    if not isinstance(params, Mapping | None):
        raise BadArgument(
            f'params is a mapping, such as {{"actor": "person:ada"}}; got {brief(params)}.'
        )
    reader = _Reader(Source("<claims>", text), params or {})
    try:
        clauses: list[Any] = parser("claims", "start").parse(text).children
    except UnexpectedInput as error:
        reader.explain(error)
    return reader.request(clauses)


class _Reader:
    def __init__(self, source: Source, params: Mapping[str, Any]) -> None:
        self.source = source
        self.params = params
        self.propositions: dict[str, tuple[Any, ...]] = {}

    def fail_at(self, start: int, end: int, message: str) -> NoReturn:
        span = Span(self.source, start, end)
        raise QueryError(
            printable(f"{span.place}: {message}\n{span.excerpt()}\nNothing was written.")
        )

    def fail(self, token: Token, message: str) -> NoReturn:
        self.fail_at(token.start_pos or 0, token.end_pos or 0, message)

    def explain(self, error: UnexpectedInput) -> NoReturn:
        text = self.source.text
        names = getattr(error, "allowed", ())
        if isinstance(error, UnexpectedToken):
            names = error.accepts or error.expected  # `expected` has what could follow elsewhere
        wanted = sorted(_SIGNS.get(name, name.lstrip("_")) for name in names or ())
        if "TEXT" in wanted and "NUMBER" in wanted:
            wanted = ["a value: text in double quotes, a number, an id or a :parameter"]
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        start = len(text.rstrip()) if ended else max(error.pos_in_stream or 0, 0)
        self.fail_at(start, start + 1, f"expected {' or '.join(wanted)}. {_SHAPE}")

    def request(self, clauses: list[Any]) -> list[Assertion]:
        handles: set[str] = set()
        for clause in clauses:
            if handle := _handle(clause):
                if handle in handles:
                    self.fail(handle, f"{handle} is used twice; give each clause its own handle.")
                handles.add(handle)
            if clause.data == "proposition":
                self.propositions[handle] = self.triple(clause.children[-1])
        return [self.assertion(clause) for clause in clauses if clause.data != "proposition"]

    def triple(self, node: Tree[Token]) -> tuple[Any, ...]:
        return tuple(map(self.value, node.children))

    def value(self, node: Any, depth: int = 0) -> Any:
        if isinstance(node, Token):
            return self.simple(node)
        if depth > MAX_NESTING:
            self.fail_at(0, 1, f"a value may be nested at most {MAX_NESTING} deep.")
        if node.data == "list":
            return [self.value(part, depth + 1) for part in node.children]
        return {name: self.value(part, depth + 1) for name, part in self.pairs(node).items()}

    def pairs(self, node: Any, renamed: Mapping[str, str] | None = None) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for pair in node.children:
            token, value = pair.children
            name = self.simple(token) if token.type == "TEXT" else str(token)
            name = name if renamed is None else renamed.get(name.lower(), name.lower())
            if name in found:
                self.fail(token, f"`{name}` is given twice; keep one.")
            found[name] = value
        return found

    def simple(self, token: Token) -> Any:
        if token.type == "PARAMETER":
            if token[1:] not in self.params:
                hint = did_you_mean(token[1:], map(str, self.params))
                hint = "Leave the colon out of its name there." if token in self.params else hint
                self.fail(token, f'{token} has no value; pass params={{"{token[1:]}": …}}. {hint}')
            return self.params[token[1:]]
        if token.type == "HANDLE":
            self.fail(token, f"a handle can only name a `proposition` here; use an id for {token}.")
        try:
            if token.type == "NUMBER":
                return to_python(plain_number(read_decimal(str(token))))
            if token.type == "ID":
                return str(token)
            return json.loads(token if token.type == "TEXT" else token.lower(), strict=False)
        except ValueError as error:
            self.fail(token, f"this value cannot be read ({error}).")

    def assertion(self, clause: Any) -> Assertion:
        keyword, *rest = clause.children
        written: dict[str, Any] = {}
        triple, citations, supersedes = None, [], None
        for part in (part for part in rest if isinstance(part, Tree)):
            more: dict[str, Any] = {}
            if part.data == "triple":
                triple = self.triple(part)
            elif part.data == "superseding":
                supersedes = self.value(part.children[0])
                if supersedes is None:
                    self.fail(keyword, "SUPERSEDING needs the id of a claim, such as a:12.")
            elif part.data == "structural":
                citations += [self.citation(edge, keyword) for edge in part.children]
            elif part.data == "client_key":
                more = {"key": part.children[0]}
            else:
                more = self.pairs(part if part.data == "object" else part.children[0], SHORT_NAMES)
            if twice := more.keys() & written.keys():
                self.fail(keyword, f"`{min(twice)}` is given twice; keep one.")
            written |= more
        if triple is None:
            triple = self.proposition(written.pop("proposition", None), keyword)
        fields = {name: self.value(node) for name, node in written.items()}
        place = f"<claims>:{keyword.line}:{keyword.column}"
        return Assertion(str(_handle(clause))[1:], triple, fields, citations, supersedes, place)

    def proposition(self, node: Any, keyword: Token) -> tuple[Any, ...]:
        if not isinstance(node, Token) or node.type != "HANDLE" or node not in self.propositions:
            message = "`proposition` must be the ?handle of an ENSURE PROPOSITION in this request."
            self.fail(node if isinstance(node, Token) else keyword, message)
        return self.propositions[node]

    def citation(self, edge: Any, keyword: Token) -> tuple[Any, Any]:
        name, evidence, *options = map(self.value, edge.children)
        settings = options[0] if options else {}
        if name != "evidence" or settings.keys() - {"role"}:
            self.fail(keyword, 'SET STRUCTURAL takes only ("evidence", :id) {role: "support"}.')
        return evidence, settings.get("role", "support")


def _handle(clause: Any) -> Any:
    tokens = (part for part in clause.children if isinstance(part, Token))
    return next((token for token in tokens if token.type == "HANDLE"), "")

"""Warns of rules that can run, but probably do not say what their author meant."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..errors import Diagnostic, did_you_mean
from ..syntax import tree
from ..text import clipped


def warnings_about(rule: tree.Rule) -> Iterator[Diagnostic]:
    yield from _singletons(rule)
    yield from _arithmetic_on_text(rule)
    yield from _extreme_of_one(rule)
    yield from lower_case_variable(rule)
    yield from _backspace_in_pattern(rule)


def _singletons(rule: tree.Rule) -> Iterator[Diagnostic]:
    """A variable that is used once is often a misspelling."""
    used = tree.variables([rule.head, *rule.body])
    counts = Counter(var.name for var in used)
    for var in used:
        if counts[var.name] == 1 and var.name[0] != "_":
            # With no letter in common there is no likeness, and no need to import its measure.
            others = [n for n in counts if n not in (var.name, "_") and set(n) & set(var.name)]
            hint = did_you_mean(var.name, others) if others else ""
            hint = hint or f"If that is meant, write `_` or `_{var.name}`."
            if var.name in ("True", "False"):
                hint = f"A capital starts a variable. The boolean is `{var.name.lower()}`."
            yield Diagnostic("warning", f"`{var.name}` is used only once", var.span, hint)


def _is_text(term: tree.Term) -> bool:
    return isinstance(term, tree.Const) and type(term.value) is str


def _arithmetic_on_text(rule: tree.Rule) -> Iterator[Diagnostic]:
    for node in tree.walk([rule.head, *rule.body]):
        operates = isinstance(node, tree.Call) and node.name in tree.OPERATORS
        if isinstance(node, tree.Call) and operates and any(map(_is_text, node.args)):
            hint = f'If it is one name, quote it: "{clipped(node.span.text, 60)}".'
            hint = "To join texts, use `concat`." if node.name == "+" else hint
            yield Diagnostic("warning", "arithmetic on text matches nothing", node.span, hint)


def _extreme_of_one(rule: tree.Rule) -> Iterator[Diagnostic]:
    for node in tree.walk([rule.head, *rule.body]):
        if isinstance(node, tree.Call) and node.name in ("min", "max") and len(node.args) == 1:
            message = f"`{node.name}` of one value is that value"
            hint = f"To range over goals, write `N = {node.name}(X) {{ thing(X) }}`."
            yield Diagnostic("warning", message, node.span, hint)


def _backspace_in_pattern(rule: tree.Rule) -> Iterator[Diagnostic]:
    for node in tree.walk(rule.body):
        if isinstance(node, tree.Atom | tree.Call) and node.name == "matches":
            for pattern in node.args[1:]:
                if isinstance(pattern, tree.Const) and "\b" in str(pattern.value):
                    hint = "For the edge of a word, write `\\\\b`."
                    yield Diagnostic("warning", "`\\b` in text is a backspace", pattern.span, hint)


def lower_case_variable(rule: tree.Rule) -> Iterator[Diagnostic]:
    if not rule.body or tree.variables([rule.head, *rule.body]):
        return
    in_body = {node.span.text for node in tree.walk(rule.body) if isinstance(node, tree.Const)}
    for arg in rule.head.args:
        if (name := arg.span.text) in in_body & {"x", "y", "z"}:
            hint = f"A variable starts with a capital: `{name.upper()}`."
            yield Diagnostic("warning", f"`{name}` is text, not a variable", arg.span, hint)
            return

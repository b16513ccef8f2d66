"""Tells what kind of thing has been typed, and whether it is finished."""

from __future__ import annotations

import re

from ...authoring.words import masked
from ...errors import RuleError
from ...syntax import tree
from ...syntax.rules import parse_program
from ...text import Source

_GOAL = re.compile(r"\?-|(not\s+)?(\w+::)*\w+\(|not\s*[{(]|\[|[-\w:.\"]+\s*(!=|[=<>*+]|-\s|/)|\(")
_CLAIM = re.compile(
    r"assert\s*\?|assert\s+\(|(?-i:ASSERT)\b|mutate\s*(\{|$)|ensure\s+proposition|create\s+assertion",
    re.IGNORECASE,
)
_BLOCK = re.compile(r"mutate\s*\{|create\s+assertion", re.IGNORECASE)
_CLAIM_TEXT_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//[^\n]*')
_BEFORE_GOAL = re.compile(r"(:time\s+|:plan\s+|:profile\s+|why\s+not\s+|why\s+)*", re.IGNORECASE)


def code_of(text: str) -> str:
    is_remark = text.lstrip().startswith("//") and not _bare_claim(text)
    return "" if is_remark else masked(text).strip()


def is_command(code: str) -> bool:
    return code.startswith(":") and not code.startswith(":-")


def is_rule(code: str) -> bool:
    if is_command(code) or code.startswith("?-"):
        return False
    return ":-" in code or code.startswith(".") or bool(re.match(r"\w+\(.*\)\s*<-\s*\w+\(", code))


def is_claim(text: str) -> bool:
    return bool(_CLAIM.match(_bare_claim(text)))


def _bare_claim(text: str) -> str:
    """Remove quoted text and `//` comments from a claim."""
    return _CLAIM_TEXT_OR_COMMENT.sub(" ", text).strip()


def _in_open_block(text: str) -> bool:
    """Whether a MUTATE or CREATE block is unclosed. It must not run in pieces."""
    code = _bare_claim(text)
    return bool(_BLOCK.match(code)) and code.count("{") > code.count("}")


def _claim_is_complete(text: str) -> bool:
    """It ends when its braces close. SUPERSEDING goes on the same line as the last of them."""
    code = _bare_claim(text)
    opened = "{" in code or (code.lower().startswith("ensure") and code.endswith(")"))
    return opened and code.count("{") <= code.count("}")


def is_goal(code: str) -> bool:
    return bool(_GOAL.match(code))


def is_complete(text: str) -> bool:
    """A rule runs to its full stop, and a goal while it ends in a comma or a bracket is open.

    A blank line ends anything but a block of claims. A `%%` comment waits for the rule that it
    documents.
    """
    if _in_open_block(text):
        return False
    last = text.rpartition("\n")[2].strip()
    code = code_of(text)
    if not last or not code:
        return not last.startswith("%%")
    if is_claim(text):
        return _claim_is_complete(text)
    if is_rule(code):
        return code.endswith(".")
    code = _BEFORE_GOAL.sub("", code, count=1)
    if is_goal(code):
        still_open = sum(map(code.count, "({[")) > sum(map(code.count, ")}]"))
        return code.endswith(".") or not (code.endswith((",", ";", "?-")) or still_open)
    return True


def pieces(text: str) -> list[str]:
    """Each whole thing in some lines; only the last may be unfinished."""
    found: list[str] = []
    for line in text.split("\n"):
        if found and not is_complete(found[-1]):
            found[-1] += f"\n{line}"
        else:
            found.append(line)
    return found


def facts_in(text: str) -> list[str]:
    """The predicates of some facts; none, unless the text is all facts."""
    try:
        found = parse_program(Source("<typed>", text))
    except RuleError:
        return []
    heads = [s.head for s in found if isinstance(s, tree.Rule) and not tree.variables([s.head])]
    return [head.name for head in heads] if len(heads) == len(found) else []

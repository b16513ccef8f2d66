"""Findings as a spreadsheet, and as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...common.results import show
from ...common.spreadsheet import csv_bytes, csv_text
from ...text import counted, printable
from ...verbs.findings import Findings, Violation
from .ends import SETTLE, Ends

_END = ("file", "line", "chapter", "passage")
_COLUMNS = ("kind", "check", "message", *_END, *(f"other_{n}" for n in _END), "notes", "settle")
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")


def _row(kind: str, finding: Violation, ends: Ends) -> dict[str, object]:
    own = ends.of(finding)
    row: dict[str, object] = {"kind": kind, "check": show(finding.check)}
    for prefix, end in zip(("", "other_"), own, strict=False):
        row |= {prefix + name: cell for name, cell in zip(_END, end, strict=False)}
    notes = [*(end.cited() for end in own[2:]), *ends.remarks(finding), finding.reason]
    row["notes"] = "\n".join(filter(None, notes))
    return row | {"message": finding.message, "settle": "\n".join(finding.settle)}


def as_csv(findings: Findings, ends: Ends) -> bytes:
    rows = [_row("finding", each, ends) for each in findings]
    rows += [_row("deliberate", each, ends) for each in findings.deliberate]
    rows += [
        {"kind": "hint", "check": h.check, "message": h.message, "settle": "\n".join(h.settle)}
        for h in findings.hints
    ]
    rows += [{"kind": "note", "message": note} for note in findings.notes]
    if findings.compared and not findings:  # an empty sheet would pass for a clean book
        rows.append({"kind": "note", "message": findings.compared})
    return csv_bytes(csv_text(_COLUMNS, (list(map(row.get, _COLUMNS)) for row in rows)))


def _text(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(" ".join(words.split())))


def _code(lines: list[str]) -> str:
    return "\n".join(f"    {printable(part)}" for line in lines for part in line.splitlines())


def _blocks(findings: Findings, ends: Ends) -> Iterator[str]:
    yield f"# {counted(len(findings), 'finding') if findings else 'No findings'}"
    yield from map(_text, [*findings.compared.splitlines(), *findings.notes])
    titled = [(f"{number}. ", each) for number, each in enumerate(findings, 1)]
    for title, each in [*titled, *(("Deliberate: ", each) for each in findings.deliberate)]:
        yield f"## {title}{_text(each.message)}"
        yield "\n".join(f"- {_text(end.cited())}" for end in ends.of(each))
        yield from map(_text, [*ends.remarks(each), each.reason])
        if each.settle and title[0].isdigit():
            yield from (SETTLE, _code(each.settle))
    yield "## Hints" * bool(findings.hints)
    for hint in findings.hints:
        yield from (_text(hint.message), _code(hint.settle))


def as_markdown(findings: Findings, ends: Ends) -> bytes:
    text = "\n\n".join(filter(None, _blocks(findings, ends)))
    return f"{text}\n".encode(errors="backslashreplace")

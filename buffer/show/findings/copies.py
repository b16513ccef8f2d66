"""Chooses the Word files to copy, and words the comments that each copy gets."""

from __future__ import annotations

import io
import os
from itertools import groupby
from pathlib import Path

from ...common.files import ending_of, is_same_file
from ...common.times import is_real
from ...errors import BadArgument
from ...log.texts import Paragraph
from ...sources.files import FactsFile
from ...text import counted, printable
from ...verbs.findings import Findings
from ...verbs.reads.manuscript import paragraphs_in
from ...verbs.why.wording import Wording
from ...world.reasoner import View
from .ends import SETTLE, End, Ends
from .word import WordCopy


def commented_copies(
    view: View, findings: Findings, path: Path, *, is_folder: bool
) -> tuple[dict[Path, bytes], list[str]]:
    """Return the content of each file to write, and warnings."""
    text, log = paragraphs_in(view), view.reasoner.log
    home = log.path.resolve().parent if log.path else Path.cwd()
    sources = {p.file: home / p.file for p in text if ending_of(p.file) == ".docx"}
    if not text or (is_folder and not sources):
        missing = "no Word file" if text else "no manuscript"
        mend = "a .docx, .csv or .md file" if text else "a .csv or .md file"
        raise BadArgument(f"There is {missing} here to put comments in. Name {mend}.")
    if len(sources) > 1 and not is_folder:
        raise BadArgument(
            f"The manuscript is {len(sources)} Word files. Name a folder for their copies, such as "
            f"{path.with_suffix('')}/, or list the findings in a .csv or .md file."
        )
    copies: dict[Path, tuple[str, WordCopy]] = {}
    warnings: list[str] = []
    for name, source in sources.items():
        shared = os.path.commonpath([os.path.abspath(each.parent) for each in sources.values()])
        target = path / os.path.relpath(source, shared) if is_folder else path
        if any(is_same_file(target.expanduser(), each) for each in sources.values()):
            raise BadArgument(f"{target} is the manuscript itself. Name another place for a copy.")
        file = FactsFile(str(source))
        with file.binary() as stream:
            copies[target] = name, WordCopy(file.contents(stream), file)
    lines: dict[tuple[str, int | None], int] = {}
    if not sources:
        copies[path] = "", WordCopy(_as_word(view, text, lines), FactsFile(str(path)))
        warnings.append(f"The manuscript is no Word file, so {path} has its text unformatted.")
    elif is_real(view.axes.told_as_of):
        warnings.append("The comments stop at that chapter, but a copy has its file's whole text.")
    _comment(list(copies.values()), findings, Ends(view), lines)
    for target, (_, copy) in copies.items():
        if stale := copy.stale():
            kept = counted(stale, "earlier comment")
            warnings.append(f"{target} keeps {kept} whose finding is gone, for you to delete.")
    return {target: copy.content() for target, (_, copy) in copies.items()}, warnings


def _as_word(view: View, text: list[Paragraph], lines: dict[tuple[str, int | None], int]) -> bytes:
    """Set the text in a new document. `lines` gains the number that each paragraph has there."""
    import docx

    document, stream, count = docx.Document(), io.BytesIO(), 0
    document.core_properties.author = document.core_properties.comments = ""
    for told_at, own in groupby(text, lambda each: each.told_at):
        scene = None
        for each in own:
            if scene is None:
                label = Wording(view).chapter(told_at) if is_real(told_at) else ""
                document.add_heading(printable(each.heading or label[:1].upper() + label[1:]))
            elif each.scene != scene:
                document.add_paragraph("* * *")
            count, scene = count + 1 + (each.scene != scene), each.scene
            document.add_paragraph(printable(each.text))
            lines.setdefault((each.file, each.line), count)
    document.save(stream)
    return stream.getvalue()


def _comment(
    copies: list[tuple[str, WordCopy]],
    findings: Findings,
    ends: Ends,
    lines: dict[tuple[str, int | None], int],
) -> None:
    def placed(end: End, name: str, copy: WordCopy, words: list[str]) -> bool:
        is_here = end.is_quoted and (bool(lines) or end.file == name)
        return is_here and copy.comment(lines.get(end[:2], end.line), end.words, words)

    first = copies[0][1]
    for finding in findings:
        own, is_placed = ends.of(finding), False
        settle = [SETTLE, *finding.settle] if finding.settle else []
        for end in own:
            others = [f"Compare {other.cited(end.file)}" for other in own if other != end]
            words = [finding.message, *others, *ends.remarks(finding, end.file), *settle]
            is_placed |= any(placed(end, name, copy, words) for name, copy in copies)
        if not is_placed:  # it lies in other files, or its words have gone since they were read
            cited = [end.cited() for end in own]
            first.comment_on_whole([finding.message, *cited, *ends.remarks(finding), *settle])
    if not findings:
        first.comment_on_whole(["No findings.", *findings.compared.splitlines()])

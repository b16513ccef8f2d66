"""The findings of `check` as a file: comments in Word, a spreadsheet or Markdown."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple, Unpack

from ...common.files import FilePath, check_output, ending_of, write_file, writing_to
from ...errors import BadArgument
from ...verbs.continuity import check
from ...verbs.findings import Findings
from ...world.access import Writable, limited, locked, reading
from ...world.perspective import Perspective


class WrittenFindings(NamedTuple):
    """What `check` found, the files that were written, and what to beware of in them."""

    findings: Findings
    paths: list[str]
    warnings: list[str]


def kind_of(path: FilePath) -> str:
    """Return the suffix that says what to write, or "" for a folder of Word files."""
    with writing_to(path) as target:
        if os.fspath(path).endswith(("/", os.sep)) or target.is_dir():
            return ""
    if ending_of(path) not in (".docx", ".csv", ".md"):
        raise BadArgument(
            f"Cannot tell what to write to {path}. Name a .docx, .csv or .md file, or end the "
            "name with / for a folder of Word files."
        )
    return ending_of(path)


def write_findings(
    world: Writable, path: FilePath, *, force: bool = False, **perspective: Unpack[Perspective]
) -> WrittenFindings:
    """Run `check`, and write its findings to a `.csv` or `.md` file, or as comments in a `.docx`
    copy of the manuscript. A `path` that ends in `/` gets a copy of each Word file.

    With `force`, it replaces a file that is not an earlier output, but never the manuscript.
    """
    from .copies import commented_copies
    from .ends import Ends
    from .lists import as_csv, as_markdown

    kind, warnings = kind_of(path), list[str]()
    if kind:
        check_output(path, kind, force=force)
    with locked(world):
        findings = check(world, **perspective)
        with reading(limited(world, perspective), perspective) as view:
            if kind in (".csv", ".md"):
                written = (as_csv if kind == ".csv" else as_markdown)(findings, Ends(view))
                files = {Path(path): written}
            else:
                files, warnings = commented_copies(view, findings, Path(path), is_folder=not kind)
    if not kind:
        with writing_to(path) as folder:
            folder.mkdir(exist_ok=True)
            for file in files:
                file.expanduser().parent.mkdir(parents=True, exist_ok=True)
                check_output(file, ".docx", force=force)
    for file, content in files.items():
        write_file(file, [content], kind or ".docx", force=force)
    return WrittenFindings(findings, list(map(str, files)), warnings)

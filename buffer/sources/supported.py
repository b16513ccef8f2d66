"""Says so when a file is of a kind that is not read."""

from __future__ import annotations

from ..errors import BadFile
from .files import FactsFile

_READ = (
    "manuscripts (.txt, .md, .docx, .odt, .rtf, .epub, Scrivener, novelWriter, or a folder), "
    "tables of facts, scenes or characters (.csv, .tsv, .xlsx, and the CSV of Aeon Timeline and "
    "novelWriter), Markdown notes (.md, or a folder), screenplays (.fountain), TEI plays (.xml), "
    "facts in .json, .jsonl or .yaml, and BookNLP's .entities and .quotes"
)
_ADVICE = dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as .xlsx or CSV.")
_ADVICE |= dict.fromkeys((".doc", ".pdf", ".pages"), "Save it as .docx or .txt.")
_ADVICE |= dict.fromkeys((".aeon", ".aeonzip"), "Export it as CSV.")
_ADVICE |= dict.fromkeys((".fdx", ".highland", ".fadein"), "Export it as Fountain.")
PROJECTS = (".scriv", ".scrivx", ".nwx")
FOREIGN = frozenset(_ADVICE)


def unsupported(file: FactsFile) -> BadFile:
    advice = _ADVICE.get(file.suffix, "If it is one of them, name its kind with --format.")
    kinds = f"The supported kinds are {_READ}."
    return BadFile(f"{file.name}: {file.suffix} files are not read. {advice} {kinds}")

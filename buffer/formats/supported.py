"""Says so when a file is of a kind that is not read."""

from __future__ import annotations

from ..errors import BadFile
from ..intake.files import FactsFile

_READ = (
    "tables of facts, scenes or characters (.csv, .tsv, .xlsx, and the CSV of Aeon Timeline and "
    "novelWriter), Markdown notes (.md, or a folder), screenplays (.fountain), TEI plays (.xml), "
    "facts in .json, .jsonl or .yaml, and BookNLP's .entities and .quotes"
)
_MANUSCRIPT = "For a story's text, use `fabulog read` on a .txt file."
_ADVICE = dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as .xlsx or CSV.")
_ADVICE |= dict.fromkeys((".docx", ".doc", ".odt", ".rtf", ".pdf", ".epub", ".pages"), _MANUSCRIPT)
_ADVICE |= dict.fromkeys((".aeon", ".aeonzip", ".nwx", ".scriv", ".scrivx"), "Export it as CSV.")
_ADVICE |= dict.fromkeys((".fdx", ".highland", ".fadein"), "Export it as Fountain.")
FOREIGN = frozenset(_ADVICE)


def unsupported(file: FactsFile, what: str = "") -> BadFile:
    kind = f"this is {what}" if what else f"{file.suffix} files are not read"
    advice = (
        _MANUSCRIPT
        if what
        else _ADVICE.get(file.suffix, "If it is one of them, name its kind with --format.")
    )
    return BadFile(f"{file.name}: {kind}. {advice} The supported kinds are {_READ}.")

"""The text of a manuscript, whatever it is saved as. Headings are marked as in Markdown."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator

from ....errors import BadFile, FabulogError
from ...files import FactsFile
from ...tables.workbooks import MOST_UNPACKED


def _of_word(stream: io.BytesIO) -> Iterator[str]:
    """A paragraph a line, with tracked changes accepted."""
    import docx

    for paragraph in docx.Document(stream).paragraphs:
        level = re.fullmatch(r"Heading ([1-6])", getattr(paragraph.style, "name", None) or "")
        runs = paragraph._p.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]")
        text = " ".join("".join(run.text for run in runs).split())
        yield f"{'#' * int(level[1])} {text}" if level and text else text


def text_of(file: FactsFile) -> str:
    with file.binary() as stream:
        data = io.BytesIO(file.contents(stream))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MOST_UNPACKED:
            raise BadFile(f"{file.name} unpacks to over {MOST_UNPACKED >> 20} MB. Split it.")
        return "\n".join(_of_word(data))
    except FabulogError:
        raise
    except Exception as error:  # the libraries raise whatever a broken file leads them to
        raise BadFile(
            f"{file.name} cannot be read as {file.suffix} ({error}). If it is damaged or locked, "
            "save it again without a password."
        ) from None

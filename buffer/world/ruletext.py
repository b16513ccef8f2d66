"""Rules with all the files that they name, so that a world never has to read those again."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..errors import BadArgument
from ..log.record import SEQ, VALUE, Record, details
from ..syntax.loading import Loader, read_source, text_source
from ..text import Source, brief
from . import standard


class RuleText(NamedTuple):
    """A source of rules, and the files that it included or used when it was added.

    Each link is a source's position, one of its directives, and the position that this led to.
    """

    sources: tuple[Source, ...]
    links: tuple[tuple[int, str, int], ...] = ()

    @classmethod
    def read(
        cls,
        given: Source | str | os.PathLike[str],
        name: str = "<rules>",
        syntax: str | None = None,
    ) -> RuleText:
        """`given` is rule text, or a file: a Path, or one line that ends in `.dl` or `.py`."""
        if isinstance(given, Source):
            source = given
        elif isinstance(given, os.PathLike) or (
            isinstance(given, str) and given.endswith((".dl", ".py")) and "\n" not in given
        ):
            source = read_source(given, syntax)
        elif isinstance(given, str):
            source = text_source(name, given, syntax)
        else:
            raise BadArgument(f"Rules are given as text or as a Path; got {brief(given)}.")
        loader = Loader()
        sources = tuple(loader.add(source))
        at = {each: position for position, each in enumerate(sources)}
        return cls(sources, tuple((at[a], by, at[b]) for (a, by), b in loader.links.items()))

    @classmethod
    def saved_in(cls, record: Record) -> RuleText:
        name, more = f"<rules saved as a:{record[SEQ]}>", details(record)
        # Where `files` does not fit the text, it is read whole, and a directive tells what is lost.
        with contextlib.suppress(KeyError, TypeError, ValueError):
            lines, start, sources = record[VALUE].split("\n"), 0, list[Source]()
            for file, count in more["files"]:
                part = f"{name[:-1]}, file {len(sources) + 1}: {file}>" if sources else name
                sources.append(Source(part, "\n".join(lines[start : start + count])))
                start += count
            at = {position: position for position in range(len(sources))}
            links = tuple((at[a], str(by), at[b]) for a, by, b in more["links"])
            if start == len(lines):
                return cls(tuple(sources), links)
        return cls((text_source(name, record[VALUE], more.get("syntax")),))

    def layout(self) -> dict[str, Any]:
        """The details by which `saved_in` parts the sources' texts, once they are joined."""
        files = [[os.path.basename(s.name), s.text.count("\n") + 1] for s in self.sources]
        return {"files": files, "links": list(map(list, self.links))} if self.links else {}


def loaded(texts: Iterable[RuleText]) -> Loader:
    """Load the texts as they were read. No file is opened."""
    loader = Loader(standard.hooks())
    for sources, links in texts:
        loader.links |= {(sources[a], by): sources[b] for a, by, b in links}
        loader.add(sources[0], files=False)
    return loader

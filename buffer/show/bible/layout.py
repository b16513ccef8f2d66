"""Lays a bible out as headings, paragraphs and tables, the same for every format."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING
from zlib import crc32

from ...common.chronology.chapters import steps_of
from .blocks import Block, Cell, Heading, Items, Line, Paragraph, Run, Table

if TYPE_CHECKING:
    from .model import Appearance, Bible, Citation, Detail, Entry, Moment

_MOST_CITED, _GRID_COLUMNS = 3, 20
_LETTERS = {"speaks": "S", "present": "P", "planned": "L", "mentioned": "m"}
_ABOUT = (
    "A line with nothing in brackets is what the narration or a sheet says. Brackets mark a guess, "
    "a character's word, a dream, a denial or a conflict. Whatever is missing was not read as a "
    "fact, and may still be in the story."
)


def blocks_of(bible: Bible) -> list[Block]:
    sorts = {"People": bible.people, "Places": bible.places, "Things": bible.things}
    main = {title: [e for e in own if not e.in_passing] for title, own in sorts.items()}
    layout = _Layout(bible, [entry for own in main.values() for entry in own])
    sections: dict[str, list[Block]] = {
        title: [block for entry in own for block in layout.entry(entry)]
        for title, own in main.items()
    }
    sections["Chapter grid"] = [*layout.grid(main)]
    sections["Timeline"] = [*_timeline(bible.timeline)]
    sections["Style sheet"] = [*layout.style_sheet()]
    sections["Mentioned in passing"] = [*_in_passing(sorts)]
    contents: list[Line] = []
    body: list[Block] = []
    for title, blocks in sections.items():
        if blocks:
            body += [Heading(1, title, _anchor("section", title)), *blocks]
            links = [layout.link(entry.name) for entry in main.get(title, ())]
            own = Run(title, "strong", _anchor("section", title))
            contents.append([own, *[Run(": ")] * bool(links), *_joined(links, ", ")])
    start: list[Block] = [
        _note(text) for text in (bible.limits, bible.caution, *bible.warnings) if text
    ]
    if not body:
        return [*start, _note("No person, place or thing was found.")]
    heading = Heading(1, "Contents", _anchor("section", "Contents"))
    return [*start, _note(_ABOUT), heading, Items(contents), *body]


def _anchor(sort: str, name: str) -> str:
    """It outlasts edits to the story, and is short and plain enough for a Word bookmark."""
    words = "".join(c if c.isascii() and c.isalnum() else "_" for c in name.lower())[:24]
    return f"bible_{words}_{crc32(f'{sort} {name}'.encode(errors='replace')):08x}"


def _note(text: str) -> Paragraph:
    return Paragraph([Run(text, "source")])


def _cell(text: object) -> Cell:
    return [[Run(str(text))]]


def _joined(runs: Iterable[Run], joint: str) -> list[Run]:
    return [each for run in runs for each in (Run(joint), run)][1:]


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _marked(marks: Sequence[str]) -> list[Run]:
    return [Run(" "), Run(f"[{'; '.join(marks)}]", "mark")] if marks else []


def _citation(cited: Citation) -> Line:
    where = ", ".join(filter(None, (cited.chapter, cited.place))) or "given with no chapter"
    return [Run(f"“{cited.quote}” ")] * bool(cited.quote) + [Run(where, "source")]


def _evidence(citations: Sequence[Citation], conflicts: Sequence[str]) -> Cell:
    lines = [_citation(each) for each in citations[:_MOST_CITED]]
    if rest := citations[_MOST_CITED:]:
        where = "; ".join(dict.fromkeys(each.chapter or each.place for each in rest))
        lines.append([Run(f"and {len(rest):,} more: {where}", "source")])
    return lines + [[Run(_capital(message), "mark")] for message in conflicts]


class _Layout:
    def __init__(self, bible: Bible, main: Sequence[Entry]) -> None:
        self.bible, self.main = bible, main
        self.minor = {each.name for each in bible.things if each.in_passing}  # listed with its ties
        self.anchors = {entry.name: _anchor("entry", entry.name) for entry in main}

    def link(self, name: str) -> Run:
        return Run(name, anchor=self.anchors.get(name, ""))

    def entry(self, entry: Entry) -> Iterator[Block]:
        yield Heading(2, _capital(entry.name), self.anchors[entry.name])
        if chapters := self._chapters(entry):
            yield _note(chapters)
        rows: list[Sequence[Cell]] = [
            [_cell("Name" if name.text.casefold() == entry.name.casefold() else "Also called"),
             [[Run(name.text), *_marked(["guess"] * name.guessed)]], [_citation(name.citation)]]
            for name in entry.names
            if len(entry.names) > 1 or not entry.first
        ]  # fmt: skip
        rows += [self._detail(each, Run(each.value)) for each in entry.details]
        ties = (each for each in entry.ties if each.value not in self.minor or each.conflicts)
        rows += [self._detail(each, self.link(each.value)) for each in ties]
        ends = {"First mentioned": entry.first_mention, "First": entry.first, "Last": entry.last}
        if entry.first and entry.last and entry.first.citation == entry.last.citation:
            ends = {"First mentioned": entry.first_mention, "Only": entry.first}
        rows += [_appearance(label, seen) for label, seen in ends.items() if seen]
        if rows:
            yield Table(("Detail", "Given as", "Source"), rows, (18, 25, 57))

    def _detail(self, detail: Detail, value: Run) -> Sequence[Cell]:
        evidence = _evidence(detail.citations, detail.conflicts)
        return [_cell(_capital(detail.label)), [[value, *_marked(detail.marks)]], evidence]

    def _chapters(self, entry: Entry) -> str:
        """Such as "Speaks in 1–3, 5. Mentioned in 4."."""
        spans = defaultdict(list)
        cells = zip(self.bible.chapters, entry.chapters, strict=True)
        for key, run in groupby(cells, lambda cell: cell[1] and (cell[1].how, cell[1].guessed)):
            if key:
                first, *rest = (chapter.short for chapter, _ in run)
                spans[key].append(f"{first}–{rest[-1]}" if rest else first)
        said = [
            f"{'perhaps ' * guessed}{how} in {', '.join(spans[how, guessed])}"
            for how in _LETTERS
            for guessed in (False, True)
            if (how, guessed) in spans
        ]
        return f"By chapter: {'; '.join(said)}." if said else ""

    def grid(self, main: dict[str, list[Entry]]) -> Iterator[Block]:
        chapters = self.bible.chapters
        if not chapters:
            return
        used = {seen.how for entry in self.main for seen in entry.chapters if seen}
        key = [f"{letter} {how}" for how, letter in _LETTERS.items() if how in used]
        yield _note(f"{' · '.join([*key, '? a guess'])}. Each cell gives the first that applies.")
        # One example explains the numbers, but titles must each be given.
        titled = [each for each in chapters if steps_of(each.title)[1]]
        titled = titled or [each for each in chapters if each.title != f"Chapter {each.short}"][:1]
        if titled:
            yield _note(" · ".join(f"{each.short} = {each.title}" for each in titled))
        for title, entries in main.items():
            for start in range(0, len(chapters), _GRID_COLUMNS):
                part = slice(start, start + _GRID_COLUMNS)
                header = [title, *(chapter.short for chapter in chapters[part])]
                rows = [
                    [[[self.link(entry.name)]], *map(_grid_cell, entry.chapters[part])]
                    for entry in entries
                    if any(entry.chapters[part])
                ]
                if rows:
                    yield Table(header, rows, [5, *[1] * (len(header) - 1)], is_grid=True)

    def style_sheet(self) -> Iterator[Block]:
        entries = self.bible.entries
        # A name that the text never uses, such as "Ada's brother", is the reader's own.
        names = [(n, e) for e in entries for n in e.names if n.uses or not n.citation.quote]
        names = [(n, e) for n, e in names if n.text != n.text.lower() or n.variants]
        names.sort(key=lambda pair: pair[0].text.casefold().removeprefix("the "))
        rows = [
            [
                [
                    [
                        Run(name.text),
                        *_marked([f"perhaps also spelt {each}" for each in name.variants]),
                    ]
                ],
                [[self.link(entry.name), *_marked(["guess"] * name.guessed)]],
                _cell(f"{name.uses:,}" if name.uses else ""),
                [_citation(name.citation.model_copy(update={"quote": ""}))],
            ]
            for name, entry in names
        ]
        if any(name.uses for name, _ in names):
            yield Table(("Spelling", "Entry", "Uses", "First given"), rows, (32, 26, 8, 34))
        elif rows:
            uncounted = [[*row[:2], row[3]] for row in rows]
            yield Table(("Spelling", "Entry", "First given"), uncounted, (35, 30, 35))
        words = [
            [_cell(w.text), _cell(", ".join(w.variants)), _cell(w.uses), [_citation(w.citation)]]
            for w in self.bible.spellings
        ]
        if words:
            yield Heading(2, "Words spelt in two ways", _anchor("section", "words"))
            yield Table(("Spelling", "Elsewhere", "Uses", "First use"), words, (18, 18, 8, 56))


def _appearance(label: str, seen: Appearance) -> Sequence[Cell]:
    if " " not in label:
        label += " mention" if seen.how == "mentioned" else " appearance"
    how = [Run(seen.how), *_marked(["guess"] * seen.guessed)]
    return [_cell(label), [how], [_citation(seen.citation)]]


def _grid_cell(seen: Appearance | None) -> Cell:
    if seen is None:
        return []
    return [
        [
            Run(
                _LETTERS[seen.how] + "?" * seen.guessed,
                "strong" if seen.how == "speaks" else "plain",
            )
        ]
    ]


def _timeline(moments: Sequence[Moment]) -> Iterator[Block]:
    def row(each: Moment) -> Sequence[Cell]:
        words = " ".join([*filter(None, [each.what]), *(f"“{p}”" for p in each.phrases)])
        said = [[Run(words or "A scene"), *_marked(each.marks)]]
        return [
            _cell(each.told),
            _cell(each.falls),
            said,
            _evidence(each.citations, each.conflicts),
        ]

    header, widths = ("Told", "Falls", "What is said", "Source"), (7, 20, 27, 46)
    placed = sorted((m for m in moments if m.run), key=lambda m: (m.run, m.order))
    runs = [own for _, run in groupby(placed, lambda m: m.run) if len(own := list(run)) > 1]
    if runs:
        yield Heading(2, "In the order of events", _anchor("section", "events"))
        note = "“Told” is each moment's number in the order of telling."
        if sum(map(len, runs)) < len(moments):
            note += " Those that the text ties to no other are left for the next table."
        yield _note(note)
        gap: list[Cell] = [
            [],
            [],
            [],
            [[Run("The next rows may fall before or after these.", "source")]],
        ]
        yield Table(header, [each for run in runs for each in (gap, *map(row, run))][1:], widths)
    if moments and runs != [list(moments)]:
        yield Heading(2, "In the order of telling", _anchor("section", "telling"))
        yield Table(header, [row(each) for each in moments], widths)


def _in_passing(sorts: dict[str, list[Entry]]) -> Iterator[Block]:
    for title, entries in sorts.items():
        lines: list[Line] = []
        for entry in sorted(entries, key=lambda each: each.name.casefold()):
            if entry.in_passing and entry.first:
                line = [Run(entry.name, "strong"), Run(f" ×{entry.mentions:,}: ")]
                line += [
                    *_citation(entry.first.citation),
                    *_marked(["guess"] * entry.first.guessed),
                ]
                for each in (*entry.details, *entry.ties):
                    line += [Run(f" · {each.label}: {each.value}"), *_marked(each.marks)]
                    is_cited = each.citations[0].place == entry.first.citation.place
                    line += [] if is_cited else [Run(" "), *_citation(each.citations[0])]
                lines.append(line)
        if lines:
            yield Heading(2, f"Other {title.lower()}", _anchor("section", f"other {title}"))
            yield Items(lines, f"{len(lines):,}, each with its count of mentions and the first")

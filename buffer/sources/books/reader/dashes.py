"""Finds the speeches of a text that opens its dialogue with a dash, and closes it with nothing."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

_OPENING = re.compile(r"(?:[—―–]|--+|-(?= ))\s*(?=[^\sa-z])(?=\W*\w)")
# A dash that starts or ends narration stands apart from a word, or follows a stop.
_TURN = re.compile(r"(?:(?<=[\s.,!?…])(?:[—―–]|--+)|(?:[—―–]|--+)(?=[\s.,;:]|$)|(?<=\s)-(?=\s))")
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\b[A-Z])[.!?:](?=\s|$)")
_NAME = r"(?:(?:Mrs?|Ms|Dr)\. )?[A-Z][\w’'-]*(?: [A-Z][\w’'-]*){0,2}"
_SPEAKER = rf"(?:s?he|they|I|we|{_NAME}|(?:the|his|her|my|their|an?)(?: \w+){{1,2}}?)"
# "he said it was late" is still the speech: a tag's verb takes no object but a hearer.
_AFTER_VERB = (
    r"(?=\s*(?:[.,;:—―–]|--|$)| (?:\w+ly|\w+ing|to|with|in|at|from|as|after|again|and)\b"
    rf"| (?:him|her|them|me|{_NAME})[.,])"
)
_IRREGULAR = {
    "say": "said", "tell": "told", "begin": "began", "think": "thought", "speak": "spoke",
    "go": "went on", "put": "put in", "break": "broke in", "quoth": "quoth",
}  # fmt: skip


def _forms(verb: str) -> str:
    """A pattern for the verb's past, and for "says"."""
    if verb in _IRREGULAR:
        return _IRREGULAR[verb] + "|says" * (verb == "say")
    return rf"{verb}(?:{verb[-1]}?ed|d|s)|{verb[:-1]}ie[ds]"


class DashDialogue:
    """`verbs` are the lemmas that tag a speech. A list, or an epigraph's author, is no dialogue."""

    def __init__(self, texts: Sequence[str], verbs: Collection[str]) -> None:
        verb = f"(?:{'|'.join(map(_forms, sorted(verbs)))})"
        tag = rf"(?:{_SPEAKER} (?:\w+ly )?{verb}{_AFTER_VERB}|{verb} {_SPEAKER}\b)"
        self._tag = re.compile(tag)
        self._bare_tag = re.compile(rf"(?<=[,?!…]) (?={tag})|(?<=\.\.\.) (?={tag})")
        dashed = [text for text in texts if self._may_speak(text)]
        self._dashes = {text[0] for text in dashed if self._is_tagged(text)}
        if len(dashed) > sum(text[:1] in "\"“‘'«„" for text in texts):
            self._dashes |= {"—", "―"}

    @staticmethod
    def _may_speak(text: str) -> bool:
        return bool(_OPENING.match(text) and re.search(r"[.!?…:,]\W*$|[—―–-]$|[,?!] ", text))

    def _is_tagged(self, text: str) -> bool:
        pieces = _TURN.split(text)[1:]
        return bool(self._bare_tag.search(text)) or any(self._tag.match(p.strip()) for p in pieces)

    def opens(self, text: str) -> bool:
        return text[:1] in self._dashes and self._may_speak(text)

    def parts(self, text: str) -> Iterator[tuple[str, bool]]:
        """Yield each part of a paragraph that `opens`, and whether it is spoken."""
        text = _OPENING.sub("", text, count=1)
        cuts, is_spoken = [(0, 0)], True
        for dash in _TURN.finditer(text):
            before, after = text[: dash.start()].rstrip(), text[dash.end() :].lstrip()
            is_action = before.endswith((".", "!", "?")) and after[:1].isupper()
            # Any other dash is a pause in the speech.
            if not is_spoken or is_action or self._tag.match(after):
                cuts.append(dash.span())
                is_spoken = not is_spoken
        if not cuts[1:]:
            yield from self._parted_by_tag(text)
            return
        pieces = [text[a[1] : b[0]] for a, b in pairwise([*cuts, (len(text), 0)])]
        for number, piece in enumerate(pieces):
            if number % 2:  # the stop after a closing dash ends the narration
                stop = re.match(r"[.,;:]?", "".join(pieces[number + 1 : number + 2]))
                yield piece.rstrip() + (stop[0] if stop else ""), False
            else:
                yield piece.lstrip(".,;:") if number else piece, True

    def _parted_by_tag(self, text: str) -> Iterator[tuple[str, bool]]:
        """With no second dash, a tag lasts to the end of its sentence, and the speech goes on."""
        tag = self._bare_tag.search(text)
        if not tag:
            yield text, True
            return
        words = self._tag.match(text, tag.end())
        assert words
        # In "If you go, he said, I go too" the sentence that goes on is the speech's.
        resumes = re.match(r"(?: \w+ly)?,(?= (?!\w+ing\b|and\b|with\b))", text[words.end() :])
        stop = _SENTENCE_END.search(text, words.end())
        end = words.end() + resumes.end() if resumes else stop.end() if stop else len(text)
        yield text[: tag.start()], True
        yield text[tag.end() : end], False
        # What follows may be the narrator's again, as in "He turned away."
        rest = text[end:].strip()
        told = re.search(rf"(?:^|(?<=[.!?] ))(?:He|She|{re.escape(self._who(words[0]))}) \w", rest)
        at = told.start() if told and not resumes else len(rest)
        yield rest[:at], True
        yield rest[at:], False

    @staticmethod
    def _who(tag: str) -> str:
        name = re.search(_NAME, tag)
        return name[0] if name and name[0] != "I" else "He"

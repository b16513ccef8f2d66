"""Undoes BookNLP's tokenising, which puts a space between every two tokens."""

from __future__ import annotations

import re

_ITALICS = re.compile(r"(?<![^\W_])_++(?=\S)|(?<=[^\s_])_++(?![^\W_])")
_BEFORE_AND_AFTER = re.compile(r"-+|—+|/")
_FOLLOWS = re.compile(r"[,;:!?%…)\]}”»]|\.(?!\d)|--|—|(?i:n['’]t|['’](?:s|d|m|ll|re|ve))(?!\w)")
_LEADS = ("(", "[", "{", "“", "‘", "«", "$", "£", "€", "#", "¿", "¡", "--", "—")
_ONE_WORD = {("can", "not"), ("gon", "na"), ("got", "ta"), ("&", "c."), ("y'", "all")}
_ELIDED = re.compile(r"(?i)t(is|was|were|will|would)|em|\d\ds?")
_INNER_OPENING = re.compile(r"(--|—)['\"]\w")
_INNER_CLOSING = re.compile(r"['\"](--|—)")
_OPENING = re.compile(r"""^\S*[“«]|^\S*?(?:--|—)["‘]|^["‘'”]""")
_CLOSING = re.compile(r"""[”»]\S*$|["’](?:--|—)\S*$|["“]$""")


def without_italics(text: str) -> str:
    """Plain text marks them with underscores, which a manuscript loses too."""
    return _ITALICS.sub("", text) if "_" in text else text


def detokenised(text: str) -> str:
    """Space the tokens as English usually is. Only the `.tokens` table knows for certain."""
    tokens = [word for token in text.split() if (word := without_italics(token)) != "_"]
    is_open = {'"': False, "'": False}
    parts, last, leads = list[str](), "", True
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if token.isalpha():
            follows, opens = (last.lower(), token) in _ONE_WORD, False
        elif token in is_open or token == "’":
            is_elision = token != '"' and bool(_ELIDED.fullmatch(following))
            closes = token == "’" or is_open[token] or not following or _FOLLOWS.match(following)
            is_ending = token == "'" and last.endswith(("s", "in")) and following.islower()
            opens = is_elision or not (closes or is_ending)
            follows = not opens
            if token in is_open and not is_elision:
                is_open[token] = opens and bool(parts)  # the quotation's own closes last
        else:
            joins = bool(_BEFORE_AND_AFTER.fullmatch(token))
            follows = joins or bool(_FOLLOWS.match(token)) or (last, token) in _ONE_WORD
            opens = joins or token.endswith(_LEADS)
            if closing := _INNER_CLOSING.search(token):
                is_open[closing[0][0]], follows = False, follows or not closing.start()
            if opening := _INNER_OPENING.search(token):
                is_open[opening[0][-2]] = True
        parts.append(token if follows or leads else f" {token}")
        last, leads = token, opens
    return "".join(parts)


def spoken(quotation: str) -> str:
    """The words inside its marks. A dash may have stuck narration to them: `cried--“Yes`."""
    words = _OPENING.sub("", quotation, count=1)
    if quotation.startswith(("'", "‘")):
        return words.removesuffix("'").removesuffix("’").strip()
    return _CLOSING.sub("", words, count=1).strip()

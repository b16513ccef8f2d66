"""Makes an answer of a goal's rows. Its sentences, facts and status all come from their proofs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ..common.times import is_real
from ..common.values import to_python
from ..verbs.why.folding import WorldProver
from ..world.models import Fact
from .answer import GUESS, MODELS_GUESS, Answer
from .context import Context
from .goals import ANSWER, Goal
from .minds import attitude
from .premises import Premise, failure, premises
from .sentences import Statement, listed, sentence
from .statements import Statements
from .tree import EXCEPTING, Clause, Noun, Role, Time, Wh, asked_in, second_wh, walk

UNKNOWN = "Nothing that is recorded answers that."
_MOST_LINES = 50
_ANYONE = ("someone", "thing")  # nouns that the compiler adds, and that go without saying


def worded(c: Context, goal: Goal, columns: list[str], rows: list[Any]) -> Answer:
    """Return the answer that these rows give. With no rows, it says what is not known."""
    prover = WorldProver(c.called, c.query(goal.text))
    if not rows:
        return _unanswered(c, goal, failure(prover))
    found = [row[columns.index(ANSWER)] for row in rows]
    clause = goal.clause
    is_journey = clause and clause.verb in ("be", "go") and clause.role("where") == Wh("where")
    if is_journey and "From" in columns:  # it may return to a place
        values = [to_python(place) for place, _ in groupby(found)]
    else:
        values = list(map(to_python, dict.fromkeys(found)))
    if goal.kind == "time":  # what is so from the start has no time
        values = [value for value in values if isinstance(value, str) or is_real(value)]
    grounds = [
        premise
        for premise in premises(prover, rows)
        if not (premise.name == "noun_fits" and premise.args[0] in _ANYONE)
    ]
    rivals = list({fact.id: fact for premise in grounds for fact in premise.rivals}.values())
    status = "answered" if all(_is_accusation(c, fact) for fact in rivals) else "conflicted"
    said = Statements(c, goal, values, grounds)
    lines = _abridged(said.lines())
    is_list = len(lines) > 2 or sum(line.endswith("”") for line in lines) > 1
    lines += _objections(c, rivals)
    if goal.kind == "truth" and status == "conflicted":
        status, values, lead = "unknown", [], "That is disputed."
    else:
        lead = _lead(c, goal, said, lines)
    speakers = dict.fromkeys(who for premise in grounds for who in premise.speakers)
    lines += [sentence(f"{c.say(who) if who else 'Someone'} says so") for who in speakers]
    guesses = [premise.is_guessed for premise in grounds]
    if any(guesses) and not any(GUESS in line or MODELS_GUESS in line for line in lines):
        lines.append(f"{'That' if all(guesses) else 'Part of that'} rests on {GUESS}.")
    text = ("\n" if is_list else " ").join(filter(None, [lead, *lines]))
    facts = [*(fact for premise in grounds for fact in premise.facts), *rivals]
    facts.sort(key=lambda fact: not fact.guessed)  # only the first are shown
    quotes = list(dict.fromkeys(quote for premise in grounds for quote in premise.quotes))
    return Answer.of(status, text, values, facts, sources=quotes)


def _abridged(clauses: Iterator[str]) -> list[str]:
    lines = list(dict.fromkeys(map(sentence, clauses)))
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"And {len(lines) - _MOST_LINES:,} more."]
    return lines


def _is_accusation(c: Context, rival: Fact) -> bool:
    return bool(c.called.at(frame=rival.frame).call("mere_accusation", rival.seq))


def _objections(c: Context, rivals: list[Fact]) -> Iterator[str]:
    for fact in rivals:
        says = f"{c.say(fact.source)} says" if fact.source else "it is also said"
        says = says.replace(" says", " denies") if fact.details.get("stance") == "reject" else says
        yield sentence(f"But {says} that {c.wording.claim(fact, subject=True)}")


def _lead(c: Context, goal: Goal, said: Statements, lines: list[str]) -> str:
    """Return the values in words, unless the sentences have them all."""
    if goal.kind == "truth":
        if goal.text.startswith("closed_noun("):
            return "No. The checks find none in the facts that are recorded."
        return "No." if said.values == [False] else "Yes."
    if goal.clause and second_wh(goal.clause):
        return ""
    asked, body = goal.clause and asked_in(goal.clause), [line.lower() for line in lines] or [""]
    is_chapter = isinstance(asked, Noun) and asked.lemma == "chapter" and goal.kind != "count"
    if is_chapter or any(premise.name == "telling_place" for premise in said.grounds):
        word, shown = "In ", [said.chapter(value) for value in said.values]
    elif goal.kind == "time" and not any(isinstance(value, str) for value in said.values):
        word, shown = "At ", [c.when(value) for value in said.values]
    else:
        word, shown = "", [c.say(value) for value in said.values if value not in said.quoted]
    sought = [f" {words} times" for words in shown] if goal.kind == "count" else shown
    # "Who had it before Bo" must not seem to be answered by a first sentence about Bo.
    is_buried = asked == Wh("who") and not any(w.lower() in body[0] for w in sought)
    if not is_buried and all(words.lower() in " ".join(body) for words in sought):
        return ""
    return sentence(word + listed(shown))


def _unanswered(c: Context, goal: Goal, failed: Premise | None) -> Answer:
    clause = goal.clause
    if clause and attitude(clause):
        unread = " Someone may be told it, but speeches are not read for what they tell."
        text = "Nothing that is recorded of any mind shows that."
        return Answer.of("unknown", text + unread * bool(c.called.call("has_speeches")))
    if failed and failed.name == "case_time":
        view = c.called.at(frame=failed.frame, as_of=failed.as_of)
        for who, state, seq in view.call("evident_by", failed.args[0]):
            time = view.start_of(seq)
            said = Statement((c.say(who),), state, rest=f" by {c.when(time)}" * is_real(time))
            text = sentence(f"{said}, but nothing says since when")
            return Answer.of("unknown", text, (), [view.fact(seq)])
    if not (clause and failed and failed.name.startswith(("verb_", "noun_of"))):
        return Answer.of("unknown", UNKNOWN)
    word, subject, other = failed.args[:3]
    is_whole = _is_whole(clause, failed)
    matter = _matter(c, goal, clause, failed) if is_whole else "what the answer is"
    view = c.called.at(frame=failed.frame, as_of=failed.as_of)
    for role, thing in (("subject", subject), ("object", other)):
        if thing and (left := sorted(view.call("left_open", word, role, thing))):
            status, facts = left[0][0], view.facts(seq for _, seq in left)
            return Answer.of(status, f"It is {status} {matter}.", (), facts)
    text = f"Nothing shows {matter}." if is_whole else UNKNOWN
    if word in ("be where", "be in") and subject and view.call("has_gone", subject):
        for place, seq in view.call("placed", subject):
            seen = sentence(f"{c.say(subject)} was last seen in {c.say(place)}")
            return Answer.of("unknown", f"{text} {seen}", (), [view.fact(seq)])
    return Answer.of("unknown", text)


def _is_whole(clause: Clause, failed: Premise) -> bool:
    """Return whether an atom is all that was asked. A part of it would deny too much."""
    word, plain = failed.args[0], ("subject", "object", "quality", "where", "when")
    is_own = word.startswith(clause.verb) or clause.is_passive
    if failed.name.startswith("noun_of"):
        is_own = clause.verb == "be" and not clause.role("where")
    return (
        is_own
        and not (clause.is_negated or clause.ordinal or second_wh(clause))
        and (failed.name.startswith("noun_of") or not any(map(_asks_within, clause.roles)))
        and sum(isinstance(node, Clause) for node in walk(clause)) == 1
        and not any(isinstance(node, Role) and node.name in EXCEPTING for node in walk(clause))
        and all(isinstance(limit.value, Time | None) for limit in clause.limits)
        and all(role.name in plain or word.endswith(f" {role.name}") for role in clause.roles)
    )


def _asks_within(role: Role) -> bool:
    """Such as "whose daughter"."""
    return asked_in(role.value) not in (None, role.value)


def _matter(c: Context, goal: Goal, clause: Clause, failed: Premise) -> str:
    """Return an atom with no rows as a question inside a sentence: "who has the gem"."""
    said, (word, subject, other) = Statements(c, goal, [], []), failed.args[:3]
    who, what, asked = said.names(subject), said.names(other), asked_in(clause)
    wh: str = asked.word if isinstance(asked, Wh) else "what" if asked else "whether"
    is_past = said.is_past or failed.name in ("verb_occurs", "verb_never")
    if failed.name.startswith("noun_of"):
        statement = said.possessive(word, listed(who) or "anything")._replace(objects=what)
    elif not who and wh in ("who", "what") and clause.role("subject"):
        wh, statement = "", Statement((wh,), word, what, is_past=is_past)
    else:
        verb = word.removesuffix(" where")
        statement = Statement(who or ("anyone",) * (not what), verb, what, is_past=is_past)
    then = " at that time" * any(limit.value is not None for limit in clause.limits)
    minds = "".join(f", as {name} has it" for name in reversed(said.minds(failed)))
    return f"{wh} {statement}{then}{minds}".strip()

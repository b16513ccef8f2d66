"""Keeps answers across a host's changes, each with what it read, as Salsa and Adapton do.

A change touches topics. Answers that read one become stale, and those above them suspect. A read
works a stale answer out again, and clears a suspect one if all that it read comes out the same.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable
from heapq import heappop, heappush
from math import inf
from typing import TYPE_CHECKING, Any, Protocol
from weakref import WeakSet

from ..errors import BudgetExceeded

if TYPE_CHECKING:
    from .session import Session

SOUND, SUSPECT, STALE = 0, 1, 2
ASK_KEEPER = object()  # what a memo gives for a call that it lacks, while answers are kept
FLEETING = 1  # among an answer's needs: it holds only until the next change, or the clock moves
MOST_KEPT = 150_000
_ROWS_PER_ANSWER = 20  # about as much memory
# Answers share no steps, so many small ones can cost far more than one large one. Once a read has
# done this many times the work of a cold one, and some to spare, it makes no more of them.
_MOST_TIMES_COLD, _SPARE_WORK = 8, 20_000  # work is rows derived and steps remembered
_LONG = 16  # an answer with this many rows keeps its indexes
_NO_READERS: set[Any] = set()

Key = tuple[Any, ...]  # a call's number, then its arguments
Rule = Callable[..., Any]


def keepable(rule: Rule, clock_at: int, *, lends: bool) -> Rule:
    """`clock_at` is the time's place in its keys, or 0. If it `lends`, others may use its memo."""
    vars(rule).update(clock_at=clock_at, lends=lends)
    return rule


class Answer:
    """One call's value. With no `rule` it stands for a loan, and any doubt makes it stale."""

    __slots__ = (
        "is_present", "loan", "name", "needs", "readers", "reads", "rule", "state", "topics",
        "until", "value",
    )  # fmt: skip

    def __init__(self, name: Key, rule: Any, is_present: bool) -> None:
        self.name, self.rule = name, rule
        self.is_present = is_present  # it is asked at the clock's time, which its name leaves out
        self.state, self.needs = STALE, 0
        self.value: Any = None
        self.until: Any = None
        self.loan: Answer | None = None
        self.reads: Collection[Answer] = ()
        self.topics: Collection[Hashable] = ()
        self.readers: set[Answer] = set()


class Alarm(Answer):
    """Stands among an answer's readers, and puts its name in `rung` when that is in doubt."""

    __slots__ = ("rung",)

    def __init__(self, rung: set[Key], name: Key) -> None:
        self.rung, self.name, self.readers = rung, name, _NO_READERS

    state = property(lambda _: SOUND, lambda self, _: self.rung.add(self.name))


class GivenUp(Exception):
    """The kept answers are about to be dropped. Its argument tells if they are too many."""


def _spoil(answers: Iterable[Answer]) -> None:
    above: list[Answer] = []
    for answer in answers:
        if not answer.state:
            above += answer.readers
        answer.state = STALE
    for answer in above:
        if not answer.state:
            answer.state = SUSPECT
            above += answer.readers


class Topics:
    """Which answers read each topic, for all the keepers over one host."""

    def __init__(self) -> None:
        self.readers: dict[Hashable, set[Answer]] = {}
        self.keepers: WeakSet[Keeper] = WeakSet()
        self.touches = 0

    def touch(self, topics: Iterable[Hashable]) -> None:
        self.touches += 1
        try:
            for readers in filter(None, map(self.readers.get, topics)):
                _spoil(readers)
        except BaseException:  # such as Ctrl-C, which would leave some answers unmarked
            self.clear()
            raise

    def clear(self) -> None:
        self.readers.clear()
        for keeper in list(self.keepers):
            keeper.clear()


class Traced(Protocol):
    """A host's look-ups, which add to the keeper's `topics_read` and `needs`.

    Each bit of `needs` but the first names a part of the host that is brought up to date only when
    it is read, and so has touched nothing until then.
    """

    def begin(self) -> None: ...

    def catch_up(self, needs: int) -> None: ...


class Keeper:
    """One session's kept answers.

    Keeping costs time, so a call from outside is kept only if its like was made before the last
    change. If it `is_stepped`, most of what is asked concerns one moment, and so it keeps only
    predicates that are marked for it, at the clock's time.
    """

    source: Traced

    def __init__(
        self, session: Session, topics: Topics, last_time: Any, *, is_stepped: bool = False
    ) -> None:
        self.session, self.topics, self.is_stepped = session, topics, is_stepped
        self.answers: dict[Key, Answer] = {}
        self.indexes: dict[int, dict[Any, Any]] = {}  # by the id of a long answer's value
        self.queries: dict[Hashable, Any] = {}  # those that are followed, in following.py
        self.now: Any = None
        self._last_time = last_time
        self._changes, self._has_changed = 0, False
        self._first_asked: dict[int, int] = {}
        self._cold_work: dict[int, int] = {}
        self._rows_allowed, self._rows_held = inf, 0
        self._behind = 0  # the needs that have not been met since the last change
        self._fleeting: list[Answer] = []
        self._deadlines: list[tuple[Any, int, Answer]] = []
        self._lent: dict[Key, tuple[Any, Answer]] = {}
        self._is_given_up = False
        # What the running answer has read so far.
        self._reads: list[Answer] = []
        self.topics_read: set[Hashable] = set()
        self.needs = 0
        self._until = last_time
        topics.keepers.add(self)
        session.keeper = self
        self._be_asked(ASK_KEEPER)

    def _be_asked(self, unknown: object) -> None:
        self.session.unknown = unknown
        self.session.unknown_unmarked = None if self.is_stepped else unknown

    @property
    def size(self) -> int:
        """Its memory, counted in small answers."""
        return len(self.answers) + len(self._first_asked) + self._rows_held // _ROWS_PER_ANSWER

    def changed(self) -> None:
        """Something may have changed that has no topic."""
        self._changes += 1
        self._has_changed = True

    def move_clock(self, time: Any) -> None:
        """No rule may be running. Answers outlast a move forward, but not one back."""
        if self.now is not None and time < self.now:
            self.clear()
        self._has_changed |= time != self.now
        self.now = time

    def clear(self) -> None:
        if self.session.tracing:  # what is running has read answers that are about to go
            self._is_given_up = True
            self._be_asked(None)
            return
        answers, self.answers, self.queries = self.answers, {}, {}
        self.indexes, self._first_asked, self._lent = {}, {}, {}
        self._fleeting, self._deadlines, self._is_given_up = [], [], False
        self._cold_work, self._rows_held = {}, 0
        for answer in answers.values():
            self._file(answer, ())
            answer.reads = ()  # so that no circle is left for the garbage collector

    # What generated rules call

    def answer(self, key: Key, rule: Any) -> Any:
        session = self.session
        name, at = key, rule.clock_at
        if at:
            if key[at] == self.now:
                name = key[:at] + key[at + 1 :]
            elif self.is_stepped:
                self.needs |= FLEETING
                session.memo[key] = None  # so the rule runs, and does not ask again
                return rule(session, *key[1:])
        found = self.answers.get(name)
        if session.tracing is None:
            if found is None or found.state or found.needs & self._behind or self._has_changed:
                return self._from_outside(key, rule)
            value = session.memo[key] = found.value
            return value
        if (found is None or found.state) and session.rows > self._rows_allowed:
            session.memo[key] = None
            return rule(session, *key[1:])  # as a step of the running answer
        if found is None:
            if len(self.answers) > MOST_KEPT:
                self.clear()
                return rule(session, *key[1:])
            found = self.answers[name] = Answer(name, rule, name is not key)
            self._run(found, key)
        elif found.state or found.needs & self._behind:
            self._refresh(found)
        self._reads.append(found)
        self.needs |= found.needs
        value = session.memo[key] = found.value
        return value

    def holds_until(self, time: Any) -> None:
        """The running answer may change when the clock reaches this time."""
        try:
            if time < self._until:
                self._until = time
        except TypeError:  # it is no time, so the clock never reaches it
            pass

    def borrowed(self, key: Key) -> Any:
        """What another answer has worked out on its way, since the last change; or None."""
        value, lender = self._lent.get(key, (None, None))
        if lender is None or lender.state:
            return None
        if lender.loan is None or lender.loan.state:
            lender.readers.discard(lender.loan)
            loan = lender.loan = Answer((), None, False)
            loan.state = SOUND
            lender.readers.add(loan)
        if not self._reads or self._reads[-1] is not lender.loan:
            self._reads.append(lender.loan)
        self.needs |= lender.needs
        return value

    def _from_outside(self, key: Key, rule: Rule) -> Any:
        found, rows = None, self.session.rows
        if self._first_asked.setdefault(key[0], self._changes) != self._changes:
            allowed = _MOST_TIMES_COLD * self._cold_work.get(key[0], 0) + _SPARE_WORK
            try:
                found = self.traced(self.answer, key, rule, allowed=allowed)
            except BudgetExceeded:  # a cold read may need less
                self.session.rows = rows
        return self._unkept(key, rule) if found is None else found

    def followed(self, key: Key, rule: Rule, alarm: Alarm) -> Answer:
        """Within `traced`, a call's answer, which will ring the alarm."""
        self.answer(key, rule)
        if self._is_given_up:
            raise GivenUp(len(self.answers) > MOST_KEPT)
        found = self._reads.pop()
        found.readers.add(alarm)
        if found.state:
            alarm.state = SUSPECT
        return found

    def catch_up(self, needs: int) -> None:
        if behind := needs & self._behind:
            self.source.catch_up(behind)
            self._behind &= ~behind

    def traced(self, work: Callable[..., Any], *args: Any, allowed: float = inf) -> Any:
        """Run what asks for kept answers. Gives None if that nests too deeply."""
        session = self.session
        self.source.begin()
        plain, self._rows_allowed = session.source, session.rows + allowed
        try:
            session.source, session.tracing, session.now = self.source, self, self.now
            if self._has_changed:
                self._expire()
            return work(*args)
        except BaseException as error:
            self._is_given_up = True  # Ctrl-C may have left an answer half linked
            if not isinstance(error, RecursionError):  # keeping nests calls more deeply
                raise
        finally:
            session.source, session.tracing, session.now = plain, None, None
            self._reads.clear()
            if self._is_given_up:
                self._be_asked(ASK_KEEPER)
                self.clear()
        return None

    def _unkept(self, key: Key, rule: Rule) -> Any:
        session = self.session
        before = session.rows + len(session.memo)
        try:
            self._be_asked(None)
            return rule(session, *key[1:])
        finally:
            if (work := session.rows + len(session.memo) - before) > self._cold_work.get(key[0], 0):
                self._cold_work[key[0]] = work
            self._be_asked(ASK_KEEPER)

    def _expire(self) -> None:
        over, self._fleeting = self._fleeting, []
        for answer in over:
            if not answer.readers and self.answers.get(answer.name) is answer:
                del self.answers[answer.name]
                self._replace(answer, ())
        while self._deadlines and self._deadlines[0][0] <= self.now:
            until, _, answer = heappop(self._deadlines)
            if answer.until == until:
                answer.until = None
                over.append(answer)
        _spoil(over)
        self._lent, self._behind, self._has_changed = {}, ~FLEETING, False

    def _refresh(self, answer: Answer) -> None:
        if answer.needs & self._behind:
            self.catch_up(answer.needs)
        if answer.state == SUSPECT:
            touches, needs = self.topics.touches, answer.needs
            # In the order read, since an earlier goal may be what makes a later one safe.
            for read in answer.reads:
                # It may have come to need more, without a change of value.
                if read.state or read.needs & self._behind:
                    if read.rule is None or self.session.rows > self._rows_allowed:
                        break
                    self._refresh(read)
                    if answer.state == STALE:
                        break
                needs |= read.needs
            else:
                answer.needs = needs
                answer.state = SOUND if touches == self.topics.touches else _state_of(answer)
                return
        if answer.state:
            key, at = answer.name, answer.rule.clock_at
            self._run(answer, (*key[:at], self.now, *key[at:]) if answer.is_present else key)

    def _run(self, answer: Answer, key: Key) -> None:
        session, rule, touches = self.session, answer.rule, self.topics.touches
        outer = session.memo, self._reads, self.topics_read, self.needs, self._until
        try:
            # A memo of its own, so that nothing that it reads is hidden by another's work.
            memo = session.memo = {key: None}
            reads = self._reads = []
            topics = self.topics_read = set()
            self.needs, self._until = 0, self._last_time
            value = rule(session, *key[1:])
            needs, until = self.needs, self._until
        finally:
            session.memo, self._reads, self.topics_read, self.needs, self._until = outer
        self._rows_allowed -= len(memo)
        if needs & FLEETING or (
            not answer.is_present and rule.clock_at and key[rule.clock_at] == self.now
        ):
            self._fleeting.append(answer)
            answer.needs, linked, topics = needs & ~FLEETING, [], set()
        else:
            answer.needs, linked = needs, reads
            if until != self._last_time and until != answer.until:
                answer.until = until
                heappush(self._deadlines, (until, id(answer), answer))
        if linked != answer.reads:
            for read in answer.reads:
                read.readers.discard(answer)
            for read in linked:
                read.readers.add(answer)
            answer.reads = linked
        if len(topics) != len(answer.topics) or not topics.issuperset(answer.topics):
            self._file(answer, topics)
        if value != answer.value:
            self._replace(answer, value)
        answer.state = SOUND if touches == self.topics.touches else _state_of(answer)
        if rule.lends:
            self._lent.update({key: (value, answer) for key, value in memo.items()})

    def _file(self, answer: Answer, topics: Collection[Hashable]) -> None:
        readers = self.topics.readers
        for topic in answer.topics:
            if topic not in topics and (others := readers.get(topic)):
                others.discard(answer)
                if not others:
                    del readers[topic]
        for topic in topics:
            if (others := readers.get(topic)) is None:
                readers[topic] = {answer}
            else:
                others.add(answer)
        answer.topics = tuple(topics)  # which the garbage collector soon stops following

    def _replace(self, answer: Answer, value: Any) -> None:
        for reader in answer.readers:
            if reader.state:
                reader.state = STALE
        if answer.value:
            self.indexes.pop(id(answer.value), None)
            self._rows_held -= len(answer.value)
        self._rows_held += len(value)
        if len(value) >= _LONG:
            self.indexes[id(value)] = {}
        answer.value = value


def _state_of(answer: Answer) -> int:
    """For one that was worked out while the host caught up, which may have marked what it read."""
    return SUSPECT if any(read.state for read in answer.reads) else SOUND

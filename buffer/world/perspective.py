"""The keywords that every read takes, and how far a confined reader may change them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypedDict

from ..common.chronology import Chronology
from ..common.chronology.contents import Contents
from ..common.ids import CANON, frame_name, row_seq, spelt_as_id
from ..common.times import AFTER_ALL, NEVER, Time, When
from ..common.values import FALSE, TRUE, Compound, Value
from ..errors import BadArgument, QueryError, did_you_mean
from ..text import brief, clipped


class Limits(TypedDict, total=False):
    asserted_as_of: int | str | None
    told_as_of: float | str | None
    correlated: bool | None
    contexts: Iterable[str] | None


class Perspective(Limits, total=False):
    frame: str | None
    as_of: When | None
    valid_as_of: When | None  # another name for as_of


class Axes(NamedTuple):
    """A perspective as the rules see it."""

    frame: str = CANON
    as_of: Time = AFTER_ALL
    asserted_as_of: int = NEVER
    told_as_of: Time = NEVER
    correlated: Value = FALSE
    contexts: Value = ""  # or a list: this is part of every memo key, and text hashes faster
    first_hand: Value = FALSE  # only direct rows that are stated or observed enter the fold


PRIVATE_AXES = ("first_hand",)  # only the standard rules may read or shift these
AXES = tuple(axis for axis in Axes._fields if axis not in PRIVATE_AXES)
TIME_AXES = ("as_of", "told_as_of", "asserted_as_of")
# The limits on a goal. Its `as_of` is only where it stands, since rules range over story time.
TELLING_AXES = ("told_as_of", "asserted_as_of")


def _seq(given: object, _: Chronology) -> int:
    seq = row_seq(given) or given
    if isinstance(seq, bool) or not isinstance(seq, int) or seq < 0:
        raise BadArgument(
            f"{brief(given)} is not a place in the log; use a seq, such as world.head"
        )
    return seq


def _flag(given: object, _: Chronology) -> Value:
    if not isinstance(given, bool):
        raise BadArgument(f"{brief(given)} is neither True nor False")
    return TRUE if given else FALSE


def _contexts(given: Any, _: Chronology) -> Value:
    names = list(given) if isinstance(given, list | tuple | set | frozenset) else [given]
    if not all(isinstance(name, str) for name in names):
        raise BadArgument(f"{brief(given)} is not a list of context names")
    return Compound(tuple(sorted(set(map(spelt_as_id, names))))) if names else ""


READERS: dict[str, Callable[[Any, Chronology], Value]] = {
    "frame": lambda given, _: frame_name(given),
    "as_of": lambda given, axis: axis.read_through(given),
    "asserted_as_of": _seq,
    "told_as_of": lambda given, axis: Contents(axis.chapters).limit(given),
    "correlated": _flag,
    "contexts": _contexts,
}
_POSITIONS = {name: position for position, name in enumerate(AXES)}


def one_name_each(given: Mapping[str, Any]) -> dict[str, Any]:
    keywords = dict(given)
    if (time := keywords.pop("valid_as_of", None)) is not None:
        if keywords.get("as_of") not in (None, time):
            raise BadArgument("valid_as_of is another name for as_of. Give only one of them.")
        keywords["as_of"] = time
    return keywords


def with_keywords(axes: Axes, given: Mapping[str, Any], axis: Chronology) -> Axes:
    """`axes` with the given keywords applied. A keyword that is None is left as it was."""
    parts = list(axes)
    given = one_name_each(given) if "valid_as_of" in given else given
    for name, value in given.items():
        if name not in READERS:
            hint = did_you_mean(name, AXES)
            raise BadArgument(
                f"There is no keyword `{clipped(name)}`. A read takes {', '.join(AXES)}. {hint}"
            )
        if value is not None:
            try:
                parts[_POSITIONS[name]] = READERS[name](value, axis)
            except BadArgument as error:
                raise BadArgument(f"{name}: {error}.") from None
    return tuple.__new__(Axes, parts)


class Confinement(NamedTuple):
    """The furthest that a confined read may see. With no frame, it may read any."""

    frame: str | None = None
    as_of: Time = NEVER
    asserted_as_of: int = NEVER
    told_as_of: Time = NEVER
    contexts: Value = None
    concluded: bool = True  # whether it sees concluded rows
    lenient: bool = False  # nothing later is mentioned unasked, but a later time may be asked for

    @property
    def is_open(self) -> bool:
        """Whether it is the world's own read, which may cite any frame and any file."""
        return self.frame is None and self.concluded

    def reaching(self, axes: Axes) -> Confinement:
        """With each limit moved as far as these axes ask."""
        return self._replace(**{n: max(getattr(self, n), getattr(axes, n)) for n in TIME_AXES})

    def check(self, axis: str, value: Value) -> None:
        limit = getattr(self, axis, None)
        if limit is None or (self.lenient and axis in TIME_AXES):
            return
        if axis == "frame" and value != limit:
            raise QueryError(
                f"This read is confined to the frame {limit}, and cannot look into {value}. "
                "Ask the world itself, in canon."
            )
        if axis == "contexts":
            if value and not set(value.parts) <= set(limit.parts if limit else ()):
                raise QueryError("This reader cannot add to the contexts that it was made with.")
        elif axis != "frame" and value > limit:
            raise QueryError(
                f"This reader is confined to {axis}={limit}, and cannot look beyond it. "
                "Make a new one with world.reader(…)."
            )


OPEN = Confinement()
STORED = Confinement(concluded=False)

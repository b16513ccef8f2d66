"""Takes the readings: first what needs the log, under its lock, and then what needs vectors."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from ...errors import BadArgument, FabulogError, QueryError
from ...log.record import SEQ
from ...search.arguments import embed_argument
from ...text import brief, clipped
from ...verbs.arguments import count_argument, one_or_several
from ...world.access import Writable, limited, locked, reasoner_of, view_of, watchers_of
from ...world.models import id_of
from ...world.reasoner import UNLIMITED, View
from . import views
from .diversity import MOST_CLUSTERED, Texts, diversity, sample, seed_supply
from .feeding import Feed, Grounds, feed
from .grounding import grounding
from .models import NOTE, Readings, Supply, Unwritten, ViewSupply
from .population import added_since, text_of, visible
from .vectors import Embed, Matrix, Space, centre
from .views import Consumer

Fed = tuple[Consumer, Feed | None]


class Request(NamedTuple):
    seeds: dict[str, float]
    queries: list[str]
    cluster_threshold: float
    embed: Embed | None
    since: int | None
    max_steps: int


def _cosine(name: str, given: Any) -> float:
    number: Any = given if isinstance(given, Real) and not isinstance(given, bool) else None
    if number is None or not -1 <= number <= 1:
        raise BadArgument(f"{name} is a cosine, a number from -1 to 1; got {brief(given)}.")
    return float(number)


def _texts(name: str, given: Any) -> list[str]:
    texts = [] if given is None else one_or_several(given)
    if not all(isinstance(text, str) for text in texts):
        raise BadArgument(f"{name} must be a text, or a list of texts; got {brief(given)}.")
    return list(dict.fromkeys(texts))


def checked_request(
    seeds: Any,
    queries: Any,
    threshold: Any,
    cluster_threshold: Any,
    embed: Any,
    since: Any,
    max_steps: Any,
) -> Request:
    if isinstance(queries, Mapping):
        raise BadArgument(f"queries must be a goal, or a list of goals; got {brief(queries)}.")
    thresholds = dict.fromkeys(_texts("seeds", seeds), _cosine("threshold", threshold))
    for seed, own in seeds.items() if isinstance(seeds, Mapping) else ():
        thresholds[seed] = _cosine(f"The threshold of {brief(seed)}", own)
    return Request(
        thresholds,
        _texts("queries", queries),
        _cosine("cluster_threshold", cluster_threshold),
        embed_argument(embed) or None,
        None if since is None else count_argument("since", since),
        count_argument("max_steps", max_steps, 1),
    )


def take_readings(world: Writable, request: Request, perspective: Mapping[str, Any]) -> Readings:
    warnings: list[str] = []
    with locked(world):
        if reasoner_of(world).busy:
            raise QueryError(
                "Instruments are for the operator: a rule's function, or a write under way, cannot "
                "read them. Call world.instruments() outside it."
            )
        view = view_of(limited(world, perspective), perspective)
        # Both clocks are pinned, so that every reading is of one world while others write.
        head = min(view.axes.asserted_as_of, reasoner_of(world).index.head)
        view = view.at(asserted_as_of=head)
        view.session.start(UNLIMITED)  # the limits are for users' rules
        population = visible(view) if request.since is None else added_since(view, request.since)
        grounds = grounding(view, population)
        consumers, unwritten = _consumers(world, view, request.queries, warnings)
        fed = list(_fed(view, consumers, request.max_steps, warnings))
    texts = {id_of(row): text_of(row) for row in population.facts}
    compared = texts if request.seeds else sample(texts)
    near = fed if len(texts) <= MOST_CLUSTERED else []
    others = [(f"the seed {brief(seed)}", seed) for seed in request.seeds]
    others += [(f"the view {brief(c.name)}", c.text) for c, f in near if not _feeders(f, texts)]
    space = Space(compared.values(), (text for _, text in others), request.embed)
    warnings += space.skipped([*compared.items(), *others])
    seqs = {row[SEQ] for row in population.facts}
    supply = Supply(
        views=[_view_supply(consumer, found, seqs) for consumer, found in fed],
        seeds=[seed_supply(space, texts, *seed) for seed in request.seeds.items()],
        unwritten=unwritten,
        note=NOTE,
    )
    places = [(seed, space.of([seed])) for seed in request.seeds if seed in space]
    places += _places(space, texts, near)
    return Readings(
        facts=len(texts),
        duplicates=population.duplicates,
        supply=supply,
        diversity=diversity(space, texts, places, request.cluster_threshold),
        grounding=grounds,
        warnings=warnings,
    )


def _consumers(
    world: Writable, view: View, queries: Sequence[str], warnings: list[str]
) -> tuple[list[Consumer], list[Unwritten]]:
    asked = [views.query_view("query", goal, {}) for goal in queries]
    asked += [views.query_view("watch", w.goal, w._perspective) for w in watchers_of(world).active]
    asked = list({(each.kind, each.name): each for each in asked}.values())
    try:
        rules, book = views.users_rules(view), view.queries().compiler.rulebook
    except FabulogError as error:
        warnings.append(f"The rules could not be loaded: {error}")
        return asked, []
    consumers = [*views.rule_views(rules, book), *asked]
    return consumers, views.unwritten(view, consumers, rules, book)


def _fed(
    view: View, consumers: Sequence[Consumer], max_steps: int, warnings: list[str]
) -> Iterator[Fed]:
    grounds: Grounds = {}
    for consumer in consumers:
        name, found = f"The {consumer.kind} `{clipped(consumer.name, 80)}`", None
        try:
            if consumer.goal is None:
                warnings.append(
                    f"{name} cannot be listed, since a caller must bind its `+` columns. To "
                    "measure it, name a query that does."
                )
            else:
                own = view.reasoner.view(consumer.perspective, view.axes)
                found = feed(own, consumer, grounds, max_steps)
        except FabulogError as error:
            warnings.append(f"{name} failed: {error}")
        if found and found.limit:
            warnings.append(f"{name} has at least the share given. {found.limit}")
        yield consumer, found


def _view_supply(consumer: Consumer, found: Feed | None, facts: set[int]) -> ViewSupply:
    fed_by = len(found.seqs & facts) if found else 0
    return ViewSupply(
        name=consumer.name,
        kind=consumer.kind,
        answers=found.answers if found else None,
        fed_by=fed_by if found else None,
        share=fed_by / len(facts) if found and facts else None,
        elsewhere=len(found.seqs) - fed_by if found else None,
        bounded=bool(found and found.limit),
    )


def _feeders(found: Feed | None, texts: Texts) -> list[str]:
    ids = (f"a:{seq}" for seq in sorted(found.seqs if found else ()))
    return [texts[id] for id in ids if id in texts]


def _places(space: Space, texts: Texts, fed: Sequence[Fed]) -> Iterator[tuple[str, Matrix]]:
    """Give each view a vector: the centre of its facts, or else that of its own text."""
    for consumer, found in fed:
        sound = [text for text in _feeders(found, texts) or [consumer.text] if text in space]
        if sound and (vector := centre(space.of(sound))) is not None:
            yield consumer.name, vector

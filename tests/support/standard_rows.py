"""What the oracle says that the standard predicates hold."""

from itertools import product
from math import inf

from support.oracle import is_number, token
from support.random_worlds import IDS


def tokens(rows):
    return {tuple(map(token, row)) for row in rows}


def relations(oracle):
    """The rows of each standard predicate."""
    folds = {key: oracle.state(*key) for key in oracle.keys}
    things, visible = {oracle.rep(entity) for entity in IDS}, oracle.visible
    ways = oracle.passages
    timeline = [
        r for r in oracle.standing if r.op in ("assert", "reject") and r.frame == oracle.frame
    ]
    changes = [
        (oracle.rep(r.entity), oracle.key(r.attribute), t)
        for r in timeline
        for t in (r.valid_from, oracle.end_of(r), r.sure_from, r.sure_until)
        if abs(t) < inf
    ]
    return {
        "fact": [(f"a:{r.seq}", r.entity, r.attribute, r.value) for r in visible],
        "status": [(f"a:{r.seq}", r.status) for r in visible],
        "valid_from": [(f"a:{r.seq}", r.valid_from) for r in visible if r.valid_from > -inf],
        "told_at": [(f"a:{r.seq}", r.told_at) for r in visible if r.told_at > -inf],
        "state": [(*key, value) for key, fold in folds.items() for value in fold.values],
        "conflicted": [key for key, fold in folds.items() if fold.status == "conflicted"],
        "unresolved": [
            key for key, fold in folds.items() if fold.status in ("unresolved", "unknowable")
        ],
        "inside": [(thing, outer) for thing in things for outer in oracle.around(thing)],
        "source": [(f"a:{r.seq}", oracle.rep(r.source)) for r in visible if r.source],
        "same": [
            (a, b)
            for a in [*IDS, *{r.entity for r in visible}]
            for b in oracle.identity(a)
            if oracle.mentioned(a)
        ],
        "passage": sorted(ways),
        "reachable": [
            (a, b)
            for a, b in product(things, things)
            if any(at == a and oracle.path(to, b) for at, to in ways)
        ],
        "changed": changes,
        "moment": [(t,) for _, _, t in changes],
    }


def literal(value):
    if is_number(value) or value in IDS:
        return str(value)
    return "true" if value is True else f'"{value}"'


def shifted(rows, caller, there):
    """A shifted goal reports each member of its classes by the caller's representative."""

    def names(value):
        return {caller.rep(m) for m in there.identity(value)} if value in IDS else [value]

    return [named for row in rows for named in product(*map(names, row))]

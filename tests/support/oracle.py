"""What a world means, in plain and slow Python, to check the standard rules against."""

import json
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import inf

LAST = 1e30  # after everything, yet before an open end
CONTAINMENT = {"in", "within", "held_by", "worn_by", "carried_by"}
LABELS = {"kind", "name", "alias", "same_as", "maybe_same_as", "distinct_from"}
SETS = LABELS - {"kind"} | {"aka", "agent", "patient", "caused_by", "leads_to"}
RANK = {"stated": 3, "observed": 3, "generated": 2, "inferred": 1, "assumed": 0}


@dataclass(eq=False)
class Row:
    seq: int
    op: str = "assert"
    entity: str = ""
    attribute: str = ""
    value: object = None
    value_type: str = ""
    frame: str = "canon"
    valid_from: float = -inf
    valid_to: float = inf
    told_at: float = -inf
    status: str = "stated"
    source: str = ""
    target: int = 0
    sure_from: float = -inf  # a claim may only know a range in which it starts or stops
    sure_until: float = inf


def is_number(value):
    return type(value) in (int, float)


def token(value):
    """Hashable, and equal just where values are: 1 and 1.0, but not 1 and True."""
    return value if is_number(value) or type(value) is str else (json.dumps(value, sort_keys=True),)


def meets(number, bound):
    tests = {
        "gt": lambda limit: number > limit,
        "gte": lambda limit: number >= limit,
        "lt": lambda limit: number < limit,
        "lte": lambda limit: number <= limit,
        "approx": lambda limit: abs(number - limit) * 10 <= abs(limit),
    }
    return all(tests[part](limit) for part, limit in bound.items())


def number_meets(number, bound):
    return is_number(number) and type(bound) is dict and meets(number, bound)


def compatible(a, b):
    if type(a) is dict and type(b) is dict:  # the generator's bounds all lie on this grid
        return any(meets(Fraction(n, 10), a) and meets(Fraction(n, 10), b) for n in range(-10, 50))
    return token(a) == token(b) or number_meets(a, b) or number_meets(b, a)


@dataclass
class Folded:
    status: str
    values: list
    row: Row | None = None
    conflicting: tuple = ()
    outranked: tuple = ()


@dataclass
class Oracle:
    log: list
    tracking: bool = False
    frame: str = "canon"
    as_of: float = LAST
    asserted_as_of: float = inf
    told_as_of: float = inf
    correlated: bool = False

    @cached_property
    def standing(self):
        known = [
            r for r in self.log if r.seq <= self.asserted_as_of and r.told_at <= self.told_as_of
        ]
        withdrawn = {r.target for r in known}
        return [r for r in known if r.seq not in withdrawn]

    def declared(self, attribute, what):
        rows = [r for r in self.standing if (r.entity, r.attribute) == (f"attr:{attribute}", what)]
        return rows[-1].value if rows else None

    def key(self, attribute):
        declared = self.declared(attribute, "relation_family") == "containment"
        return "in" if declared or attribute in CONTAINMENT else attribute

    def two_way(self, key):
        built_in = key in ("connects_to", "adjacent_to")
        return built_in or self.declared(key, "relation_family") == "lateral"

    def is_set(self, key):
        return key in SETS or self.two_way(key) or self.declared(key, "arity") == "set_valued"

    def closes(self, end, row):
        if end.frame != row.frame or self.key(end.attribute) != self.key(row.attribute):
            return False
        if (row.valid_from, row.seq) > (end.valid_from, end.seq) or end.valid_from >= row.valid_to:
            return False
        as_written = row.attribute in ("same_as", "aka")
        rep = (lambda v: v) if as_written else replace(self, as_of=end.valid_from).rep
        ways = [(row.entity, row.value), (row.value, row.entity)][: 1 + self.two_way(row.attribute)]
        return (not end.source or rep(end.source) == rep(row.source)) and any(
            rep(entity) == rep(end.entity)
            and (end.value is None or token(rep(value)) == token(rep(end.value)))
            for entity, value in ways
        )

    def end_of(self, row):
        ends = [r.valid_from for r in self.standing if r.op == "end" and self.closes(r, row)]
        return min([row.valid_to, *ends])

    def valid(self, row):
        return row.op == "assert" and row.valid_from <= self.as_of < self.end_of(row)

    def doubtful(self, row):
        return not row.sure_from <= self.as_of < row.sure_until

    def in_doubt(self, rows):
        """Whether a row is doubtful, and nothing sure among these says the same."""
        sure = {token(self.rep(r.value)) for r in rows if not self.doubtful(r)}
        return any(token(self.rep(r.value)) not in sure for r in rows)

    def opposing(self, entity, key, held, value):
        """The rejections of a held value, each with the row that holds it."""
        rows = self.keys[self.rep(entity), key]
        for no in self.standing:
            if no.op != "reject" or no.frame != self.frame or self.key(no.attribute) != key:
                continue
            if self.rep(no.entity) != self.rep(entity):
                continue
            named = self.rep(no.value)
            later = [r for r in rows if (r.valid_from, r.seq) > (no.valid_from, no.seq)]
            relented = any(
                token(self.rep(r.value)) == token(value)
                and self.rep(r.source) == self.rep(no.source)
                for r in later
            )
            moved = key == "in" and held.valid_from > no.valid_from
            if (
                no.valid_from <= self.as_of < self.end_of(no)
                and (token(named) == token(value) or number_meets(value, named))
                and not relented
                and not (moved and (self.tracking or not held.source))
            ):
                yield from (held, no)

    @cached_property
    def visible(self):
        return [r for r in self.standing if r.frame == self.frame and self.valid(r)]

    @cached_property
    def merges(self):
        def merging(row):
            if row.attribute == "aka":
                return self.correlated and row.frame == self.frame
            return row.attribute == "same_as" and row.frame in ("canon", self.frame)

        return [(r.entity, r.value) for r in self.standing if merging(r) and self.valid(r)]

    def identity(self, entity):
        members = {entity}
        for _ in self.merges:
            members |= {end for pair in self.merges if members & set(pair) for end in pair}
        first = min(members - {duplicate for duplicate, _ in self.merges} or members)
        return [first, *sorted(members - {first})]

    def rep(self, value):
        return self.identity(value)[0] if type(value) is str else value

    @cached_property
    def keys(self):
        found = {}
        for row in self.visible:
            found.setdefault((self.rep(row.entity), self.key(row.attribute)), []).append(row)
        return found

    def state(self, entity, attribute):
        key = self.key(attribute)
        rows = self.keys.get((self.rep(entity), key))
        if not rows:
            return Folded("unknown", [])
        if not self.is_set(key):
            rows = [r for r in rows if r.status != "assumed"] or rows
        rows = sorted(rows, key=lambda r: (r.valid_from, r.seq))
        if thunks := [r for r in rows if r.value_type == "unresolved"]:
            last, deny = thunks[-1], thunks[-1].value.get("policy") == "deny"
            rows = [
                r
                for r in rows
                if r not in thunks
                and not (r.valid_from < last.valid_from and r.seq < last.seq)
                and not (deny and RANK[r.status] < 3)
            ]
            if not rows:
                return Folded("unknowable" if deny else "unresolved", [])
        if self.is_set(key):
            sure = sorted((r for r in rows if not self.doubtful(r)), key=lambda r: -r.seq)
            values = [(r.value if key == "same_as" else self.rep(r.value), r) for r in sure]
            held = list({token(value): (value, r) for value, r in values}.values())
            fold = Folded("uncertain" if self.in_doubt(rows) else "known", [v for v, _ in held])
        elif self.declared(key, "fold_policy") == "accrue":
            total, counted = 0, []
            for row in rows:
                total = Fraction(str(row.value)) + total * (row.value_type == "delta")
                counted = [*counted, row] if row.value_type == "delta" else [row]
            if any(map(self.doubtful, counted)):
                return Folded("uncertain", [])
            held, fold = [(float(total), rows[-1])], Folded("known", [float(total)])
        else:
            fold = self.contest(key, rows)
            held = [(value, fold.row) for value in fold.values]
        if opposed := [r for value, row in held for r in self.opposing(entity, key, row, value)]:
            fold.status, fold.conflicting = "conflicted", list({*fold.conflicting, *opposed})
        return fold

    def contest(self, key, rows):
        fixed = key == "kind" or self.declared(key, "durability") == "fixed"
        best = max(RANK[r.status] for r in rows)
        strongest = [r for r in rows if RANK[r.status] == best]

        def supersedes(new, old):
            moved = key == "in" and (self.tracking or not new.source)
            speaks = moved or self.rep(new.source) == self.rep(old.source)
            return not fixed and new.valid_from > old.valid_from and speaks

        def clash(a, b):
            return not compatible(self.rep(a.value), self.rep(b.value))

        leaders = [r for r in strongest if not any(supersedes(new, r) for new in strongest)]
        if self.in_doubt(leaders):
            return Folded("uncertain", [])
        row = min(
            (r for r in leaders if not any(number_meets(n.value, r.value) for n in leaders)),
            key=lambda r: (bool(r.source), 0 if fixed else -r.valid_from, r.seq),
        )
        disputed = [r for r in leaders if any(clash(r, other) for other in leaders)]
        weaker = [r for r in rows if r not in strongest and r.valid_from > row.valid_from]
        outranked = [r for r in weaker if clash(r, row)]
        status = "conflicted" if disputed else "known"
        return Folded(status, [self.rep(row.value)], row, disputed, outranked)

    def locate(self, entity):
        chain = [self.rep(entity)]
        while (values := self.state(chain[-1], "in").values) and values[0] not in chain:
            chain.append(values[0])
        return chain[1:]

    def around(self, entity):
        """Every container above a thing; in a cycle, itself too."""
        return {v for e in [entity, *self.locate(entity)] for v in self.state(e, "in").values}

    def contents(self, container, recursive=False):
        depth = None if recursive else 1
        things = {entity for entity, _ in self.keys}
        return sorted(e for e in things if self.rep(container) in self.locate(e)[:depth])

    @cached_property
    def passages(self):
        found = set()
        for row in self.visible:
            pair = self.rep(row.entity), self.rep(row.value)
            if row.value_type != "unresolved" and self.two_way(row.attribute):
                found |= {pair, pair[::-1]}
            elif row.value_type != "unresolved" and row.attribute == "leads_to":
                found.add(pair)
        return {(a, b) for a, b in found if a != b}

    def mentioned(self, entity):
        return any(
            self.rep(entity) in (self.rep(r.entity), self.rep(r.value)) for r in self.visible
        )

    def path(self, a, b):
        routes = [[self.rep(a)]] if self.mentioned(a) else []
        while routes:
            if arrived := [route for route in routes if route[-1] == self.rep(b)]:
                return min(arrived)
            steps = product(routes, self.passages)
            routes = [[*r, to] for r, (at, to) in steps if at == r[-1] and to not in r]
        return None

    def frame_diff(self, frames, scope=None, labels=False):
        others, gaps = [replace(self, frame=frame) for frame in frames], []
        within = {e for s in scope or () for e in (self.rep(s), *self.contents(s, recursive=True))}
        for entity, key in self.keys:
            if entity.startswith("attr:") or (key in LABELS and not labels):
                continue
            for value in self.state(entity, key).values if not scope or entity in within else ():
                ways = [(entity, value), (value, entity)][: 1 + self.two_way(key)]
                if any(self.shares(b, e, key, v) for b in others for e, v in ways):
                    continue
                rivals = [
                    min(found, key=lambda fold: fold.row.seq if fold.row else 0).values[0]
                    for b in others
                    if not self.is_set(key) and (found := self.dissent(b, entity, key, value))
                ]
                gap = ("divergent", rivals[0]) if rivals else ("absent", None)
                gaps.append((entity, key, value, *gap))
        return gaps

    def shares(self, other, entity, key, value):
        """The other frame holds the value, by any id that this frame has for it or the thing."""
        names = self.identity(value) if type(value) is str else [value]
        held = [v for member in self.identity(entity) for v in other.state(member, key).values]
        return any(token(other.rep(a)) == token(other.rep(b)) for a, b in product(names, held))

    def dissent(self, other, entity, key, value):
        folds = [other.state(member, key) for member in self.identity(entity)]
        return [fold for fold in folds if fold.values and not compatible(value, fold.values[0])]

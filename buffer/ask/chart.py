"""Finds the cheapest few parses by a lark grammar whose words may be of several classes.

Lark's own Earley parser builds every parse, and a long question has thousands. This keeps only the
best for each rule and run of words, and lets the functions that build the tree refuse a part.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from ..common.diskcache import bundled, cached

_LONG = 14  # words
_KEPT, _KEPT_IF_LONG = 6, 3  # parses of one run of words
_MOST_STEPS = 60_000  # a question of 30 words takes about a fifth of that
_MARGIN = 4.0  # of cost, above the best of them

Parses: TypeAlias = dict[int, list[tuple[float, tuple[Any, ...]]]]  # by where they end
Functions: TypeAlias = Mapping[str, Callable[..., Any]]  # by the name of a rule
Edges: TypeAlias = list[dict[str, Parses]]  # by where they start, and their terminal


class Choices(list[tuple[float, Any]]):
    """What a builder gives if it has costs to add, or several results, or none."""


class Tangled(Exception):
    """The words can be read in too many ways."""


class Grammar(NamedTuple):
    rules: dict[str, list[tuple[tuple[str, ...], str, float]]]  # symbols, builder, cost
    classes: dict[str, str]  # the pattern of each named terminal; a keyword is `"word`


@cache
def grammar() -> Grammar:
    text = bundled("grammar", "question.lark")

    def build() -> bytes:
        from lark.load_grammar import load_grammar

        loaded = load_grammar(text, "question.lark", [], False)[0]  # type: ignore[no-untyped-call]
        terminals, compiled, _ = loaded.compile(["start", "goal_endings"], set())
        patterns = {each.name: each.pattern for each in terminals}
        rules: dict[str, list[Any]] = {}
        for rule in compiled:
            symbols = [
                f'"{patterns[s.name].value}' if getattr(s, "filter_out", False) else s.name
                for s in rule.expansion
            ]
            row = symbols, rule.alias or rule.origin.name, rule.options.priority or 0
            rules.setdefault(rule.origin.name, []).append(row)
        named = {name for name, (pattern, _) in loaded.term_defs if pattern}
        classes = {name: p.to_regexp() for name, p in patterns.items() if name in named}
        return json.dumps([rules, classes]).encode()

    rules, classes = json.loads(cached("question", text, build))
    for rows in rules.values():
        rows[:] = [(tuple(symbols), name, cost) for symbols, name, cost in rows]
    return Grammar(rules, classes)


def _best(found: Parses, kept: int) -> Parses:
    for parses in found.values():
        if len(parses) > 1:
            parses.sort(key=itemgetter(0))
            most = parses[0][0] + _MARGIN
            parses[:] = [parse for parse in parses[:kept] if parse[0] <= most]
    return found


class Chart:
    """`builders` make a rule's value of its parts. `placers` are then told its start and end."""

    def __init__(self, edges: Edges, builders: Functions, placers: Functions) -> None:
        self.edges, self.builders, self.placers = edges, builders, placers
        self.rules = grammar().rules
        self.kept = _KEPT if len(edges) <= _LONG else _KEPT_IF_LONG
        self.reached = 0  # the furthest word that any rule got to
        self.steps = 0
        self._known: dict[tuple[object, int], Parses] = {}

    def parses(self, symbol: str, start: int) -> Parses:
        if symbol not in self.rules:
            if start > self.reached:
                self.reached = start
            return self.edges[start].get(symbol, {})
        if (found := self._known.get((symbol, start))) is None:
            found = {}
            for symbols, name, own in self.rules[symbol]:
                build = self.builders.get(name)
                for end, parses in self._sequence(symbols, start).items():
                    self._count(sum(len(parts) for _, parts in parses))
                    for cost, parts in parses:
                        made = build(*parts) if build else parts
                        for more, each in made if isinstance(made, Choices) else [(0, made)]:
                            parse = cost + own + more, each if type(each) is tuple else (each,)
                            found.setdefault(end, []).append(parse)
            self._known[symbol, start] = _best(found, self.kept)
            if place := self.placers.get(symbol):
                for end, parses in found.items():
                    parses[:] = [(cost, (place(*parts, start, end),)) for cost, parts in parses]
        return found

    def _count(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MOST_STEPS:
            raise Tangled

    def _sequence(self, symbols: tuple[str, ...], start: int) -> Parses:
        if not symbols:
            return {start: [(0, ())]}
        firsts = self.parses(symbols[0], start)
        if len(symbols) == 1 or not firsts:
            return firsts
        if (found := self._known.get((symbols, start))) is None:
            found = {}
            for middle, heads in firsts.items():
                for end, tails in self._sequence(symbols[1:], middle).items():
                    self._count(len(heads) * len(tails))
                    found.setdefault(end, []).extend(
                        (cost + more, head + tail) for cost, head in heads for more, tail in tails
                    )
            self._known[symbols, start] = _best(found, self.kept)
        return found

"""Random programs that also have alternatives, lists, texts, helpers and sorting aggregates."""

from support.naive import Aggregate, Atom, Call, Compare, Either, Grouped, Helper, List, Sorted
from support.random_programs import COMPARATORS, Generator

WORDS = [0, 1, 2, 3, "1", "a", "ab", "b-2"]


def rich_case(seed, values):
    return _Rich(seed, values).case()


class _Rich(Generator):
    def rule(self, name, callable_, lower):
        self.callable = callable_
        return super().rule(name, callable_, lower)

    def extras(self):
        own = [self.either, self.pattern, self.ranged, self.text, self.helper, self.grouped]
        return [self.pick(super().extras()), self.either, self.sorting, self.sorting, *own]

    def either(self, bound, lower, names=None):
        shared, branches = self.fresh(), []
        for _ in range(self.pick([2, 2, 3])):
            inner = list(bound)
            goals = (
                [self.atom(self.pick(names or self.callable), inner)] if self.chance(0.7) else []
            )
            if self.chance(0.4):
                nested = [self.tests, self.helper] + [self.either, self.grouped] * (not names)
                goals += self.pick(nested)(inner, lower)
            branches.append([*goals, Compare("=", shared, self.known(inner))])
        bound.append(shared)
        return [Either(branches)]

    def aggregate(self, bound, lower, depth=0):
        if self.chance(0.4):
            return super().aggregate(bound, lower, depth)
        inner, result = list(bound), self.fresh()
        body = self.either(inner, lower, lower)
        bound.append(result)
        return [Aggregate(result, "count", inner[-1], body)]

    def pattern(self, bound, _lower):
        whole, first, rest, item = (self.fresh() for _ in range(4))
        parts = [self.known(bound) for _ in range(self.pick([0, 1, 2, 3]))]
        goals = [Compare("=", whole, List(parts, None))]
        if self.chance(0.5):
            goals.append(Compare("=", List([first], rest), whole))
            goals.append(Compare("=", item, Call("each", [List([self.known(bound)], rest)])))
        else:
            goals.append(Compare("=", List([first, item, *parts[2:]], None), whole))
        bound += [first, item]
        return goals

    def ranged(self, bound, _lower):
        start, number = self.known(bound), self.fresh()
        bound.append(number)
        return [Compare("=", number, Call("range", [start, self.pick([2, 4])]))]

    def text(self, bound, _lower):
        text = Call("concat", [self.known(bound), self.pick(["", "-1", "b"])])
        if self.chance(0.25):
            return [Compare("=", True, Call("matches", [text, self.pick(["^a", "\\d$", "b|2"])]))]
        call = self.pick(
            [
                Call("substring", [text, self.pick([0, 1]), self.pick([1, 2])]),
                Call("substring", [Call("replace", [text, "b", "12"]), 0, 2]),
                Call("substring", [Call("each", [Call("split", [text, "-"])]), 0, 2]),
                Call("number", [Call("substring", [text, 0, 1])]),
            ]
        )
        goals, (inner, *more) = [], call.args
        if inner.name == "each":
            goals, call = (
                [Compare("=", part := self.fresh(), inner)],
                Call(call.name, [part, *more]),
            )
        bound.append(self.fresh())
        return [*goals, Compare("=", bound[-1], call)]

    def helper(self, bound, _lower):
        return [Helper(Compare(self.pick(COMPARATORS), self.known(bound), self.known(bound)))]

    def grouped(self, bound, _lower):
        key, item, result, seen = (self.fresh() for _ in range(4))
        body = [Atom("t", (key, item, self.pick([self.fresh("_"), self.known(bound)])))]
        aggregate = Aggregate(result, self.pick(["count", "min", "max"]), item, body)
        # Only copies go on, since a goal that listed the key would give it its values instead.
        bound += [seen, counted := self.fresh()]
        return [
            Grouped(key, aggregate),
            Compare("=", List([seen, counted], None), List([key, result], None)),
        ]

    def sorting(self, bound, _lower):
        item, key, result = (self.fresh() for _ in range(3))
        body = [Atom("t", (item, key, self.pick([self.fresh("_"), self.known(bound)])))]
        name = self.pick(["list", "top", "rank", "running_sum"])
        goals = [Sorted(result, name, item, key, self.chance(0.5), body)]
        if name == "list":
            second = self.fresh()
            goals.append(Compare("=", List([self.fresh("_"), second], self.fresh("_")), result))
            bound.append(second)
        else:
            bound += [result] if name == "top" else [result, item, key]
        return goals

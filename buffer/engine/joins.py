"""Writes a planned body as nested Python loops."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Protocol

from ..common.values import TRUE
from . import clock, core
from .folds import Folds
from .functions import BUILT_IN, Function
from .keeping import FLEETING
from .session import CHARACTERS_PER_ROW, STEPS_BETWEEN_CHECKS, rows_in
from .writer import Writer, pack

Scope = dict[str, str]  # a rule's variable -> the Python name that holds its value

# Python allows 20 nested loops and 100 indents. Past these, rows are collected and looped anew.
_MAX_LOOPS = 9
_MAX_INDENT = 50


class Linker(Protocol):
    clock: str

    @property
    def predicates(self) -> core.Predicates: ...

    @property
    def functions(self) -> Mapping[str, Function]: ...

    def plans(self, node: core.Node) -> list[core.Clause]: ...

    def link(self, writer: Writer, node: core.Node) -> str:
        """The name by which generated code can call a predicate."""
        ...


class Joins:
    def __init__(self, writer: Writer, linker: Linker, owner: core.Predicate) -> None:
        self.out = writer
        self.linker = linker
        self.folds = Folds(self, remember=not owner.trusted)
        self.memo = _memo_of(owner)
        self.clock = linker.clock
        self.fixed: set[str] = set()  # Python names that keep one value for the whole call

    def value(self, arg: core.Arg, scope: Scope) -> str:
        if isinstance(arg, str):
            return scope[arg]
        name = self.out.constant(arg.value)
        self.fixed.add(name)
        return name

    def values(self, args: Iterable[core.Arg], scope: Scope) -> list[str]:
        return [self.value(arg, scope) for arg in args]

    def match(self, args: Iterable[core.Arg], names: Iterable[str], scope: Scope) -> None:
        """Give new variables these values, and go on only if the other arguments equal them."""
        checks = []
        for arg, name in zip(args, names, strict=True):
            if isinstance(arg, str) and arg not in scope:
                scope[arg] = name
            else:
                checks.append(f"{name} == {self.value(arg, scope)}")
        if checks:
            self.out.open_if(" and ".join(checks))

    def rule(
        self,
        plan: core.Clause,
        inputs: core.Positions,
        given: Sequence[str],
        answer: Callable[[str], None],
        stop: str = "",
    ) -> None:
        """Write code that runs `answer` with each row that a rule gives for these inputs."""
        answered = core.split_head(plan, inputs)[1]

        def solved(inner: Scope) -> None:
            self.out.mark("found", plan)
            answer(pack(self.values(answered, inner)))

        with self.out.block():
            scope: Scope = {}
            self.enter(plan, inputs, given, scope)
            self.body(plan.body, scope, core.names(answered), solved, stop)

    def enter(
        self, plan: core.Clause, inputs: core.Positions, given: Sequence[str], scope: Scope
    ) -> None:
        now = f"@{self.clock}"
        if plan.head.count(now) > 1:
            self._ties_to_clock(given[inputs.index(plan.head.index(now))])
        self.match(core.split_head(plan, inputs)[0], given, scope)

    def recall(self, name: str, key: str) -> None:
        """Look for a part of the work in the memo, or among what kept answers have lent."""
        self.out.line(f"{name} = {self.memo}.get({key})")
        if self.clock:
            self.out.line(f"if {name} is None and s.tracing: {name} = s.tracing.borrowed({key})")
            self.out.lends = True

    def watch_clock(self, goal: core.Goal, scope: Scope) -> None:
        for arg in clock.times_read(goal, self.clock, self.linker.predicates) if self.clock else ():
            self._ties_to_clock(self.value(arg, scope))

    def _ties_to_clock(self, time: str) -> None:
        self.out.line(f"if {time} == s.now: s.tracing.needs |= {FLEETING}")

    def body(
        self,
        goals: Sequence[core.Goal],
        scope: Scope,
        wanted: set[str],
        solved: Callable[[Scope], None],
        stop: str = "",
    ) -> None:
        """Write code that runs `solved` for each solution, with the `wanted` variables bound."""
        out, outer, scope = self.out, scope, dict(scope)
        indent, loops, start = out.indent, len(out.loops), len(out.lines)
        uses = [core.variables([goal]) for goal in goals]
        needs = list(accumulate(reversed(uses), set.union, initial=wanted))[::-1]
        place = 0
        while place < len(goals):
            too_many_loops = len(out.loops) >= max(_MAX_LOOPS, loops + 2)
            if too_many_loops or out.indent >= max(_MAX_INDENT, indent + 6):
                kept = [name for name in scope if name in needs[place] and name not in outer]
                rows, names = out.fresh("rows"), [out.fresh("v") for _ in kept]
                out.lines.insert(start, f"{'    ' * indent}{rows} = set()")
                out.line(f"{rows}.add({pack(self.values(kept, scope))})")
                out.close(indent)
                start, scope = len(out.lines), outer | dict(zip(kept, names, strict=True))
                out.open_for(pack(names), rows)
            place += self.step(goals[place:], scope, uses[place:], needs[place + 1 :])
        solved(scope)
        out.close(indent, stop)

    def step(
        self, goals: Sequence[core.Goal], scope: Scope, uses: list[set[str]], needs: list[set[str]]
    ) -> int:
        """Write the first of the goals, or a few that go together; returns how many.

        For each goal, `uses` has its variables, and `needs` those that are needed after it.
        """
        goal = goals[0]
        if len(goals) > 1 and isinstance(goal, core.Lookup) and not _is_field(goal, self.linker):
            if self.detour(goals[:2], scope, needs[1]):
                return 2
            # If nothing after them is wanted, the caller stops at the first solution anyway.
            length = _only_tested(uses, needs, scope)
            if length > 1 and (needs[-1] or length < len(goals)) and self.has_room():
                self.out.open_if(self.exists(goals[:length], scope))
                return length
        self.out.mark("given", goal)
        self.goal(goal, scope, needs[0])
        self.out.mark("found", goal)
        return 1

    def has_room(self) -> bool:
        return len(self.out.loops) < _MAX_LOOPS - 2 and self.out.indent < _MAX_INDENT - 20

    def detour(self, pair: Sequence[core.Goal], scope: Scope, needed: set[str]) -> bool:
        """Write two implied goals that reach a value by way of another, each value only once.

        An id is carried into another perspective by each of its members, which mostly agree.
        """
        if not all(isinstance(goal, core.Lookup) and goal.implicit for goal in pair):
            return False
        first, second = (core.variables([goal]) - scope.keys() for goal in pair)
        if len(first) != 1 or first & needed or not first < second or len(second) != 2:
            return False
        out, inner, (reached,) = self.out, dict(scope), second - first
        if reached not in needed:
            return False
        indent, rows = out.indent, out.assign("rows", "set()")
        for goal in pair:
            self.goal(goal, inner, second)
        out.line(f"{rows}.add({inner[reached]})")
        out.close(indent)
        self.each([reached], rows, scope, needed)
        return True

    def goal(self, goal: core.Goal, scope: Scope, needed: set[str]) -> None:
        self.watch_clock(goal, scope)
        if isinstance(goal, core.Lookup):
            self.lookup(goal, scope, needed)
        elif isinstance(goal, core.Test):
            self.test(goal, scope)
        elif isinstance(goal, core.Apply):
            self.apply(goal, scope, needed)
        elif isinstance(goal, core.Absent):
            self.absent(goal, scope)
        else:
            self.each([goal.result], self.folds.aggregate(goal, scope), scope, needed)

    def each(self, args: Sequence[core.Arg], rows: str, scope: Scope, needed: set[str]) -> None:
        """Go on with each of the rows that matches `args`, without a loop if a test will do."""
        if condition := self.condition(args, rows, scope, needed):
            self.out.open_if(condition)
        else:
            names = [self.out.fresh("v") for _ in args]
            self.out.open_for(pack(names), rows)
            self.match(args, names, scope)

    def condition(self, args: Sequence[core.Arg], rows: str, scope: Scope, needed: set[str]) -> str:
        new = core.names(args) - scope.keys()
        if len(new) == len(args) and not new & needed:
            return rows
        return "" if new else f"{pack(self.values(args, scope))} in {rows}"

    def lookup(self, call: core.Lookup, scope: Scope, needed: set[str]) -> None:
        external = self.linker.predicates[call.name].external
        if isinstance(external, core.Stored):  # a table is indexed by any column, even a `-`
            bound = (i for i, arg in enumerate(call.args) if core.names([arg]) <= scope.keys())
            call = call._replace(inputs=tuple(bound))
        if isinstance(external, core.Field):
            self.field(call, external, scope)
            return
        args = _results(call)
        known = tuple(i for i, arg in enumerate(args) if not isinstance(arg, str) or arg in scope)
        if external is not None or len(known) in (0, len(args)):
            self.each(args, self.rows(call, scope), scope, needed)
            return
        # Some of what is bound could not be passed in, so a large answer is indexed by it.
        out, key = self.out, pack(self.values((args[i] for i in known), scope))
        if call.inputs:
            rows = out.assign("rows", self.rows(call, scope))
            rows = f"({rows} if len({rows}) < 16 else s.matching({rows}, {known}, {key}))"
        else:
            function = self.linker.link(out, (call.name, ()))
            name, memo = repr(f"{function}{known}"), _memo_of(self.linker.predicates[call.name])
            index = "s.indexed(" if self.clock else f"indexed({memo}, "
            made = f"{index}{name}, {function}(s), {len(args)}, {known})"
            rows = f"{out.shared(f'{memo}.get({name}) or {made}')}.get({key}, ())"
            args = [arg for i, arg in enumerate(args) if i not in known]
        self.each(args, rows, scope, needed)

    def field(self, call: core.Lookup, field: core.Field, scope: Scope) -> None:
        out, (key, arg) = self.out, call.args
        record = out.held("r", f"{out.once('s.source.records')}[{self.value(key, scope)}]")
        value = f"{record}[{field.position}]"
        if field.notice and self.clock:
            seq = self.value(key, scope)
            out.line(f"if s.tracing and {seq} < 0: s.source.{field.notice}({seq})")
            value = f"{out.once('s.source.records')}[{seq}][{field.position}]"
        is_new = isinstance(arg, str) and arg not in scope
        self.match([arg], [out.held("v", value) if is_new else value], scope)

    def rows(self, call: core.Lookup, scope: Scope) -> str:
        """An expression for the rest of each row that has the call's inputs."""
        out, callee = self.out, self.linker.predicates[call.name]
        external = callee.external
        given = self.values((call.args[position] for position in call.inputs), scope)
        if isinstance(external, core.Stored):
            if external.table is None:
                table = f"s.tables[{out.constant(call.name.partition('$')[0])}]"
                index = out.once(f"{table}.index({call.inputs})")
            else:
                index = out.constant(external.table.index(call.inputs))
            return f"{index}.get({pack(given)}, ())"
        if out.metered and call.shift and not call.implicit:
            # In a new perspective nothing is remembered, so one call can be a great deal of work.
            out.line(f"n += {STEPS_BETWEEN_CHECKS // 16}")
        if self.has_room() and (callee.unfolded or is_brief((call.name, call.inputs), self.linker)):
            return self.unfold(call, given)
        if isinstance(external, core.Provided):
            expression = f"s.source.{external.methods[call.inputs]}({', '.join(given)})"
        else:
            function = self.linker.link(out, (call.name, call.inputs))
            expression = f"{function}({', '.join(['s', *given])})"
        return out.shared(expression) if self.fixed.issuperset(given) else expression

    def unfold(self, call: core.Lookup, given: Sequence[str]) -> str:
        """Write a small predicate's rules in place of a call; returns the name of their rows."""
        out, plans = self.out, self.linker.plans((call.name, call.inputs))
        if _results(call):
            may_repeat = self.linker.predicates[call.name].unfolded
            rows = out.assign("rows", "[]" if may_repeat else "set()")
            add = f"{rows}.append" if may_repeat else f"{rows}.add"
            for plan in plans:
                self.rule(plan, call.inputs, given, lambda row: out.line(f"{add}({row})"))
            return rows
        rows = out.assign("rows", "NOTHING")
        for plan in plans:
            with out.block():
                if plan is not plans[0]:
                    out.if_thorough("if True:", f"if not {rows}:")
                    out.indent += 1
                self.rule(plan, call.inputs, given, lambda _: out.line(f"{rows} = HOLDS"), rows)
        return rows

    def test(self, goal: core.Test, scope: Scope) -> None:
        left, right = goal.args
        if goal.op == "=":
            if isinstance(right, str) and right not in scope:
                left, right = right, left
            self.match([left], [self.value(right, scope)], scope)
            return
        assert goal.op in ("!=", "<", "<=", ">", ">=")
        comparison = f"{self.value(left, scope)} {goal.op} {self.value(right, scope)}"
        if goal.op != "!=":
            self.out.line(f"try: ok = {comparison}", "except TypeError: ok = False")
            comparison = "ok"
        if self.clock and (deadline := clock.deadline(goal, self.clock)):
            now, time = scope[f"@{self.clock}"], self.value(deadline[0], scope)
            may_turn = "ok" if deadline[1] else "not ok"
            self.out.line(f"if {may_turn} and {now} == s.now: s.tracing.holds_until({time})")
        self.out.open_if(comparison)

    def apply(self, goal: core.Apply, scope: Scope, needed: set[str]) -> None:
        function, args = self.linker.functions[goal.name], self.values(goal.args, scope)
        call = f"{self.out.constant(function.call)}({', '.join(args)})"
        if self.clock and function is not BUILT_IN.get(goal.name):  # it may read anything at all
            self.out.line(f"if s.tracing: s.tracing.needs |= {FLEETING}")
        if function.test and goal.result == core.Constant(TRUE):
            self.out.open_if(function.test.format(*args))
            return
        if function.quick and len(args) == function.most:
            name = self.out.held("v", function.quick(goal.args, args, call))
        else:
            if function.many:
                self.each([goal.result], call, scope, needed)
                return
            name = self.out.assign("v", call)
        if function.grows:
            self.out.line(
                f"if type({name}) is str and len({name}) >= {CHARACTERS_PER_ROW} "
                f"or type({name}) is Compound:",
                f"    s.charge(0, {self.out.constant(rows_in)}({name}))",
            )
        if isinstance(goal.result, str) and goal.result not in scope:
            self.out.open_if(f"{name} is not None")
        self.match([goal.result], [name], scope)

    def absent(self, goal: core.Absent, scope: Scope) -> None:
        out, first = self.out, goal.body[0]
        if len(goal.body) == 1 and isinstance(first, core.Lookup):
            is_field = _is_field(first, self.linker)
            if not is_field and self.condition(_results(first), "rows", scope, set()):
                self.watch_clock(first, scope)
                rows = self.rows(first, scope)
                out.open_if(f"not ({self.condition(_results(first), rows, scope, set())})")
                return
        out.open_if(f"not {self.exists(goal.body, scope)}")

    def exists(self, goals: Sequence[core.Goal], scope: Scope) -> str:
        """Write a search that ends at its first solution; returns the name of its outcome."""
        found = self.out.assign("found", "False")
        self.body(goals, scope, set(), lambda _: self.out.line(f"{found} = True"), stop=found)
        return found


def _only_tested(uses: list[set[str]], needs: list[set[str]], scope: Scope) -> int:
    """How many goals pass before all that they bind is done with; 0 if some of it is wanted."""
    new: set[str] = set()
    for length, (used, needed) in enumerate(zip(uses, needs, strict=True), 1):
        new = (new | used.difference(scope)) & needed
        if not new:
            return length
        if new & needs[-1]:
            break
    return 0


def is_brief(node: core.Node, linker: Linker) -> bool:
    """Whether these are alternatives with no loop, which cost less than a call would."""
    callee = linker.predicates[node[0]]
    if not callee.alternatives or callee.cycle or not node[1]:
        return False
    for plan in linker.plans(node):
        bound = core.names(core.split_head(plan, node[1])[0])
        for place, goal in enumerate(plan.body):
            new = core.variables([goal]) - bound
            bound |= new
            if isinstance(goal, core.Lookup):
                later = core.variables(plan.body[place + 1 :]) | core.names(plan.head)
                is_cheap = _is_field(goal, linker) or not new & later
            elif isinstance(goal, core.Apply):
                is_cheap = bool(
                    linker.functions[goal.name].quick or linker.functions[goal.name].test
                )
            else:
                is_cheap = not isinstance(goal, core.Aggregate) and (
                    isinstance(goal, core.Test) or len(goal.body) == 1
                )
            if not is_cheap:
                return False
    return True


def _memo_of(predicate: core.Predicate) -> str:
    return "s.lasting" if predicate.lasting else "s.memo"


def _is_field(call: core.Lookup, linker: Linker) -> bool:
    return isinstance(linker.predicates[call.name].external, core.Field)


def _results(call: core.Lookup) -> list[core.Arg]:
    return [arg for position, arg in enumerate(call.args) if position not in call.inputs]

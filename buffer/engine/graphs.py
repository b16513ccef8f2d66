"""Graph searches that use no Python recursion."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def components(roots: Iterable[N], successors: Callable[[N], Iterable[N]]) -> Iterator[list[N]]:
    """Tarjan's strongly connected components, each after all that it leads to."""
    order: dict[N, int] = {}
    low: dict[N, int] = {}
    stack: list[N] = []
    for root in roots:
        if root in order:
            continue
        order[root] = low[root] = len(order)
        stack.append(root)
        trail = [(root, iter(successors(root)))]
        while trail:
            node, pending = trail[-1]
            for after in pending:
                if after not in order:
                    order[after] = low[after] = len(order)
                    stack.append(after)
                    trail.append((after, iter(successors(after))))
                    break
                if after in low:
                    low[node] = min(low[node], order[after])
            else:
                trail.pop()
                if low[node] < order[node]:
                    parent = trail[-1][0]
                    low[parent] = min(low[parent], low[node])
                    continue
                members: list[N] = []
                while not members or members[-1] != node:
                    members.append(stack.pop())
                    del low[members[-1]]
                yield members[::-1]


def route(start: N, goal: N, successors: Callable[[N], Iterable[N]]) -> list[N]:
    """A shortest route with both its ends, or nothing."""
    routes = {start: [start]}
    queue = [start]
    for node in queue:
        if node == goal:
            return routes[node]
        for after in successors(node):
            if after not in routes:
                routes[after] = [*routes[node], after]
                queue.append(after)
    return []

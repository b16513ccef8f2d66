"""A query's `params`. Each is passed in like a part of the perspective, so one compiled goal
serves every value, and no value is ever parsed.

    inside(X, Who), with Who given      becomes      inside(X, @Who)
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ..common.values import Value, to_engine
from ..errors import BadArgument, did_you_mean
from ..syntax import tree
from ..text import brief

Params = Mapping[str, Any]


def read_params(params: object, variables: Collection[str]) -> dict[str, Value]:
    if not isinstance(params, Mapping):
        raise BadArgument(f'params is a mapping, as {{"Who": "person:ada"}}; got {brief(params)}.')
    values = {}
    for name, value in params.items():
        if name not in variables:
            hint = did_you_mean(name, variables) if isinstance(name, str) else ""
            hint = hint or f"It has: {', '.join(sorted(variables)) or 'none'}."
            raise BadArgument(f"params: the query has no variable {brief(name)}. {hint}")
        try:
            values[name] = to_engine(value)
        except BadArgument as error:
            raise BadArgument(f"params: `{name}`: {error}.") from None
    return values


def is_parameter(term: tree.Term) -> bool:
    """Parts of the perspective are in lower case; a parameter keeps its variable's name."""
    return isinstance(term, tree.Axis) and not term.name[0].islower()


def bind(node: Any, passed: Collection[str], written: Mapping[str, Value]) -> Any:
    """Goals, or a part of one, with some variables passed in and others written out."""
    if isinstance(node, tree.Var):
        if node.name in written:
            return tree.Const(written[node.name], node.span, quoted=True)
        return tree.Axis(node.name, node.span) if node.name in passed else node
    if type(node) is tuple:
        return tuple(bind(part, passed, written) for part in node)
    if isinstance(node, tree.Goal | tree.Call | tree.Aggregate | tree.Setting):
        return type(node)(*(bind(part, passed, written) for part in node))
    return node

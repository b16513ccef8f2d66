"""Names for the ids in a proof, for those who asked in words."""

from __future__ import annotations

from collections import Counter

from ...common.values import to_json
from ...engine.proofs.trees import Tree
from ...world.reasoner import View
from .wording import Wording


def show_names(tree: Tree, view: View) -> None:
    """A name that two things of the proof share, or that another thing bears, keeps its id."""
    wording, ids = Wording(view), tree._ids()
    names = {id: " ".join(wording.name(id).split()) for id in ids if view.one("spoken", id)}
    bearers = Counter(name.casefold() for name in names.values())
    for id, name in names.items():
        is_shared = bearers[name.casefold()] > 1 or view.call("has_namesake", id)
        plain = to_json(name) if set(name) & set(',()"') else name
        names[id] = f"{plain} ({id})" if is_shared else plain
    tree._print_with(names)

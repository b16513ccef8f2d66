"""The REPL's `:` commands."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ...authoring import plans, reference
from ...authoring.words import read_item, read_words
from ...common.ids import CANON
from ...common.rows import Rows
from ...common.times import typed
from ...common.values import from_json
from ...engine import core
from ...errors import BadArgument, BudgetExceeded, choose, did_you_mean
from ...syntax import tree
from ...syntax.loading import parse_source
from ...text import Source
from ...verbs.frames import missing_frame
from ...verbs.profiles import profiling
from ...verbs.rules import prepared, run_query
from ...world import standard
from ...world.access import reading
from ...world.models import Receipt
from ...world.perspective import AXES
from .state import Reply, Rules, State
from .tables import TableState

_TYPE = """\
where is the gem at 4             a question
inside(X, place:hall)             a goal; `?-` in front is optional
moment(T) order by T desc limit 3 a goal's rows in order, and only the first
has(P, X) :- inside(X, P).        a rule, kept until you leave; it ends with a full stop
why has(person:ada, obj:gem)      a proof; `why not …` shows what is missing
ASSERT (…) {by: …, mode: …}       a claim; MUTATE { … } makes several
"""


class Command(NamedTuple):
    takes: str
    does: str
    run: Callable[[State, str], Reply] | None  # None for :time, which the conversation runs


def _help(_: State, __: str) -> Reply:
    lines = [f"{f':{name} {each.takes}':34}{each.does}" for name, each in COMMANDS.items()]
    return Reply(message="\n".join([_TYPE, *lines]))


def _set(state: State, text: str) -> Reply:
    words, settings = read_words(text)
    if words:
        name = str(words[0]).replace("-", "_")
        if name in ("as_of", "told_as_of") and len(words) > 1:
            words = [name, typed(text.split(maxsplit=1)[1].strip('"'))]
        if len(words) > 2 and name != "contexts":
            raise BadArgument(
                "Set one thing, as in `:set as_of 4`, or write `name=value` for each."
            )
        settings[name] = words[1:] if len(words) > 2 else [*words, None][1]
    changed = state.perspective | settings
    state.world.query("1 = 1", **changed)  # a bad value fails here, not at every question
    state.perspective = {name: value for name, value in changed.items() if value is not None}
    fault = missing_frame(state.world, settings.get("frame"), state.perspective)
    warnings = [fault] if fault else []
    return Reply(message=state.shown_perspective() or "Nothing is set.", warnings=warnings)


def _unset(state: State, text: str) -> Reply:
    names = [choose("What is unset", name.replace("-", "_"), AXES) for name in text.split()]
    for name in names or AXES:
        state.perspective.pop(name, None)
    return _set(state, "")


def _written(state: State, receipt: Receipt, verb: str) -> Reply:
    state.written += [] if receipt.replayed else [receipt]
    kept = "" if state.saving else ", until you leave"
    said = f"{verb} as row {', '.join(receipt.ids)}{kept}."
    return Reply(message=said, warnings=[*receipt.canonicalized, *receipt.warnings])


def _add(state: State, text: str) -> Reply:
    item = {"frame": state.perspective.get("frame", CANON)} | read_item(text)
    if "as_of" in state.perspective and not item.get("timeless"):
        item.setdefault("valid_from", state.perspective["as_of"])
    return _written(state, state.writable().ingest_structured(item), "Added")


def _end(state: State, text: str) -> Reply:
    words, settings = read_words(text)
    if len(words) not in (2, 3):
        raise BadArgument("Name an entity and an attribute, as in `:end obj:key in at=5`.")
    for name in settings:
        choose("A setting of :end", name, ("at", "frame", "source", "told_at"))
    here: dict[str, Any] = {
        "frame": state.perspective.get("frame"),
        "at": state.perspective.get("as_of"),
    }
    return _written(state, state.writable().end(*words, **here | settings), "Ended")


def _retract(state: State, text: str) -> Reply:
    row, *reason = text.split(maxsplit=1)
    return _written(state, state.writable().retract(row, "".join(reason).strip('"')), "Retracted")


def _undo(state: State, _: str) -> Reply:
    if not state.written:
        raise BadArgument("Nothing that was written here is left to undo. For rules, use :drop.")
    warnings = state.writable().undo(state.written[-1]).warnings
    return Reply(message=f"Undid row {', '.join(state.written.pop().ids)}.", warnings=warnings)


def _declare(state: State, text: str) -> Reply:
    """A bare word, such as `set_valued`, stands for the property that can have it."""
    words, settings = read_words(text)
    attribute, *words = words or [""]
    properties = {value: name for name, value, _ in standard.table("declares")}
    if not words and not settings:
        raise BadArgument(f"Say how it behaves, as in `:declare {attribute} set_valued`.")
    for word in words:
        settings[properties[choose("What is declared", word, properties)]] = word
    return _written(state, state.writable().declare(attribute, **settings), "Declared")


def _load(state: State, text: str) -> Reply:
    file = Path(os.path.expanduser(text.strip("\"'")))
    others = [rules for rules in state.rules if not _is_file(rules, file)]
    warnings = state.use_rules([*others, file], anew=[file])
    loaded = [warning for warning in warnings if warning.span.source in state.rules[file].sources]
    return Reply(message=f"Loaded {file}.", warnings=loaded)


def _is_file(rules: Rules, file: Path) -> bool:
    return isinstance(rules, Path) and os.path.realpath(rules) == os.path.realpath(file)


def _reload(state: State, _: str) -> Reply:
    sources = [source for text in state.rules.values() for source in text.sources]
    files = dict.fromkeys(source.name for source in sources if not source.name.startswith("<"))
    if not files:
        raise BadArgument("No file of rules is loaded. Load one with `:load FILE.dl`.")
    warnings = state.use_rules(list(state.rules), anew=state.rules)
    return Reply(message=f"Reloaded {', '.join(files)}.", warnings=warnings)


def _rules(state: State, name: str) -> Reply:
    if name:
        return Reply(code=_definition(state, name))
    parts = [f"% {source.name}\n{source.text.strip()}" for source in state.saved_rules()]
    for number, read in enumerate(state.rules.values(), 1):
        text = read.sources[0].text.strip().replace("\r\n", "\n")
        parts.append(f"% {number}: {read.sources[0].name}\n{text}")
    return Reply(code="\n".join(parts)) if parts else Reply(message="No rules added.")


def _predicate(state: State, name: str) -> Any:
    known = state.predicates()
    if name not in known:
        for pack, entries in reference.pack_entries().items():
            if name in (entry.name for entry in entries):
                raise BadArgument(f"`{name}` is in a pack. Load it by typing `.use {pack}.`")
        hint = did_you_mean(name, known) or "`:doc` alone lists them."
        raise BadArgument(f"There is no predicate `{name}`. {hint}")
    return known[name]


def _definition(state: State, name: str) -> str:
    predicate = _predicate(state, name)
    spans = [predicate.span, *(clause.span for clause in predicate.clauses)]
    added = [source for text in state.rules.values() for source in text.sources]
    sources = dict.fromkeys([*(span.source for span in spans), *added])
    found = (statement for source in sources for statement in parse_source(source))
    wanted, homes = name.partition("/")[0], {span.source for span in spans}
    rules = [
        s.span.text
        for s in found
        if isinstance(s, tree.Rule)
        if core.shown_name(s.head.name) == wanted
        or (wanted.endswith(f"::{s.head.name}") and s.span.source in homes)
    ]
    return "\n".join(rules) or f"% `{name}` has no rules."


def _drop(state: State, text: str) -> Reply:
    numbers = [str(number) for number in range(1, len(state.rules) + 1)]
    if not numbers:
        raise BadArgument("No rules have been added.")
    at = numbers.index(choose("The number that :rules shows", text or numbers[-1], numbers))
    rules = list(state.rules)
    dropped = rules.pop(at)
    state.use_rules(rules)
    return Reply(message=f"Dropped {dropped.text if isinstance(dropped, Source) else dropped}")


def _doc(state: State, name: str) -> Reply:
    if name:
        name = name.partition("(")[0].partition("/")[0]
        return Reply(message=str(reference.description_of(name, _predicate(state, name))))
    known = sorted(state.predicates().items())
    entries = [reference.description_of(*each) for each in known]
    rows = [(entry.signature, entry.comment.partition(". ")[0].rstrip(".")) for entry in entries]
    return Reply(Rows.of(["predicate", "meaning"], rows), whole=True)


def _plan(state: State, goals: str) -> Reply:
    if isinstance(state, TableState):
        return Reply(message=state.plan(goals))
    with reading(state.world, state.perspective) as view:
        compiler = view.planned().get(goals).compiler
        is_limited = bool(state.perspective.keys() - {"correlated"})
        return Reply(message=plans.describe(compiler, view.session, is_limited=is_limited))


def _profile(state: State, goals: str) -> Reply:
    """As `World.profile`, but Ctrl-C too leaves a profile of the work until then."""
    if isinstance(state, TableState):
        return Reply(message=state.profile(goals))
    with reading(state.world, state.perspective) as view:
        query = prepared(view, goals)
        view.session.forget()
        with view.session.unkept(), profiling() as profile:
            try:
                run_query(view, query)
            except (BudgetExceeded, KeyboardInterrupt) as error:
                profile.stopped = str(error) or "Interrupted."
    return Reply(message=str(profile))


def _all(state: State, _: str) -> Reply:
    if state.last is None:
        raise BadArgument("Nothing has been asked yet.")
    return Reply(state.last, whole=True)


def claim(state: State, text: str) -> Reply:
    receipt = state.writable().execute(text, state.params)
    state.params |= receipt.handles
    return (
        _written(state, receipt, "Claimed") if receipt.ids else Reply(message="Nothing is claimed.")
    )


def _param(state: State, text: str) -> Reply:
    name, value = [*text.split(maxsplit=1), ""][:2]
    if not value:
        raise BadArgument("Give a name and a value, as in `:param actor person:bo`.")
    try:
        state.params[name.removeprefix(":")] = from_json(value)
    except (ValueError, RecursionError):
        state.params[name.removeprefix(":")] = value
    return Reply(message=f"Claims can now use :{name.removeprefix(':')}.")


def _evidence(state: State, text: str) -> Reply:
    stored = state.params["e"] = state.writable().add_evidence(text)
    return Reply(message=f"Stored as {stored}. Claims can cite it as :e.")


COMMANDS = {
    "set": Command("[NAME VALUE]", "sets frame, as_of or another part of the perspective", _set),
    "unset": Command("[NAME]", "puts a part, or all, back to the default", _unset),
    "add": Command("ENTITY ATTRIBUTE VALUE", "adds a fact; fields such as at=3 may follow", _add),
    "end": Command("ENTITY ATTRIBUTE [VALUE]", "says that it stopped; at=5 says when", _end),
    "retract": Command("ROW [REASON]", "says that a row, such as a:12, was wrong", _retract),
    "undo": Command("", "takes back the last write that was made here", _undo),
    "declare": Command("ATTRIBUTE HOW", "says how it behaves, as `set_valued` does", _declare),
    "param": Command("NAME VALUE", "gives a value to :NAME in claims", _param),
    "evidence": Command("TEXT", "stores evidence, for claims to cite as :e", _evidence),
    "load": Command("FILE.dl", "adds the rules of a file", _load),
    "reload": Command("", "reads the loaded files again", _reload),
    "rules": Command("[PREDICATE]", "lists your rules, or those of a predicate", _rules),
    "drop": Command("[NUMBER]", "takes back what :rules numbers so, or the last", _drop),
    "doc": Command("[PREDICATE]", "shows what a predicate means, or lists them all", _doc),
    "time": Command("QUESTION", "answers, and says how long that took", None),
    "plan": Command("GOAL", "shows the order of the goals, and estimates their rows", _plan),
    "profile": Command("GOAL", "shows the time and rows of the slowest rules", _profile),
    "all": Command("", "shows every row of the last answer", _all),
    "help": Command("", "shows this", _help),
    "quit": Command("", "leaves, as does Ctrl-D", lambda *_: Reply(quit=True)),
}
OTHER_NAMES = {"q": "quit", "exit": "quit", "h": "help", "?": "help", "": "help"}

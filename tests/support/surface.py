"""What a program can rely on: exports, parameters, flags and predicates.

Run it with a release installed to print that release's list.
"""

import inspect
import json
import re
from importlib import import_module, resources

import typer

from fabulog.cli import COMMANDS
from fabulog.cli.app import build

PACKAGES = ["fabulog", "fabulog.formats", "fabulog.models", "fabulog.mcp"]
DOCUMENTED = {"fabulog.text": ["printable"], "fabulog.errors": ["QueryError"]}


def parameters(function, skip=0):
    """Each with its place if it may be given by position, and its default."""
    for place, given in enumerate(list(inspect.signature(function).parameters.values())[skip:]):
        by_position = given.kind in (given.POSITIONAL_ONLY, given.POSITIONAL_OR_KEYWORD)
        if given.kind in (given.VAR_POSITIONAL, given.VAR_KEYWORD):
            yield "*" if given.kind is given.VAR_POSITIONAL else "**"
        elif by_position:
            yield f"{place}: {given.name}"
        if given.default is not given.empty:
            yield f"{given.name}={given.default!r}" if is_plain(given.default) else given.name
        elif given.kind is given.KEYWORD_ONLY:
            yield given.name


def is_plain(value):
    return isinstance(value, str | int | float | None)


def members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("fabulog")]
    yield from (f"is a {base.__name__}" for base in cls.__mro__ if issubclass(base, Exception))
    yield from getattr(cls, "model_fields", ())
    for name in {name for base in ours for name in vars(base)}:
        member = inspect.getattr_static(cls, name)
        if name.startswith(("_", "model_")) and name != "__init__":
            continue
        yield name
        if inspect.isfunction(member):
            yield from (f"{name}({part})" for part in parameters(member, skip=1))


def python_names():
    exports = {package: import_module(package).__all__ for package in PACKAGES} | DOCUMENTED
    for package, names in exports.items():
        for name in names:
            found = getattr(import_module(package), name)
            if inspect.isclass(found):
                yield f"{package}.{name}", set(members(found))
            else:
                yield f"{package}.{name}", set(parameters(found) if callable(found) else ())


def flags():
    for name, command in typer.main.get_command(build(COMMANDS)).commands.items():
        given = (flag for p in command.params for flag in (*p.opts, *p.secondary_opts))
        yield f"fabulog {name}", {flag for flag in given if flag.startswith("-")}


def predicates():
    """The standard ones and each pack's documented ones, with their numbers of columns."""
    from fabulog.world.standard import rulebook

    book = rulebook()
    yield "predicates", {f"{n}/{book.predicates[full].arity}" for n, full in book.public.items()}
    yield "functions", {name for name in book.functions if name.isidentifier()}
    for pack in resources.files("fabulog.rules").joinpath("packs").iterdir():
        text = pack.read_text("utf-8")
        for used in re.findall(r"^\.use (\w+)\.", text, re.M):
            text += resources.files("fabulog.rules").joinpath(f"packs/{used}.dl").read_text("utf-8")
        heads = re.findall(r"^%%.*\n(?:\.decl )?(\w+)\((.*?)\)", text, re.M)
        yield f"pack {pack.name}", {f"{name}/{args.count(',') + 1}" for name, args in heads}


def surface():
    found = [*python_names(), *flags(), *predicates()]
    return {name: sorted(parts) for name, parts in sorted(found)}


if __name__ == "__main__":
    lines = (f"{json.dumps(name)}: {json.dumps(parts)}" for name, parts in surface().items())
    print("{\n" + ",\n".join(lines) + "\n}")

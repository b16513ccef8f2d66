"""Builds the typer application from the modules of its commands."""

import dataclasses
import importlib
import inspect
import keyword
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any

import typer

from .. import __version__
from .terminal import guarded


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fabulog {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """A Datalog reasoner for worlds: what is true, when, and according to whom.

    Start with `fabulog demo`.
    """


def _adapted(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command for typer, expanding each dataclass parameter into its options."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for parameter in inspect.signature(command, eval_str=True).parameters.values():
        kind = parameter.annotation
        if isinstance(kind, type) and dataclasses.is_dataclass(kind):
            groups[parameter.name] = kind
            parameters += inspect.signature(kind, eval_str=True).parameters.values()
        else:
            parameters.append(parameter)

    def adapted(**given: Any) -> None:
        for name, kind in groups.items():
            given[name] = kind(**{f.name: given.pop(f.name) for f in dataclasses.fields(kind)})
        with guarded():  # here too, or typer would give a closed pipe the status of a finding
            command(**given)

    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    vars(adapted)["__signature__"] = signature
    adapted.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return adapted


def _imported(name: str) -> Callable[..., None]:
    module = f".{name}_" if keyword.iskeyword(name) else f".{name}"
    return _adapted(importlib.import_module(module, __package__).command)


def build(commands: Mapping[str, str], runnable: Collection[str]) -> typer.Typer:
    """Only the `runnable` commands are imported. The rest are just listed, so start-up is quick."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_top)
    for name, summary in commands.items():
        app.command(name, help=summary)(_imported(name) if name in runnable else lambda: None)
    return app

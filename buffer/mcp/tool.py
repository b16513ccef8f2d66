"""Makes a tool of a function: its signature is the schema, and its docstring the description."""

from __future__ import annotations

import contextlib
import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from ..errors import BadArgument, did_you_mean
from ..text import brief, clipped


class Access(Enum):
    """What a tool needs, and so which servers offer it."""

    READS = "reads"  # is given a World or a Reader
    READS_ALL = "reads every frame"
    WRITES = "writes"  # any write may withdraw a row, as a correction does


class Said(NamedTuple):
    """What a tool returns when it has no single result object."""

    text: str
    data: dict[str, Any]


def about(description: str, **limits: Any) -> Any:
    return Field(description=description, **limits)


Gives = Any  # a result's class, a dict of fields and their types, or a tuple of these
_JSON_TYPES: dict[Any, str] = {
    str: "string", Literal: "string", bool: "boolean", int: "number", float: "number",
    list: "array", dict: "object", NoneType: "null",
}  # fmt: skip
Time = int | float | str
Frame = Annotated[str | None, about("Whose truth: canon, or knows:<id> for a belief.")]
NEEDS_MODEL = object()  # in an argument's annotation: offer it only if there is a model
_PERSPECTIVE = {
    "frame": Frame,
    "as_of": Annotated[Time | None, about("Story time: a number or a date. Default: latest.")],
    "told_as_of": Annotated[Time | None, about("Only what is told by this chapter.")],
    "asserted_as_of": Annotated[int | None, about("Only the log's rows up to this seq.")],
}


class _Untitled(GenerateJsonSchema):
    """Titles only repeat the names, and cost a client tokens in every conversation."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@dataclass(frozen=True)
class Tool:
    run: Callable[..., Any]
    title: str
    access: Access
    if_cut: str
    uses_model: bool
    gives: Gives

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def writes(self) -> bool:
        return self.access is Access.WRITES

    @property
    def description(self) -> str:
        return " ".join((self.run.__doc__ or "").split())

    def output_schema(self) -> dict[str, Any]:
        """Only the top level is described, since a long result loses parts from within."""
        fields: dict[str, Any] = {"cut": list}
        for part in self.gives if isinstance(self.gives, tuple) else [self.gives]:
            own = getattr(part, "model_fields", None)
            fields |= {name: field.annotation for name, field in own.items()} if own else part
        types = {name: _json_types(kind) for name, kind in fields.items()}
        properties = {
            name: {"type": sorted(kinds)} if kinds else {} for name, kinds in types.items()
        }
        return {"type": "object", "properties": properties, "required": ["cut"]}

    def arguments(self, has_model: bool) -> type[BaseModel]:
        """The first parameter is the world. `**perspective` stands for the keywords of a read."""
        fields: dict[str, Any] = {}
        for given in list(inspect.signature(self.run, eval_str=True).parameters.values())[1:]:
            if given.kind is given.VAR_KEYWORD:
                fields |= {name: (kind, None) for name, kind in _PERSPECTIVE.items()}
            elif has_model or NEEDS_MODEL not in getattr(given.annotation, "__metadata__", ()):
                default = ... if given.default is given.empty else given.default
                fields[given.name] = (given.annotation, default)
        config = ConfigDict(extra="forbid", strict=True)
        return create_model(self.name, __config__=config, **fields)


def _json_types(annotation: Any) -> set[str]:
    """Return the JSON types of an annotation; none if any is allowed."""
    origin = get_origin(annotation) or annotation
    if origin in (Union, UnionType):
        parts = list(map(_json_types, get_args(annotation)))
        return set[str]().union(*parts) if all(parts) else set()
    if isinstance(origin, type) and issubclass(origin, BaseModel):
        return {"object"}
    return {_JSON_TYPES[origin]} if origin in _JSON_TYPES else set()


TOOLS: list[Tool] = []


def tool(
    title: str,
    access: Access = Access.READS,
    *,
    gives: Gives,
    if_cut: str = "",
    uses_model: bool = False,
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`if_cut` tells the client how to get what a long result leaves out."""

    def register(run: Callable[..., Any]) -> Callable[..., Any]:
        TOOLS.append(Tool(run, title, access, if_cut, uses_model, gives))
        return run

    return register


@lru_cache(maxsize=256)
def schema_of(arguments: type[BaseModel]) -> dict[str, Any]:
    return arguments.model_json_schema(schema_generator=_Untitled)


def _as_meant(value: Any, schema: Mapping[str, Any]) -> Any:
    """Decode a list or number that a client sent as JSON text, and 5.0 for an integer."""
    types = {part.get("type") for part in schema.get("anyOf", [schema])} - {None}
    if isinstance(value, str) and types:
        opens = {"[": "array", "{": "object"}.get(value.lstrip()[:1])
        if "string" not in types or opens in types:
            with contextlib.suppress(ValueError, RecursionError):
                value = json.loads(value)
    is_whole = type(value) is float and value.is_integer()
    return int(value) if is_whole and "integer" in types else value


def validated(arguments: type[BaseModel], given: Mapping[str, Any]) -> dict[str, Any]:
    """Check a call's arguments. Null counts as left out, since many clients send it so."""
    known = arguments.model_fields
    schemas = schema_of(arguments)["properties"]
    given = {name: _as_meant(value, schemas.get(name, {})) for name, value in given.items()}
    given = {name: value for name, value in given.items() if value is not None or name not in known}
    try:
        return dict(arguments.model_validate(given))
    except ValidationError as error:
        problems = error.errors()
    lines: dict[str, str] = {}
    for problem in problems:
        name = str(problem["loc"][0])
        if name not in known:
            lines[name] = f"There is no argument `{clipped(name, 60)}`. {did_you_mean(name, known)}"
        elif name not in given:
            lines[name] = f"`{name}` is missing. {known[name].description}"
        else:
            wanted = dict.fromkeys(
                each["msg"].removeprefix("Input ").removeprefix("should be ")
                for each in problems
                if each["loc"][0] == name
            )
            lines[name] = (
                f"`{name}` cannot be {brief(given[name])} (wanted: {' or '.join(wanted)}). "
                f"{known[name].description}"
            )
    names = (name + (" (required)" if field.is_required() else "") for name, field in known.items())
    takes = f"`{arguments.__name__}` takes {', '.join(names)}."
    raise BadArgument("\n".join([takes, *(line.strip() for line in lines.values())]))

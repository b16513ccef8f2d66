"""Prints api.md, from the signatures and docstrings of all that the package exports."""

import ast
import functools
import importlib
import inspect
import sys
import textwrap

MODULES = ("fabulog", "fabulog.formats", "fabulog.models")
STARTING_POINTS = ("World", "Reader", "Program", "Model", "Relation", "Corpus", "profiling")
MADE_BY_USERS = ("World", "Program", "Corpus", "Anthropic", "OpenAICompatible", "RemoteModel")
FOR_FRONT_ENDS = ("like", "meant", "of", "grid", "table", "sections")
INTRODUCTION = """\
# Python API

<!-- Generated from the docstrings in buffer/. Edit those, and run `make docs`. -->

This page lists all that `fabulog`, `fabulog.formats` and `fabulog.models` export. Other modules are
internal, except for `fabulog.text.printable`. For a tour, read [Worlds](../learn/worlds.md).

`**perspective` stands for the keywords that every read takes: `frame`, `as_of`, `told_as_of`,
`asserted_as_of`, `correlated` and `contexts`."""


def documentation(thing):
    text = inspect.cleandoc(thing.__doc__ or "")
    if not text or text.startswith(f"{thing.__name__}("):  # a named tuple makes one up
        raise ValueError(f"{thing.__module__}.{thing.__qualname__} needs a docstring.")
    return text


def parameters(function, skip=0):
    """Return its parameters as the source spells them, without their types."""
    arguments = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0].args
    del arguments.args[:skip]
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(arguments)


def returned(function):
    """Return the exported type of its result, as a link, if it has one."""
    words = str(inspect.signature(function).return_annotation).replace("[", " ").replace("]", " ")
    name = next((word for word in words.split() if inspect.isclass(exports().get(word))), None)
    return f" → {'list of ' * ('ist' in words.split()[0])}[{name}](#{name.lower()})" if name else ""


def bullet(head, text):
    return f"- {head}\n{textwrap.indent(text, '  ')}"


def attributes(cls):
    """Return a class's own attributes, after those of its private bases."""
    bases = [base for base in cls.__bases__ if base.__name__.startswith("_")]
    return {name: each for owner in (*bases, cls) for name, each in vars(owner).items()}


def members(cls):
    """Yield a bullet for each public method or property that has a docstring."""
    for name, member in attributes(cls).items():
        if name.startswith("_") or name in FOR_FRONT_ENDS:
            continue
        function = getattr(member, "fget", None) or getattr(member, "func", member)
        if not inspect.isfunction(function) or not function.__doc__:
            continue
        if function.__name__ != name:
            yield f"- `{name}` is another name for `{function.__name__}`."
        elif function is member:
            head = f"`{name}({parameters(function, skip=1)})`{returned(function)}:"
            yield bullet(head, documentation(function))
        else:
            yield bullet(f"`{name}`:", documentation(function))


def fields(cls):
    own = [name for name in inspect.get_annotations(cls) if name[0].islower()]
    return list(getattr(cls, "model_fields", None) or getattr(cls, "__members__", own))


def class_entry(cls):
    parts = [f"### {cls.__name__}", documentation(cls)]
    constructor = vars(cls).get("__init__")
    if cls.__name__ in MADE_BY_USERS:
        parts.append(f"`{cls.__name__}({parameters(constructor, skip=1)})`")
        parts += [documentation(constructor)] if constructor.__doc__ else []
    if names := fields(cls):
        parts.append(f"Fields: {', '.join(f'`{name}`' for name in names)}.")
    listed = list(members(cls))
    if cls.__name__ == "Reader":
        world = exports()["World"]
        shared = [name for name in vars(cls.__base__) if not name.startswith("_")]
        parts.append(f"As in [World](#world): {', '.join(f'`{name}`' for name in shared)}.")
        listed = sorted(set(listed) - set(members(world)))
    return "\n\n".join([*parts, "\n".join(listed)]).rstrip()


def entry(thing):
    if inspect.isclass(thing):
        return class_entry(thing)
    head = f"`{thing.__name__}({parameters(thing)})`{returned(thing)}"
    return f"### {thing.__name__}\n\n{head}\n\n{documentation(thing)}"


def error_entry(error):
    bases = " and ".join(f"`{base.__name__}`" for base in error.__bases__)
    return f"| `{error.__name__}` | {bases} | {' '.join(documentation(error).split())} |"


@functools.cache
def exports(modules=MODULES):
    found = map(importlib.import_module, modules)
    return {name: getattr(module, name) for module in found for name in module.__all__}


def page():
    top = exports(MODULES[:1])
    classes = {name: cls for name, cls in top.items() if inspect.isclass(cls)}
    errors = {name: cls for name, cls in classes.items() if issubclass(cls, Exception)}
    results = [cls for name, cls in top.items() if name not in (*errors, *STARTING_POINTS)]
    table = [
        "| error | is a | meaning |",
        "| --- | --- | --- |",
        *map(error_entry, errors.values()),
    ]
    parts = [INTRODUCTION, "## Worlds and programs", *(entry(top[n]) for n in STARTING_POINTS)]
    for module in MODULES[1:]:
        own = [thing for name, thing in exports((module,)).items() if name not in top]
        parts += [f"## {module}", *map(entry, own)]
    parts += [
        "## Results",
        "A result prints as text. Unless it is a plain tuple, a text or a handle such as `Watch`,\n"
        "it also has `to_dict()`, `to_json()`, `to_pandas()` and `to_csv(path=None, force=False)`.",
        *map(entry, results),
    ]
    return "\n\n".join([*parts, "## Errors", "\n".join(table)]) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())

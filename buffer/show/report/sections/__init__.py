"""The sections of the page, in order.

A section is a module here and a template of the same name. The module has a `TITLE`, `NEEDS` (the
facts that would fill it) and `build(study)`, which gives the template its `data`, or None if there
is nothing to show. Data with a `headline`, a count and a noun, puts that in the page's header.
"""

SECTIONS = (
    "manuscript",
    "storyline",
    "words",
    "findings",
    "plan",
    "irony",
    "knowledge",
    "secrets",
    "reputation",
    "tree",
    "network",
    "map",
    "telling",
    "instruments",
)

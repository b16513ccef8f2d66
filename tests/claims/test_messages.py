"""An error speaks in the words of the request."""

import pytest

from fabulog import FabulogError, World
from support.shorthand import fact

CALM = 'ASSERT (person:ada, "mood", "calm") {by: person:ada, mode: "stated"'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"MUTATE {{ {CALM}}}", "expected , or ; or ASSERT or CREATE or ENSURE or }."),
        ('ASSERT (person:ada, "marks", [1 2', "expected , or ]."),
        ("ASSERT person:ada", "expected ( or a ?handle."),
        (CALM + ", told_at: :n}", "Leave the colon out of its name there."),
        (CALM + ", valid: {from: 5, until: 1}}", "valid.until: 1 must be after the fact's start"),
    ],
)
def test_the_error_names_what_was_written(text, words):
    world = World()
    world.ingest_structured(fact("person:ada kind person"))
    with pytest.raises(FabulogError) as error:
        world.execute(text, {":n": 1})
    assert words in str(error.value)

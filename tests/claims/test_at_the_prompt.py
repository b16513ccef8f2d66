"""Claims piped to the REPL."""

import pytest

from fabulog import World
from support.commands import fabulog
from support.shorthand import fact

REQUEST = """\
// Two things at once.
MUTATE {
  ASSERT (obj:key, "shine", "dull") {by: person:bo, mode: "stated"}

  // it's a remark {
  ASSERT (obj:key, "in", place:hall) {by: person:%s, mode: "stated"}

  ASSERT (obj:key, "age", 3) {by: person:bo, mode: "stated"}
}
"""


@pytest.fixture
def path(tmp_path):
    with World(tmp_path / "w.world") as world:
        world.ingest_structured(fact("person:bo kind person"))
    return str(tmp_path / "w.world")


def test_a_mutate_runs_over_blank_lines_and_comments(path):
    ran = fabulog("repl", path, "--write", typed=REQUEST % "bo")
    assert (ran.out, ran.err) == ("Claimed as row a:2, a:3, a:4.\n", "")


def test_no_part_of_a_faulty_mutate_is_written(path):
    ran = fabulog("repl", path, "--write", typed=REQUEST % "nobody")
    assert "never heard of person:nobody" in ran.err
    with World(path) as world:
        assert world.head == 1


def test_a_stray_superseding_is_explained(path):
    assert (
        "on the line of its claim's last brace"
        in fabulog("repl", path, typed="SUPERSEDING a:1\n").err
    )

"""What clients do: cancel, send JSON as text, and check results against their schemas."""

import json
import threading

import pytest

from fabulog import World
from fabulog.mcp import Service
from fabulog.mcp.tool import TOOLS
from support.inn import inn

KEY = {"entity": "obj:key", "attribute": "in", "value": "place:hall"}


def test_a_write_that_was_cancelled_while_it_waited_is_not_kept():
    world, cancelled = World(), threading.Event()
    cancelled.set()
    text, data = Service(world).call("ingest", {"items": [KEY]}, cancelled)
    assert (world.head, data) == (0, None) and "cancelled" in text


def test_a_cancelled_query_lets_go_of_the_world():
    world, cancelled = World(), threading.Event()
    world.add_rules("up(0). up(N + 1) :- up(N).")
    threading.Timer(0.05, cancelled.set).start()
    assert "cancelled" in Service(world).call("query", {"goal": "up(N)"}, cancelled)[0]
    assert Service(world).call("ingest", {"items": [KEY]})[1]["ids"] == ["a:1"]


@pytest.mark.parametrize("limit", [1, 1.0, "1"])
def test_lists_and_numbers_may_come_as_text(limit):
    service = Service(World())
    service.call("ingest", {"items": json.dumps([KEY, {**KEY, "entity": "obj:gem"}])})
    _, data = service.call("query", {"goal": "state(X, in, _)", "limit": limit})
    assert (len(data["rows"]), data["total"]) == (1, 2)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("ask", {"question": "where is the gem"}),
        ("query", {"goal": "inside(X, Y)"}),
        ("why", {"goal": "inside(obj:gem, obj:box)"}),
        ("snapshot", {"ids": "place:hall"}),
        ("check", {}),
        ("ingest", {"items": [KEY]}),
        ("retract", {"id": "a:3"}),
    ],
)
def test_a_result_fits_its_tools_schema(name, arguments):
    jsonschema = pytest.importorskip("jsonschema")
    schema = next(tool for tool in TOOLS if tool.name == name).output_schema()
    _, data = Service(inn()).call(name, arguments)
    jsonschema.validate(data, schema)
    assert data.keys() <= schema["properties"].keys()

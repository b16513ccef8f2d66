"""`fabulog mcp` as a subprocess, driven by the SDK's own client."""

import contextlib
import json
import signal
import subprocess
import sys

import pytest

from fabulog import World
from support.commands import fabulog
from support.inn import ADA, ITEMS
from support.model_server import ModelServer, says

mcp = pytest.importorskip("mcp")
READS = ["ask", "query", "why", "snapshot", "refer"]
READS_ALL = ["reputation", "due", "recall", "brief", "check"]
KEY = {"entity": "obj:key", "attribute": "in", "value": "place:hall"}


class Agent:
    def __init__(self, portal, client):
        self.portal, self.instructions, self.client = portal, client.instructions, client
        self.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}

    def __call__(self, name, **arguments):
        result = self.portal.call(self.client.call_tool, name, arguments)
        self.text = result.content[0].text
        assert result.is_error == (result.structured_content is None)
        return result.structured_content


@contextlib.contextmanager
def connected(*arguments, **options):
    from anyio.from_thread import start_blocking_portal

    words = ["-m", "fabulog", "mcp", *map(str, arguments)]
    server = mcp.StdioServerParameters(command=sys.executable, args=words)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp.Client(server, **options)) as client,
    ):
        yield Agent(portal, client)


@pytest.fixture
def inn(tmp_path):
    with World(tmp_path / "inn.world") as world:
        world.ingest_structured(ITEMS)
    return tmp_path / "inn.world"


def test_an_agents_memory_loop(tmp_path):
    from jsonschema import validate

    path = tmp_path / "new.world"
    with connected(path) as agent:
        hints = {name: tool.annotations for name, tool in agent.tools.items()}
        assert [name for name in hints if hints[name].read_only_hint] == [*READS, *READS_ALL]
        assert [name for name in hints if hints[name].destructive_hint] == [
            "claim",
            "ingest",
            "retract",
            "erase",
            "end",
        ]
        assert not any(hint.open_world_hint for hint in hints.values())
        validate({"items": [KEY], "at": 1}, agent.tools["ingest"].input_schema)
        assert "text" not in agent.tools["ingest"].input_schema["properties"]
        assert "knows:person:ada" in agent.instructions

        assert agent("ingest", items=[KEY], at=1, key="k")["ids"] == ["a:1"]
        assert agent("ingest", items=[KEY], at=1, key="k")["replayed"]
        assert agent("refer", text="the key")["entity_id"] == "obj:key"
        assert agent("ask", question="where is the key")["values"] == ["place:hall"]
        assert agent("why", goal="inside(obj:key, place:hall)")["holds"]
        assert "a:1" in agent.text

        (wrong,) = agent("ingest", items=[{**KEY, "value": "place:café"}], at=1)["ids"]
        assert agent("check")["violations"][0]["subject"] == "obj:key"
        agent("retract", id=wrong, reason="misheard")
        assert agent("check")["violations"] == []
        agent("end", entity="obj:key", attribute="in", at=5)
        assert agent("query", goal="inside(X, Y)")["rows"] == []
        assert agent("snapshot", ids=["place:hall"], as_of=4)["facts"][0]["id"] == "a:1"

        assert agent("ask", questoin="where is the key") is None
        assert "Did you mean `question`?" in agent.text
        with World(path) as other:  # another writer, while the server runs
            other.ingest_structured([{**KEY, "value": "place:café"}], at=9)
        assert agent("query", goal="inside(obj:key, P)")["rows"] == [["place:café"]]


def test_read_only_offers_no_write_and_leaves_the_file_as_it_was(inn):
    before = inn.read_bytes()
    with connected(inn, "--read-only", mode="legacy") as agent:
        assert list(agent.tools) == [*READS, *READS_ALL]
        assert agent("ingest", items=[KEY]) is None and "read-only" in agent.text
        assert agent("ask", question="where is the gem", frame=ADA)["values"] == ["obj:box"]
    assert inn.read_bytes() == before


def test_a_frame_confines_the_server(inn):
    with connected(inn, "--frame", ADA, "--as-of", 3, "--told-as-of", 2) as agent:
        assert list(agent.tools) == READS
        assert agent("ask", question="where is the gem")["values"] == ["obj:box"]
        for outside in ({"frame": "canon"}, {"as_of": 4}, {"told_as_of": 3}):
            assert agent("query", goal="state(obj:gem, in, P)", **outside) is None
            assert f"confined to frame={ADA}, as_of=3, told_as_of=2" in agent.text


def test_prose_is_read_by_the_model_that_the_flags_name(tmp_path):
    pytest.importorskip("openai")
    with (
        ModelServer(says("no JSON")) as server,
        connected(tmp_path / "w.world", "--model", "m", "--base-url", server.url) as agent,
    ):
        assert agent.tools["ingest"].annotations.open_world_hint
        assert agent("ingest", text="Ada put the key in the box.") is None
        assert "no JSON object" in agent.text
    assert "Ada put the key" in str(server.seen[0].body)


def test_only_the_protocol_goes_to_standard_output_and_ctrl_c_stops_it(tmp_path):
    (tmp_path / "f.py").write_text(
        "print('loading')\ndef loud(x):\n    print('called')\n    return x"
    )
    (tmp_path / "facts.jsonl").write_text(json.dumps(KEY))
    command = [sys.executable, "-m", "fabulog", "mcp", "facts.jsonl", "--functions", "f.py"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return "id" in message and json.loads(server.stdout.readline())["result"]

        hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
        hello["clientInfo"] = {"name": "test", "version": "1"}
        assert "read-only" in send(id=1, method="initialize", params=hello)["instructions"]
        send(method="notifications/initialized")
        call = {"name": "query", "arguments": {"goal": "X = loud(7)"}}
        assert send(id=2, method="tools/call", params=call)["structuredContent"]["rows"] == [[7]]
        server.send_signal(signal.SIGINT)
        server.wait(20)
        out, err = server.communicate()
    assert out == "" and "loading\n" in err and "called\n" in err and "Traceback" not in err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["new.world", "--read-only"], "There is no file"),
        (["new.world", "--frame", ADA], "There is no file"),
        (["new.world", "--as-of", "3"], "There is no file"),
        (["facts.jsonl"], "There is no file"),
        (["new.world", "--model", "m"], "--provider"),
        (["new.world", "--rules", "missing.dl"], "missing.dl"),
        (["new.world", "--mode", "dream"], "fiction"),
        (["-"], "carries the protocol"),
    ],
)
def test_a_bad_start_creates_nothing(tmp_path, monkeypatch, arguments, said):
    monkeypatch.chdir(tmp_path)
    done = fabulog("mcp", *arguments)
    assert (done.status, done.out, list(tmp_path.iterdir())) == (2, "", [])
    assert said in done.err


def test_an_empty_frame_does_not_open_the_whole_world(inn):
    done = fabulog("mcp", inn, "--frame", "")
    assert done.status == 2 and "frame" in done.err


def test_a_misspelt_frame_is_warned_of(inn, monkeypatch):
    monkeypatch.setattr("fabulog.mcp.server.serve", lambda service: None)
    assert f"Did you mean `{ADA}`?" in fabulog("mcp", inn, "--frame", "knows:person:adda").err
    assert fabulog("mcp", inn, "--frame", ADA).err == ""


def test_a_missing_sdk_is_named_with_its_extra(inn, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp.server.lowlevel", None)
    done = fabulog("mcp", inn)
    assert done.status == 2 and f'{sys.executable} -m pip install "mcp>=' in done.err

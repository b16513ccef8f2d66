"""Each way that a server fails, over real HTTP."""

import threading
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from time import time

import pytest

from fabulog import BadAnswer, ModelError, QuotaExceeded
from fabulog.models import OpenAICompatible, transport
from support.model_server import ANSWER, GOOD, SCHEMA, ModelServer, error, fails

LIMITED = error("Rate limit reached", "rate_limit_error", code="rate_limit_exceeded")
NOON = "Wed, 21 Oct 2015 12:00:00 GMT"


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry_after": 90}, 90),
        ({"retry_after": 2, "retry_after_ms": 1500}, 1.5),
        ({"retry_after": "Wed, 21 Oct 2015 12:00:42 GMT", "date": NOON}, 42),
        ({"retry_after": "Wed Oct 21 12:00:07 2015", "date": NOON}, 7),
        ({"retry_after": NOON}, 0),
    ],
)
def test_the_wait_that_a_server_asks_for_is_kept(serving, adapter, clock, headers, wait):
    model, seen = serving(adapter, fails(429, LIMITED, **headers), GOOD)
    assert model("?", SCHEMA) == ANSWER
    assert (sum(clock.slept), len(seen)) == (wait, 2)


def test_a_date_without_the_servers_clock_is_read_by_ours(serving, clock):
    later = formatdate(time() + 100, usegmt=True)
    model, _ = serving(OpenAICompatible, fails(503, retry_after=later), GOOD)
    assert model("?", SCHEMA) == ANSWER
    assert 60 < sum(clock.slept) <= 100


@pytest.mark.parametrize("asked", ["soon", "-5", "nan", "inf", ""])
def test_a_senseless_wait_is_replaced_by_our_own(serving, clock, asked):
    model, _ = serving(OpenAICompatible, fails(429, LIMITED, retry_after=asked), GOOD)
    assert model("?", SCHEMA) == ANSWER
    assert 0.5 <= sum(clock.slept) <= 1


def test_back_off_doubles_and_then_gives_up(serving, adapter, clock):
    model, seen = serving(adapter, fails(529, error("Overloaded", "overloaded_error")), retries=3)
    with pytest.raises(ModelError, match=r"HTTP 529: Overloaded.*after try 4"):
        model("?", SCHEMA)
    assert len(seen) == 4
    assert all(top / 2 <= wait <= top for wait, top in zip(clock.slept, (1, 2, 4), strict=True))


def test_one_calls_retry_after_holds_for_the_next(serving, clock):
    model, _ = serving(OpenAICompatible, fails(429, LIMITED, retry_after=9), GOOD, retries=0)
    with pytest.raises(ModelError, match="limiting the rate"):
        model("?", SCHEMA)
    assert (model("?", SCHEMA), clock.slept) == (ANSWER, [9])


def hangs(handler):
    handler.server.closing.wait(20)


def trickles(handler):
    handler.reply(200, "", content_length=10_000)
    while not handler.server.closing.wait(0.01):
        handler.wfile.write(b" ")


PASSING = {
    "500": fails(500, error("oops", "api_error")),
    "a proxy's page": fails(502, "<html>Bad gateway</html>", content_type="text/html"),
    "408": fails(408),
    "dropped": lambda handler: None,
    "half a body": fails(200, '{"choi', content_length=500),
    "not JSON": fails(200, "<html>Welcome</html>", content_type="text/html"),
    "no choices": fails(200, {"choices": []}),
    "an error in a 200": fails(200, {"error": {"code": 503, "message": "busy"}}),
    "a minute's quota": fails(
        429, error("You exceeded your current quota", id="RequestsPerMinute")
    ),
}


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_tried_again(serving, adapter, fault):
    model, seen = serving(adapter, PASSING[fault], GOOD)
    assert (model("?", SCHEMA), len(seen)) == (ANSWER, 2)


@pytest.mark.parametrize("fault", [hangs, trickles])
def test_a_slow_server_meets_the_timeout(serving, adapter, fault):
    model, _ = serving(adapter, fault, timeout=0.05, retries=1)
    with pytest.raises(ModelError, match=r"timeout .* of 0.05 s. Gave up after try 2"):
        model("?", SCHEMA)


def test_an_endless_answer_is_dropped(serving, monkeypatch):
    monkeypatch.setattr(transport, "MOST_BYTES", 50)
    model, _ = serving(OpenAICompatible, GOOD, retries=0)
    with pytest.raises(ModelError, match="over 50 bytes"):
        model("?", SCHEMA)


def test_a_server_that_is_down_is_named(adapter):
    with ModelServer(GOOD) as server:
        pass
    with pytest.raises(ModelError, match=f"{server.url} cannot be reached"):
        adapter("tiny", base_url=server.url, retries=1)("?", SCHEMA)


SPENT = [
    fails(429, error("You exceeded your current quota", "insufficient_quota"), retry_after=1),
    fails(429, error("No more", "insufficient_quota", code="project_spend_limit_exceeded")),
    fails(
        429, error("", "rate_limit_error", details={"error_code": "enforced_spend_limit_reached"})
    ),
    fails(400, error("Your credit balance is too low to access the Anthropic API.")),
    fails(400, error("You have reached your specified API usage limits.")),
    fails(402, error("Check your payment details", "billing_error")),
    fails(429, LIMITED, retry_after=86_400),
]


@pytest.mark.parametrize("spent", SPENT)
def test_a_spent_quota_stops_at_once(serving, adapter, clock, spent):
    model, seen = serving(adapter, spent, GOOD)
    with pytest.raises(QuotaExceeded, match=r"(?i)run this again"):
        model("?", SCHEMA)
    assert (len(seen), clock.slept) == (1, [])
    assert model("?", SCHEMA) == ANSWER  # credit may have been added since


def test_calls_that_were_queued_when_the_quota_ran_out_are_not_sent(serving):
    queued = threading.Barrier(4)
    model, seen = serving(OpenAICompatible, SPENT[0], parallel=1)
    model.check = lambda: queued.wait(20)
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(model, "?", SCHEMA) for _ in range(4)]
    assert [type(call.exception()) for call in calls] == [QuotaExceeded] * 4
    assert len(seen) == 1


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (fails(401, error("no key", "authentication_error")), "wants a key.*--key-env"),
        (fails(404, error("model: tiny", "not_found_error")), "has no model `tiny`"),
        (fails(404, {"error": 'model "tiny" not found, try pulling it'}), "no model.*try pulling"),
        (fails(400, error("Bad id", code="model_not_found")), "has no model `tiny`"),
        (fails(404, "404 page not found"), "Check the base URL"),
        (fails(400, error("prompt is too long: 9 tokens > 8 maximum")), "too long for `tiny`"),
        (fails(500, error("the request exceeds the available context size")), "too long for"),
        (fails(400, error("odd \x1b[2J")), r"refused the request \(HTTP 400: odd \\x1b"),
    ],
)
def test_a_lasting_fault_is_said_plainly_and_not_tried_again(serving, adapter, fault, said):
    model, seen = serving(adapter, fault, GOOD)
    with pytest.raises(ModelError, match=said) as raised:
        model("?", SCHEMA)
    assert (type(raised.value), len(seen)) == (ModelError, 1)


def test_parallel_calls_reach_the_bound_and_never_pass_it(serving, adapter):
    together, inside, most = threading.Barrier(3), [], []

    def step(handler):
        inside.append(1)
        together.wait(20)
        handler.server.closing.wait(0.03)  # time for a fourth to arrive, if it could
        most.append(len(inside))
        inside.pop()
        GOOD(handler)

    model, _ = serving(adapter, step, parallel=3)
    with ThreadPoolExecutor(9) as pool:
        assert list(pool.map(model, "abcdefghi", [SCHEMA] * 9)) == [ANSWER] * 9
    assert max(most) == 3


@pytest.mark.parametrize(
    "fault",
    [
        fails(400, error("The response was filtered; see the schema", code="content_filter")),
        fails(400, error("Output blocked by content filtering policy")),
        fails(403, error("Your input was flagged for violence")),
    ],
)
def test_a_content_filter_declines_one_prompt(serving, adapter, fault):
    model, seen = serving(adapter, fault, GOOD)
    with pytest.raises(BadAnswer, match="content filter") as raised:
        model("?", SCHEMA)
    assert (raised.value.malformed, len(seen)) == (False, 1)

"""What is asked for, and what is made of the answer."""

import json

import pytest
from pydantic import TypeAdapter

from fabulog import BadAnswer, ModelError, World
from fabulog.models import Anthropic, OpenAICompatible
from support.model_server import ANSWER, GOOD, SCHEMA, error, fails, says

WHOLE = json.dumps(ANSWER)


def test_an_openai_request_has_the_shape_of_the_sdks_types(serving):
    model, seen = serving(OpenAICompatible, GOOD, max_tokens=50)
    from openai.types.chat import completion_create_params as params

    assert model("Name it.", SCHEMA) == ANSWER
    path, _, body = seen[0]
    assert set(body) <= set(params.CompletionCreateParamsBase.__annotations__)
    wanted = TypeAdapter(params.ResponseFormat).validate_python(body["response_format"])
    assert wanted["json_schema"] == {"name": "answer", "schema": SCHEMA, "strict": True}
    assert (path, body["model"], body["max_tokens"]) == ("/chat/completions", "tiny", 50)
    assert json.loads(body["messages"][0]["content"].split("\n")[1]) == SCHEMA
    assert body["messages"][1:] == [{"role": "user", "content": "Name it."}]
    model("?", {**SCHEMA, "required": []})
    assert seen[1].body["response_format"]["json_schema"]["strict"] is False


def test_an_anthropic_request_has_the_shape_of_the_sdks_types(serving):
    model, seen = serving(Anthropic, GOOD, max_tokens=100_000)
    from anthropic.types import message_create_params as params

    assert model("Name it.", SCHEMA) == ANSWER
    path, headers, body = seen[0]
    assert set(body) <= set(params.MessageCreateParamsBase.__annotations__)
    assert body["output_config"] == {"format": {"type": "json_schema", "schema": SCHEMA}}
    assert (path, body["max_tokens"]) == ("/v1/messages", 100_000)
    assert headers["anthropic-version"]


@pytest.mark.parametrize("part", [{}, True, {"type": ["object", "string"]}])
def test_a_schema_that_anthropic_cannot_enforce_goes_in_the_prompt(serving, part):
    model, seen = serving(Anthropic, GOOD)
    assert model("?", {**SCHEMA, "properties": {"value": part}}) == ANSWER
    assert "output_config" not in seen[0].body and '"value"' in seen[0].body["system"]


def test_a_server_that_refuses_a_schema_is_asked_more_loosely_from_then_on(serving, adapter, clock):
    def step(handler):
        asked = {"response_format", "output_config"} & set(handler.body)
        (fails(400, error(f"{asked} is not supported")) if asked else GOOD)(handler)

    model, seen = serving(adapter, step, retries=0)
    assert model("?", SCHEMA) == ANSWER
    first = len(seen)
    assert (model("?", SCHEMA), len(seen), clock.slept) == (ANSWER, first + 1, [])


def test_llama_cpp_python_gets_the_schema_in_its_own_way(serving):
    refusal = fails(500, error("('body', 'response_format', 'type'): 'text' or 'json_object'"))
    model, seen = serving(OpenAICompatible, refusal, GOOD)
    assert model("?", SCHEMA) == ANSWER
    assert seen[1].body["response_format"] == {"type": "json_object", "schema": SCHEMA}


def test_settings_that_a_reasoning_model_refuses_are_changed(serving):
    model, seen = serving(
        OpenAICompatible,
        fails(400, error("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")),
        fails(400, error("Unsupported value", param="temperature")),
        GOOD,
        max_tokens=9,
    )
    assert model("?", SCHEMA) == ANSWER
    assert set(seen[2].body) == {"model", "messages", "response_format", "max_completion_tokens"}


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{WHOLE}\n```",
        f"Here it is [1]: {WHOLE} Hope that helps.",
        f'<think>maybe {{"value": "no"}}</think>\n{WHOLE}',
    ],
)
def test_wrapping_costs_no_second_request(serving, text):
    model, seen = serving(OpenAICompatible, says(text))
    assert (model("?", SCHEMA), len(seen)) == (ANSWER, 1)


BROKEN = [
    "",
    "I think it is blue.",
    "{'value': 'x'}",
    '{"value": NaN}',
    '{"value": 1e999}',
    '{"other": 1}',
    '[{"value": "x"}]',
    '{"all": [{"value": "x"}, {"value": "y',
    '{"value": "x"}, "more": "y"}',
    '<think>perhaps {"value": "x"}',
    '{"value":' * 5000,
]


@pytest.mark.parametrize("text", BROKEN, ids=lambda text: text[:30])
def test_a_malformed_answer_gets_one_repair_and_no_more(serving, adapter, text):
    model, seen = serving(adapter, says(text), GOOD, says(text))
    assert (model("?", SCHEMA), len(seen)) == (ANSWER, 2)
    assert "Answer again" in seen[1].body["messages"][-1]["content"]
    with pytest.raises(BadAnswer, match="after one repair"):
        model("?", SCHEMA)
    assert len(seen) == 4


def test_a_cut_off_answer_is_never_taken_even_if_it_parses(serving, adapter):
    cut = says('{"value": "part"}', cut_off=True)
    model, seen = serving(adapter, cut, GOOD, cut, max_tokens=100)
    assert model("?", SCHEMA) == ANSWER
    assert [request.body["max_tokens"] for request in seen] == [100, 200]
    with pytest.raises(BadAnswer, match=r"cut off.*--max-tokens") as raised:
        model("?", SCHEMA)
    assert raised.value.cut_off


def test_a_repair_keeps_the_old_limit_if_a_larger_one_is_refused(serving, adapter):
    no_room = fails(400, error("max_tokens: 200 > 150, which is the maximum allowed"))
    model, seen = serving(adapter, says("{", cut_off=True), no_room, GOOD, max_tokens=100)
    assert model("?", SCHEMA) == ANSWER
    assert [request.body["max_tokens"] for request in seen] == [100, 200, 100]


def test_a_refusal_is_not_repaired(serving, adapter):
    model, seen = serving(adapter, says("I cannot", declined=True), GOOD)
    with pytest.raises(BadAnswer, match=r"declined to answer \(I cannot\)"):
        model("?", SCHEMA)
    assert len(seen) == 1


def test_a_world_resolves_a_thunk_through_an_adapter(serving, adapter):
    model, _ = serving(adapter, GOOD)
    thunk = {"entity": "obj:mug", "attribute": "drink", "value": {}, "value_type": "unresolved"}
    with World(model=model) as world:
        world.ingest_structured([thunk])
        assert world.resolve("obj:mug", "drink").value == "café"


@pytest.mark.parametrize("wrong", [{"value": 5}, {"value": "x", "more": 1}])
def test_an_answer_that_breaks_the_schema_is_asked_again(serving, adapter, wrong):
    model, seen = serving(adapter, says(json.dumps(wrong)), GOOD)
    assert model("?", SCHEMA) == ANSWER
    assert "breaks the schema" in seen[1].body["messages"][-1]["content"]


def test_an_answer_that_the_provider_says_is_off_its_schema_is_no_success(serving):
    text = [{"type": "text", "text": '{"value": "x"}'}]
    reply = {"type": "message", "content": text, "stop_reason": "schema_enforcement_failed"}
    model, _ = serving(Anthropic, fails(200, reply), GOOD)
    assert model("?", SCHEMA) == ANSWER


def test_a_passing_500_leaves_the_schema_enforced(serving):
    model, seen = serving(OpenAICompatible, fails(500, error("response_format: try later")), GOOD)
    assert model("?", SCHEMA) == model("?", SCHEMA) == ANSWER
    assert seen[-1].body["response_format"] == seen[0].body["response_format"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('Perhaps {"value": "x"}, or not.</think>{"value": "y"}', "y"),
        ('{"value": "</think>"}', "</think>"),
    ],
)
def test_reasoning_may_be_closed_without_being_opened(serving, text, value):
    model, _ = serving(OpenAICompatible, says(text))
    assert model("?", SCHEMA) == {"value": value}


def test_a_prompt_that_was_silently_cut_is_an_error(serving):
    choice = {"message": {"content": WHOLE}, "finish_reason": "stop"}
    reply = {"choices": [choice], "usage": {"prompt_tokens": 2048}}
    model, _ = serving(OpenAICompatible, fails(200, reply))
    assert model("word " * 1500, SCHEMA) == ANSWER
    with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
        model("word " * 5000, SCHEMA)

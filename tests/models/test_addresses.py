"""Where requests and keys go. Providers' own addresses are only compared, never called."""

import logging
import pickle
import subprocess
import sys
import traceback

import pytest

from fabulog import BadArgument, MissingExtra, ModelError
from fabulog.cli.model_options import ModelOptions
from fabulog.models import Anthropic, OpenAICompatible
from support.model_server import ANSWER, GOOD, SCHEMA, ModelServer, error, fails

KEY = "made-up-0123456789"


@pytest.fixture(autouse=True)
def _keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "MY_KEY"):
        monkeypatch.setenv(name, KEY)


def test_nothing_from_the_environment_goes_to_another_address(serving, adapter, monkeypatch):
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, f"X-Gateway: {KEY}\nAuthorization: Bearer {KEY}")
    model, seen = serving(adapter, GOOD)
    assert model("?", SCHEMA) == ANSWER
    assert KEY not in str(seen) and not {"authorization", "x-api-key"} & set(seen[0].headers)


def test_a_named_key_is_sent_and_read_anew_each_time(serving, adapter, monkeypatch):
    model, seen = serving(adapter, GOOD, key_env="MY_KEY")
    model("?", SCHEMA)
    monkeypatch.setenv("MY_KEY", " second\n")
    model("?", SCHEMA)
    name, lead = ("x-api-key", "") if adapter is Anthropic else ("authorization", "Bearer ")
    assert [request.headers[name] for request in seen] == [lead + KEY, lead + "second"]


def test_a_providers_key_goes_to_its_own_address(adapter, monkeypatch):
    url, variable = adapter.PROVIDER[:2]
    assert adapter("m", base_url=url).endpoint.key_env == variable
    for other in (url.replace("https", "http"), url.replace(".com", ".com.example")):
        assert adapter("m", base_url=other).endpoint.key_env is None
    with ModelServer(GOOD) as server:
        monkeypatch.setattr(adapter, "PROVIDER", adapter.PROVIDER._replace(url=server.url))
        adapter("m", base_url=server.url)("?", SCHEMA)
    assert KEY in str(server.seen[0].headers)


def test_neither_the_environment_nor_a_redirect_chooses_an_address(serving, adapter, monkeypatch):
    with ModelServer(GOOD) as other:
        for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        model, _ = serving(adapter, GOOD, fails(307, location=other.url))
        assert model("?", SCHEMA) == ANSWER
        with pytest.raises(ModelError, match=f"redirects to {other.url}"):
            model("?", SCHEMA)
        with pytest.raises(BadArgument, match="base_url"):
            OpenAICompatible("m")
        assert Anthropic("m").endpoint.url == "https://api.anthropic.com"
    assert other.seen == []


def test_a_proxy_is_used_when_it_is_given(serving, adapter):
    with ModelServer(GOOD) as proxy:
        model, seen = serving(adapter, GOOD, proxy=proxy.url)
        assert model("?", SCHEMA) == ANSWER
    assert seen == [] and proxy.seen[0].path.startswith(model.endpoint.url)


@pytest.mark.parametrize("status", [200, 400, 401, 402, 403, 404, 429, 500])
def test_a_key_that_a_server_echoes_is_never_shown(serving, adapter, caplog, status):
    caplog.set_level(logging.INFO)
    model, _ = serving(adapter, fails(status, error(f"bad {KEY}")), key_env="MY_KEY", retries=1)
    with pytest.raises(ModelError) as raised:
        model("?", SCHEMA)
    shown = [*traceback.format_exception(raised.value), repr(model), str(vars(model)), caplog.text]
    assert KEY not in "".join(shown) and KEY.encode() not in pickle.dumps(raised.value)
    assert raised.value.__context__ is None
    assert status != 401 or "refused the key in MY_KEY" in str(raised.value)


@pytest.mark.parametrize("key", ["", "two words", "clé"])
def test_a_missing_or_broken_key_costs_no_request(serving, adapter, monkeypatch, key):
    monkeypatch.setenv("MY_KEY", key)
    model, seen = serving(adapter, GOOD, key_env="MY_KEY")
    with pytest.raises(ModelError, match="MY_KEY"):
        model("?", SCHEMA)
    assert seen == []


@pytest.mark.parametrize(
    "options",
    [
        {"base_url": "localhost:11434"},
        {"base_url": f"http://me:{KEY}@localhost/v1"},
        {"base_url": f"http://localhost/v1?key={KEY}"},
        {"base_url": "http://localhost:port"},
        {"base_url": ""},
        {"key_env": KEY},
        {"api_key": KEY},
        {"timeout": 0},
        {"timeout": float("nan")},
        {"parallel": 0},
        {"retries": 1.5},
        {"max_tokens": True},
    ],
)
def test_a_bad_option_is_named_and_no_key_is_quoted(adapter, options):
    with pytest.raises(BadArgument, match=next(iter(options))) as raised:
        adapter("m", **{"base_url": "http://localhost", **options})
    assert KEY not in str(raised.value)


def test_the_clients_are_imported_on_first_use(serving, adapter, monkeypatch):
    code = "import sys, fabulog.models; sys.exit(bool({'openai', 'anthropic'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
    model, _ = serving(adapter, GOOD)
    monkeypatch.setitem(sys.modules, adapter.PROVIDER.library, None)
    with pytest.raises(MissingExtra, match=r'pip install "anthropic>=.* "openai>='):
        model("?", SCHEMA)


def test_the_flags_give_a_model_or_none(adapter):
    assert ModelOptions().build() is None
    provider = adapter.PROVIDER.library
    chosen = ModelOptions("m", provider, timeout=7, parallel=2).build()
    assert (type(chosen), chosen.timeout, chosen.parallel) == (adapter, 7, 2)
    assert (chosen.endpoint.url, chosen.endpoint.key_env) == adapter.PROVIDER[:2]
    elsewhere = ModelOptions("m", provider, "http://localhost:1/v1/").build().endpoint
    assert (elsewhere.url, elsewhere.key_env) == ("http://localhost:1/v1", None)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ({"model": "m"}, "add --provider"),
        ({"base_url": "http://localhost"}, "--base-url needs a model"),
        ({"model": "m", "provider": "olama"}, "one of anthropic, openai, ollama"),
    ],
)
def test_flags_that_name_no_model_or_no_address_are_refused(flags, said):
    with pytest.raises(BadArgument, match=said):
        ModelOptions(**flags).build()

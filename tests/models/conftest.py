import contextlib

import pytest

from fabulog.models import Anthropic, OpenAICompatible, remote
from support.model_server import ModelServer


class Clock:
    """Sleeping only moves it on."""

    def __init__(self):
        self.now, self.slept = 0, []

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.slept.append(seconds)
        self.now += seconds


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(remote, "time", clock := Clock())
    return clock


@pytest.fixture(params=[OpenAICompatible, Anthropic])
def adapter(request):
    pytest.importorskip(request.param.PROVIDER.library)
    return request.param


@pytest.fixture
def serving():
    """serving(adapter, *steps, **options) gives a model, and the requests that its server sees."""
    with contextlib.ExitStack() as stack:

        def start(adapter, *steps, **options):
            pytest.importorskip(adapter.PROVIDER.library)
            server = stack.enter_context(ModelServer(*steps))
            return stack.enter_context(adapter("tiny", base_url=server.url, **options)), server.seen

        yield start

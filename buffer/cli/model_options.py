"""The options that choose a language model, shared by the commands that can use one."""

import logging
from dataclasses import dataclass, fields
from typing import Annotated

from ..errors import BadArgument, choose
from ..models import Anthropic, OpenAICompatible, RemoteModel
from .options import text_option
from .terminal import warn_all

# Choosing a provider chooses its usual address.
PROVIDERS = {
    "anthropic": Anthropic.PROVIDER.url,
    "openai": OpenAICompatible.PROVIDER.url,
    "ollama": "http://localhost:11434/v1",
    "llama.cpp": "http://localhost:8080/v1",
    "vllm": "http://localhost:8000/v1",
}
HOW_TO_CHOOSE = "--model NAME with --provider NAME or --base-url URL"


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn_all([record.getMessage()])


_SHOW_WAITS = _Warnings()


@dataclass
class ModelOptions:
    """A command with a parameter of this type takes all of these options."""

    model: Annotated[str | None, text_option("NAME", "A language model's name.", "--model")] = None
    provider: Annotated[
        str | None, text_option("NAME", f"Who serves it: {', '.join(PROVIDERS)}.")
    ] = None
    base_url: Annotated[
        str | None, text_option("URL", "Its server: OpenAI-compatible unless --provider says not.")
    ] = None
    key_env: Annotated[
        str | None, text_option("VARIABLE", "The environment variable with that server's key.")
    ] = None
    timeout: Annotated[float | None, text_option("SECONDS", "For one request (300).")] = None
    retries: Annotated[int | None, text_option("N", "Further tries of a request (4).")] = None
    max_wait: Annotated[float | None, text_option("SECONDS", "The longest wait (120).")] = None
    parallel: Annotated[int | None, text_option("N", "The most requests at once (4).")] = None
    max_tokens: Annotated[int | None, text_option("N", "The longest answer.")] = None
    temperature: Annotated[float | None, text_option("N", "By default the model's own.")] = None
    proxy: Annotated[str | None, text_option("URL", "An HTTP proxy for the requests.")] = None

    def build(self) -> RemoteModel | None:
        """The model that the options name, or None if none was given. It sends no request."""
        given = {f.name: v for f in fields(self) if (v := getattr(self, f.name)) is not None}
        if not given:
            return None
        if self.model is None:
            option = next(iter(given)).replace("_", "-")
            raise BadArgument(f"--{option} needs a model: give {HOW_TO_CHOOSE}.")
        if given.pop("provider", None) is not None:
            given.setdefault("base_url", PROVIDERS[choose("--provider", self.provider, PROVIDERS)])
        elif self.base_url is None:
            raise BadArgument(
                f"Say where the model runs: add --provider ({', '.join(PROVIDERS)}) or --base-url."
            )
        if self.provider != "anthropic":
            given.setdefault("temperature", None)  # at 0, some reasoning models repeat for ever
        model = (Anthropic if self.provider == "anthropic" else OpenAICompatible)(**given)
        model.check()
        logging.getLogger("fabulog.models").addHandler(_SHOW_WAITS)
        return model

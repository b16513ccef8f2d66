"""OpenAI's chat completions, which Ollama, llama.cpp and vLLM also serve."""

from __future__ import annotations

from typing import Any

from ..errors import ModelError
from .answers import Reply
from .endpoint import Provider
from .faults import Fault
from .remote import RemoteModel, Request, checked_number
from .schemas import Schema, is_strict

_LONGEST_TOKEN = 4.5  # characters, on average over a prompt


class OpenAICompatible(RemoteModel):
    """A model on the server at `base_url`, such as `http://localhost:11434/v1` for Ollama.

    `OPENAI_API_KEY` goes only to OpenAI's own address. For another server that wants a key, name
    its environment variable with `key_env`. The other options are those of `RemoteModel`.
    """

    PROVIDER = Provider(
        "https://api.openai.com/v1", "OPENAI_API_KEY", "openai", "authorization", "Bearer "
    )

    def __init__(
        self, model: str, base_url: str = "", *, temperature: float | None = 0, **options: Any
    ) -> None:
        super().__init__(model, base_url=base_url, **options)
        if temperature is not None:
            checked_number("temperature", temperature, 0, 2)
        self.temperature = temperature
        self._limit_name = "max_completion_tokens" if self.endpoint.is_provider else "max_tokens"

    def _client_class(self, library: Any) -> Any:
        return library.OpenAI

    def _formats(self, schema: Schema) -> list[dict[str, Any]]:
        named = {"name": "answer", "schema": schema, "strict": is_strict(schema)}
        return [
            {"response_format": {"type": "json_schema", "json_schema": named}},
            {"response_format": {"type": "json_object", "schema": schema}},  # llama-cpp-python
            {"response_format": {"type": "json_object"}},
            {},
        ]

    def _try(self, request: Request, form: dict[str, Any]) -> Reply | Fault:
        """Send, and retry without `temperature` or `max_tokens` if the model refuses them."""
        while True:
            temperature, limit_name = self.temperature, self._limit_name
            outcome = super()._try(request, form)
            if isinstance(outcome, Reply):
                self._check_read_whole(request, outcome.prompt_tokens)
                return outcome
            if temperature is not None and outcome.mentions("temperature"):
                self.temperature = None
            elif limit_name == "max_tokens" and outcome.mentions("max_completion_tokens' instead"):
                self._limit_name = "max_completion_tokens"
            else:
                return outcome

    def _check_read_whole(self, request: Request, tokens: int) -> None:
        """Raise if the token count shows that the server cut the prompt, as Ollama does."""
        sent = len(request.system) + sum(len(each["content"]) for each in request.messages)
        fills_a_context = any(abs(tokens - 2**power) <= 8 for power in range(10, 16))
        if fills_a_context and sent > _LONGEST_TOKEN * tokens and not self.endpoint.is_provider:
            raise ModelError(
                f"`{self.model}` read only {tokens:,} tokens of a prompt of {sent:,} characters, "
                "so its context is too small. For Ollama, start the server with "
                "OLLAMA_CONTEXT_LENGTH=16384."
            )

    def _send(self, client: Any, request: Request, form: dict[str, Any]) -> Any:
        settings = {"temperature": self.temperature, self._limit_name: request.max_tokens}
        return client.chat.completions.with_raw_response.create(
            model=self.model,
            messages=[{"role": "system", "content": request.system}, *request.messages],
            **{name: given for name, given in settings.items() if given is not None},
            **form,
        ).http_response

    def _reply(self, body: Any) -> Reply:
        choice = body["choices"][0]
        message, reason = choice["message"], choice.get("finish_reason")
        if message.get("refusal") or reason == "content_filter":
            return Reply(str(message.get("refusal") or "a content filter"), declined=True)
        content = message.get("content") or ""
        if not isinstance(content, str):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        cut_off = reason in ("length", "model_length", "abort", "error")
        read = (body.get("usage") or {}).get("prompt_tokens")
        return Reply(content, cut_off, prompt_tokens=read if type(read) is int else 0)

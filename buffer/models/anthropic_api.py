"""Anthropic's Messages API."""

from __future__ import annotations

import contextlib
from functools import partial
from typing import Any

from ..common.extras import optional
from .answers import Reply
from .endpoint import Provider
from .remote import RemoteModel, Request
from .schemas import Schema, has_free_keys

DEFAULT_MAX_TOKENS = 8192  # this API has no default of its own
_CUT_OFF = ("max_tokens", "model_context_window_exceeded", "pause_turn")


class Anthropic(RemoteModel):
    """A Claude model at Anthropic, with the key in `ANTHROPIC_API_KEY`.

    Another `base_url` gets a key only if `key_env` names one. The other options are those of
    `RemoteModel`.
    """

    PROVIDER = Provider("https://api.anthropic.com", "ANTHROPIC_API_KEY", "anthropic", "x-api-key")

    def __init__(self, model: str, base_url: str | None = None, **options: Any) -> None:
        url = self.PROVIDER.url if base_url is None else base_url
        super().__init__(model, base_url=url, **options)
        self.max_tokens = self.max_tokens or DEFAULT_MAX_TOKENS

    def _client_class(self, library: Any) -> Any:
        return partial(library.Anthropic, open_telemetry=False)

    def _formats(self, schema: Schema) -> list[dict[str, Any]]:
        transform = optional(self.PROVIDER.library, "models").transform_schema
        if not has_free_keys(schema):
            with contextlib.suppress(ValueError, TypeError):  # a part that allows any value
                wanted = {"type": "json_schema", "schema": transform(dict(schema))}
                return [{"output_config": {"format": wanted}}, {}]
        return [{}]

    def _send(self, client: Any, request: Request, form: dict[str, Any]) -> Any:
        return client.messages.with_raw_response.create(
            model=self.model,
            system=request.system,
            messages=request.messages,
            max_tokens=request.max_tokens,
            timeout=self.timeout,
            **form,
        ).http_response

    def _reply(self, body: Any) -> Reply:
        text = "".join(block["text"] for block in body["content"] if block["type"] == "text")
        reason = body.get("stop_reason")
        if reason == "refusal":
            details = body.get("stop_details") or {}
            why = (details.get("category"), details.get("explanation") or text)
            return Reply(": ".join(filter(None, why)), declined=True)
        return Reply(text, reason in _CUT_OFF, off_schema=reason == "schema_enforcement_failed")

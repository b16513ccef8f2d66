"""Serves a Service through the official MCP SDK."""

from __future__ import annotations

import contextlib
import sys
import threading
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from .. import __version__
from .service import Service
from .tool import Tool, schema_of


def _listed(service: Service, tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=schema_of(service.arguments[tool.name]),
        output_schema=tool.output_schema(),
        annotations=types.ToolAnnotations(
            read_only_hint=not tool.writes,
            destructive_hint=tool.writes,
            idempotent_hint=not tool.writes,
            open_world_hint=tool.uses_model and service.has_model,
        ),
    )


def build(service: Service) -> Server[Any]:
    tools = [_listed(service, tool) for tool in service.tools.values()]

    async def list_tools(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        # In a thread, so that a long query does not keep pings waiting.
        cancelled = threading.Event()
        try:
            text, data = await anyio.to_thread.run_sync(
                service.call, call.name, call.arguments or {}, cancelled, abandon_on_cancel=True
            )
        finally:
            cancelled.set()
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
        if data is None:
            return types.CallToolResult(content=content, is_error=True)
        return types.CallToolResult(content=content, structured_content=data)

    return Server(
        "fabulog",
        version=__version__,
        instructions=service.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve(service: Service) -> None:
    """Speak over standard input and output, until the client closes them."""

    async def run() -> None:
        server = build(service)
        async with stdio_server() as (incoming, outgoing):
            with contextlib.redirect_stdout(sys.stderr):  # a rule's function may print
                await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)

import logging
from typing import Annotated

from typer import Option

from ..common.extras import optional


def command(
    function: Annotated[
        list[str] | None,
        Option("--function", metavar="NAME", help="A Python function of yours; may be repeated."),
    ] = None,
    stdio: Annotated[bool, Option("--stdio", help="Changes nothing; editors pass it.")] = False,
) -> None:
    optional("pygls", "lsp")
    from ..authoring.lsp.server import Server

    logging.getLogger("pygls").setLevel(logging.ERROR)
    Server(function or ()).start_io()

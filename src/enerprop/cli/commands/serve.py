"""`enerprop serve`."""

from typing import Annotated

import typer

from enerprop.cli import options
from enerprop.errors import import_extra


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on. There is no login.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A further host name to answer to. May be repeated.")
    ] = None,
    level: options.Level = "graph",
    model: options.Model = None,
) -> None:
    """The web page and JSON API, on this computer only."""
    for module in ("fastapi", "python_multipart", "uvicorn"):
        import_extra(module, "web")
    from enerprop.report.inventory import Choices
    from enerprop.web.app import serve

    serve(host, port, allow_host or (), Choices(level=level, model=model))

"""The `enerprop` program."""

import atexit
import gc
import logging
import pkgutil
import sys
from importlib import import_module, metadata
from typing import Annotated

import typer

from enerprop.cli import commands
from enerprop.errors import InputError
from enerprop.parallel.worker import WorkerError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"enerprop {metadata.version('enerprop')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """How dense, energetic, stable and sensitive a molecule is, and how far to trust each answer."""


for _module in pkgutil.iter_modules(commands.__path__):
    _command = import_module(f"{commands.__name__}.{_module.name}").command
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_module.name)
    else:
        app.command(_module.name)(_command)


def main() -> None:
    """Run a command. Messages go to standard error; a wrong call or unreadable file exits with 2."""
    # Importing makes some 100,000 lasting objects. Walking through them, now and at exit, takes 0.3 s.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    logging.basicConfig(format="enerprop: %(message)s")
    logging.getLogger("enerprop").setLevel(logging.INFO)
    try:
        app()
    except (InputError, WorkerError) as error:
        typer.echo(f"enerprop: error: {error}", err=True)
        sys.exit(2)

"""`enerprop reproduce`"""

from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from enerprop.errors import InputError
from enerprop.reproduce import Paper


def command(
    paper: Annotated[Paper, typer.Argument(help="The method to reproduce.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A folder for tables and plots.", show_default="reproduce-PAPER"),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Use all rows where the default is a sample.")] = False,
) -> None:
    """Run a paper's method end to end on public data, and show its figures beside the paper's."""
    from threadpoolctl import threadpool_limits

    folder = output or Path(f"reproduce-{paper}")
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        study = import_module(f"enerprop.reproduce.{paper}")
        with threadpool_limits(1):  # as for `train`
            result = study.run(folder, full=full)
        result.save(folder)
    except OSError as error:
        raise InputError(f"cannot write to the folder {folder}: {error.strerror or error}") from error
    finally:
        if is_new:
            with suppress(OSError):  # it holds results
                folder.rmdir()
    typer.echo(result.text())
    typer.echo(f"enerprop: tables and plots are in {folder}", err=True)

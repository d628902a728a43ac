"""What the worker processes do. All that goes in and comes out pickles."""

import gc
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from enerprop.report.inventory import Choices, Provenance
from enerprop.report.rendering import render
from enerprop.report.results import Compound, Results
from enerprop.report.sheet import Sheet
from enerprop.tables import files as tables_files
from enerprop.tables import reading
from enerprop.tables.writing import write_table
from enerprop.web import limits
from enerprop.web.submissions import Submission, read_submission


@dataclass(frozen=True)
class Heading:
    """What every page of a job shows of it."""

    id: str
    rows: int
    text: str  # as pasted, to be edited and sent again
    provenance: Provenance
    measurements: Mapping[str, float | None] = field(default_factory=dict)


def prepare() -> None:
    """Load every model, index and template, so that the first request is as quick as the rest."""
    tables_files.MAX_UNPACKED_BYTES = limits.UNPACKED_MIB * 2**20
    # The second name is on no list, so every list is searched.
    inventory = read_submission(Submission(Choices(), ["trinitrotoluene", "no such name"]))
    results = Results(inventory, inventory.task.work(inventory.rows))
    sheets_html("web/sheet.html", results.compounds[:1], Heading("", 1, "", inventory.provenance))
    for handler in logging.getLogger("enerprop").handlers:
        handler.setLevel(logging.ERROR)  # what is said of an input is for whoever sent it
    gc.freeze()  # or the collector stalls a request now and then, to walk through the models


def page_html(template: str, job: Heading | None = None, **values: object) -> str:
    """One of the server's pages."""
    return render(template, job=job, limits=limits, extensions=list(reading.READERS), **values)


def sheets_html(template: str, compounds: Sequence[Compound], job: Heading) -> str:
    """A page about a few of a job's compounds."""
    return page_html(template, job, sheets=[Sheet(compound) for compound in compounds])


def drawing_svg(compound: Compound) -> str:
    """A compound's marked structure, as a file."""
    return render("web/drawing.svg", sheet=Sheet(compound))


def table_file(table: pd.DataFrame, extension: str) -> bytes:
    """As `predict -o` writes it."""
    with TemporaryDirectory() as folder:
        path = Path(folder, f"results{extension}")
        write_table(table, path)
        return path.read_bytes()

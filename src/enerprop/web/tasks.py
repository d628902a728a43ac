"""What the worker processes do. All that goes in and comes out pickles."""

import gc
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from enerprop.errors import InputError
from enerprop.report.inventory import Choices, Inventory, Provenance, read_inventory
from enerprop.report.rendering import render
from enerprop.report.results import Compound, Results
from enerprop.report.sheet import Sheet
from enerprop.tables import files as tables_files
from enerprop.tables import reading
from enerprop.tables.headers import names_structures
from enerprop.tables.writing import write_table
from enerprop.web import limits


@dataclass(frozen=True)
class Submission:
    """One request's inputs. Its structures are assessed first, then its text, then its files."""

    choices: Choices
    structures: Sequence[str] = ()
    text: str = ""
    files: Sequence[tuple[str, bytes]] = ()  # the name is only shown, bar its extension
    column: str | None = None
    measurements: Mapping[str, float | None] = field(default_factory=dict)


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


def read_submission(submission: Submission) -> Inventory:
    """Uploads are read under names of our own. No text of the request ever becomes a path."""
    text = submission.text
    pasted = _pasted_format(text)
    lines = [] if pasted else [line.strip() for line in text.splitlines() if line.strip()]
    files = [("the pasted text", pasted, text.encode(errors="replace"))] if pasted else []
    files += [(name, _extension(name), content) for name, content in submission.files]
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}{extension}") for index, (_, extension, _) in enumerate(files)]
        for path, (_, _, content) in zip(paths, files, strict=True):
            path.write_bytes(content)

        def as_sent(message: str) -> str:
            for path, (name, _, _) in zip(paths, files, strict=True):
                message = message.replace(str(path), name)
            return message.replace("with --column", "as the structure column")

        try:
            inputs: list[Path | str] = [*submission.structures, *lines, *paths]
            found = read_inventory(
                inputs, submission.column, submission.choices, submission.measurements, limits.ROWS
            )
        except InputError as error:
            raise InputError(as_sent(str(error))) from error
    origin = ", ".join(name for name, _ in submission.files)
    notices = list(map(as_sent, found.provenance.notices))
    return replace(found, provenance=replace(found.provenance, origin=origin, notices=notices))


def _pasted_format(text: str) -> str:
    """The extension of the file that the text amounts to, or "" if it is one structure a line."""
    if "M  END" in text:
        return ".sdf"
    lines = [line.strip() for line in text.strip().splitlines()]
    # "smiles:CCO" is a structure, though it starts like a header.
    has_header = (
        len(lines) > 1 and ":" not in lines[0] and any(map(names_structures, re.split("[,;]", lines[0])))
    )
    return ".txt" if has_header or any("\t" in line for line in lines) else ""


def _extension(name: str) -> str:
    for known in (extension + packed for extension in reading.READERS for packed in ("", ".gz")):
        if name.lower().endswith(known):
            return known
    raise InputError(f"cannot read {name}: its extension is not one of {', '.join(reading.READERS)}")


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

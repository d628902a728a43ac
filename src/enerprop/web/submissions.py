"""A request's structures, pasted text and uploads, read as `predict` reads its inputs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from enerprop.errors import InputError
from enerprop.report.inventory import Choices, Inventory, read_inventory
from enerprop.tables import reading
from enerprop.tables.headers import names_structures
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

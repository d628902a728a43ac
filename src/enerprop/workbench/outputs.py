"""What `train` gives back, and the three files that it writes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from enerprop.storage import output_path
from enerprop.tables.writing import check_destination, write_table
from enerprop.workbench.model import UserModel


@dataclass(frozen=True)
class Trained:
    """The outcome of `train`."""

    statistics: pd.DataFrame  # a row a statistic; training, cross-validation and test columns
    files: list[Path]
    model: UserModel | None  # None for bondnet, whose model is used from its file
    rows: pd.DataFrame  # the user's table, with what became of each row


def output_files(output: str | Path | None, sources: Iterable[object]) -> list[Path]:
    """The paths of the model, its report and its rows, once they are known to be writable."""
    files = [Path(f"{output}{ending}") for ending in ("", ".html", ".csv")] if output else []
    for path in files:
        check_destination(path, sources)
    return files


def write_files(files: list[Path], save: Callable[[Path], None], page: str, rows: pd.DataFrame) -> None:
    """If one cannot be written, none replaces an earlier file, so a report never describes another model."""
    model_path, page_path, rows_path = files
    with output_path(model_path) as model_scratch:
        save(model_scratch)
        with output_path(page_path) as page_scratch:
            page_scratch.write_text(page, encoding="utf-8", errors="replace")
            write_table(rows, rows_path)

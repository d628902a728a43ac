"""The rows of `predict`, each with what a page needs beyond its columns."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from enerprop.api.given import LIMITS
from enerprop.hazard import VERDICTS
from enerprop.report.inventory import Evidence, Inventory, Provenance
from enerprop.tables.headers import normalised
from enerprop.tables.inputs import beside, is_blank

# Headers whose cell makes a good title, best first.
_TITLES = (
    re.compile(r"(.+_)?(?<!file_)(?<!supplier_)(?<!owner_)(?<!user_)(name|title)s?"),
    re.compile("(compound|chemical|substance|reagent|molecule|material|product)s?|input"),
    re.compile(r"(.+_)?(id|code)|cas(_.+)?|casrn"),
)
_NO_LABEL = re.compile("|".join(["smiles", "inchi", *LIMITS]))


@dataclass(frozen=True, slots=True)
class Compound:
    """One input row with its results."""

    number: int  # from 1, in the order of the input
    title: str
    own: dict[str, str]  # the user's other filled cells
    cells: Mapping[Hashable, Any]  # the columns of `predict`
    evidence: Evidence
    provenance: Provenance

    @property
    def sources(self) -> dict[str, str]:
        """Where each of its measured values comes from, by column."""
        return dict(each.split(": ", 1) for each in self.cells["measured_sources"].split("; ") if each)

    @property
    def labels(self) -> list[str]:
        """The user's cells that tell the row from others, such as a CAS number or a shelf."""
        return [text for header, text in self.own.items() if not _NO_LABEL.search(normalised(header))]


@dataclass
class Results:
    """An inventory, assessed."""

    inventory: Inventory
    lines: pd.DataFrame  # from its task

    def table(self) -> pd.DataFrame:
        """What `predict` gives for the same input."""
        return beside(self.inventory.table, self.lines.drop(columns="evidence"))

    @cached_property
    def compounds(self) -> list[Compound]:
        """In the order of the input."""
        table = self.inventory.table
        headers = [str(header) for header in table.columns]
        titles = [name for title in _TITLES for name in headers if title.fullmatch(normalised(name))]
        compounds = []
        for number, (row, cells) in enumerate(zip(_records(table), _records(self.lines), strict=True), 1):
            own = {str(name): str(cell).strip() for name, cell in row.items() if not is_blank(cell)}
            header = next((name for name in (*titles, *own) if name in own), None)
            title = own.pop(header) if header else cells["canonical_smiles"] or "Empty row"
            compounds.append(
                Compound(number, title, own, cells, cells.pop("evidence"), self.inventory.provenance)
            )
        return compounds


def worst_first(compounds: Iterable[Compound]) -> list[Compound]:
    """By verdict; within a verdict, in the order of the input."""
    return sorted(compounds, key=lambda compound: VERDICTS.index(compound.cells["hazard"]))


def verdict_counts(compounds: Iterable[Compound]) -> dict[str, int]:
    """Worst first."""
    counts = Counter(compound.cells["hazard"] for compound in compounds)
    return {verdict: counts[verdict] for verdict in VERDICTS}


def _records(frame: pd.DataFrame) -> list[dict[Hashable, Any]]:
    """Like `to_dict("records")`, at a tenth of its cost for a wide table."""
    names = frame.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in frame.to_numpy(object).tolist()]

"""What each method sees of a compound. A model keeps one of these, to see new compounds in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rdkit import Chem
from scipy import sparse

from enerprop.descriptors.graph import GraphFeatures, graph_features
from enerprop.errors import InputError
from enerprop.molecules.structures import Structure
from enerprop.parallel.chunks import in_chunks
from enerprop.tables.headers import find_column
from enerprop.workbench.columns import numeric

Structures = Sequence[Structure | None]
# A dense or sparse matrix, or GraphFeatures: one row a compound.
Matrix = Any


@dataclass(frozen=True)
class Described:
    matrix: Matrix
    names: list[str]
    problems: dict[int, str]  # by row; those rows of `matrix` mean nothing


class Features(Protocol):
    def describe(
        self,
        structures: Structures,
        table: pd.DataFrame,
        names: list[str] | None = None,
        jobs: int | None = 1,
    ) -> Described:
        """All the columns there are, or those with the given `names`."""


def take(matrix: Matrix, rows: NDArray[np.intp]) -> Matrix:
    return matrix.take(rows) if isinstance(matrix, GraphFeatures) else matrix[rows]


def mols_of(structures: Structures) -> list[Chem.Mol]:
    """The molecules of the rows that have one."""
    return [structure.mol for structure in structures if structure]


@dataclass(frozen=True)
class DescriptorPool:
    """The built-in 2D descriptors."""

    def describe(
        self,
        structures: Structures,
        table: pd.DataFrame,
        names: list[str] | None = None,
        jobs: int | None = 1,
    ) -> Described:
        from enerprop.descriptors.qspr import qspr_descriptors

        found = pd.concat(in_chunks(partial(qspr_descriptors, names=names), mols_of(structures), jobs))
        return Described(found.to_numpy(), list(found.columns), {})


@dataclass(frozen=True)
class OwnColumns:
    """Numbers from the user's table."""

    def describe(
        self,
        structures: Structures,
        table: pd.DataFrame,
        names: list[str] | None = None,
        jobs: int | None = 1,
    ) -> Described:
        names = list(table.columns) if names is None else names
        columns = []
        problems: dict[int, str] = {}
        for name in names:
            if (column := name if name in table else find_column(table.columns, name)) is None:
                raise InputError(f"the model needs the columns {', '.join(names)}, and '{name}' is missing")
            values, faults = numeric(table[column])
            problems |= {
                row: f"{name}: {faults.get(row, 'no value')}"
                for row in np.flatnonzero(np.isnan(values)).tolist()
            }
            columns.append(values)
        return Described(np.column_stack(columns), names, problems)


@dataclass(frozen=True)
class CoralCounts:
    """CORAL's SMILES and graph attributes."""

    def describe(
        self,
        structures: Structures,
        table: pd.DataFrame,
        names: list[str] | None = None,
        jobs: int | None = 1,
    ) -> Described:
        from enerprop.descriptors.coral import coral_attributes

        counted = [coral_attributes(mol) for mol in mols_of(structures)]
        names = sorted(set().union(*counted)) if names is None else names
        columns = {name: column for column, name in enumerate(names)}
        cells = [
            (row, columns[key], n)
            for row, counts in enumerate(counted)
            for key, n in counts.items()
            if key in columns
        ]
        rows, places, counts = np.array(cells, dtype=np.int32).reshape(-1, 3).T
        return Described(
            sparse.csr_array((counts, (rows, places)), (len(counted), len(names)), float), names, {}
        )


@dataclass(frozen=True)
class GraphCounts:
    """The features of the shipped models."""

    def describe(
        self,
        structures: Structures,
        table: pd.DataFrame,
        names: list[str] | None = None,
        jobs: int | None = 1,
    ) -> Described:
        return Described(graph_features(mols_of(structures)), [], {})


@dataclass(frozen=True)
class QuantumDescriptors:
    """Quantum-chemical descriptors. Levels never mix, so the model keeps its own."""

    level: str

    def describe(
        self,
        structures: Structures,
        table: pd.DataFrame,
        names: list[str] | None = None,
        jobs: int | None = 1,
    ) -> Described:
        from enerprop.descriptors.quantum.table import describe

        found, reasons = describe([structure for structure in structures if structure], self.level, jobs=jobs)
        found = found if names is None else found[names]
        return Described(
            found.to_numpy(float), list(found.columns), {row: why for row, why in enumerate(reasons) if why}
        )

"""Predictions for the scoring tables, each fold from models that saw no label of its molecules."""

import logging
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem

from benchmarks.clusters import cluster_folds
from enerprop.molecules.structures import read_structure
from enerprop.properties.compounds import Compounds
from enerprop.properties.detonation import Detonation
from enerprop.properties.estimates import Estimates
from enerprop.properties.models import Models
from enerprop.properties.trust import Estimate
from enerprop.storage import atomic_path
from enerprop.validation.folds import FOLDS, fold_of, skeleton_key
from training.measurements import Measurements
from training.properties import Training

log = logging.getLogger(__name__)

SPLITS = ("fixed", "cluster")
# Scoring table: the model that answers it.
MODELS = {
    "density": "density",
    "density_energetic": "density",
    "density_s_f_cl": "density",
    "hf_gas": "hf_gas",
    "hf_solid": "hf_solid",
    "hf_solid_energetic": "hf_solid",
    "sublimation": "sublimation",
    "melting": "melting",
    "decomposition": "decomposition",
    "impact_h50": "h50",
    "velocity": "velocity",
    "pressure": "pressure",
    "heat_of_explosion": "heat",
}
_ALL_FOLDS_UP_TO_ROWS = 5000


class Folds:
    """One of `SPLITS`. What is finished is kept in `work`, so a stopped run resumes."""

    def __init__(self, measurements: Measurements, scoring: Path, split: str, work: Path) -> None:
        self.measurements, self.split, self.work = measurements, split, work
        self.tables = {name: self._table(scoring, name) for name in MODELS}

    def _table(self, scoring: Path, name: str) -> pd.DataFrame:
        if name != "density_s_f_cl":
            return pd.read_csv(scoring / f"{name}.csv")
        # The scoring tables hold hardly any crystal with these elements.
        drugs = self.measurements.tables["density"].query("source == 'deepcsp'")
        drugs = drugs[drugs["smiles"].str.contains("S|s|F|Cl")]
        return drugs.groupby("key", as_index=False).agg({"smiles": "first", "value": "median"})

    @cached_property
    def _fold_by_key(self) -> pd.Series:
        every = pd.concat([*self.measurements.tables.values(), *self.tables.values()]).drop_duplicates("key")
        if self.split == "fixed":
            return pd.Series(every["key"].map(fold_of).to_numpy(), every["key"])
        path = self.work / "clusters.csv"
        if not path.exists():
            _keep(every[["key"]].assign(fold=every["smiles"].map(cluster_folds(every["smiles"]))), path)
        return pd.read_csv(path, index_col="key")["fold"]

    def rows(self, name: str, fold: int) -> pd.DataFrame:
        """The rows of a table that are scored in a fold. A large table has them in the first only."""
        table = self.tables[name]
        table = table.assign(fold=table["key"].map(self._fold_by_key))
        return table[(table["fold"] == fold) & (fold == 0 or len(table) <= _ALL_FOLDS_UP_TO_ROWS)]

    def training(self, fold: int, kind: type[Training] = Training) -> Training:
        """Models that see no label of the fold's molecules, in any table."""
        barred = set(self._fold_by_key.index[self._fold_by_key == fold])
        # Standardising can change a mis-drawn molecule's key, so both keys are barred.
        barred |= {skeleton_key(mol) for name in MODELS for mol in _mols(self.rows(name, fold))}
        return kind(self.measurements.without(barred), self.work / f"{self.split}-network-{fold}.zip")

    def score(self, names: list[str], fold: int) -> dict[str, pd.DataFrame]:
        """The fold's rows of each table, with `predicted`, `low`, `high` and `domain`."""
        paths = {n: self.work / f"{self.split}-{n}-{fold}.csv" for n in names if len(self.rows(n, fold))}
        missing = [name for name, path in paths.items() if not path.exists()]
        models = self.training(fold) if missing else None
        for name in missing:
            _keep(predicted_rows(MODELS[name], self.rows(name, fold), models), paths[name])
            log.info("scored %s fold %d of %s", self.split, fold, name)
        return {name: pd.read_csv(path) for name, path in paths.items()}

    def predictions(self, names: list[str]) -> dict[str, pd.DataFrame]:
        """The same for all folds."""
        folds = [self.score(names, fold) for fold in range(FOLDS)]
        return {
            name: pd.concat([each[name] for each in folds if name in each], ignore_index=True)
            for name in names
        }


def _keep(table: pd.DataFrame, path: Path) -> None:
    with atomic_path(path) as scratch:
        table.to_csv(scratch, index=False)


def _mols(table: pd.DataFrame) -> list[Chem.Mol]:
    return [read_structure(text, "smiles").mol for text in table["smiles"]]


def predicted_rows(model: str, table: pd.DataFrame, models: Models) -> pd.DataFrame:
    """`table` with what the model of that name says, withheld or not."""
    compounds = Compounds.of(_mols(table))
    estimates = Estimates(compounds, models)
    if "loading_density" in table:
        density = Estimate.exact(table["loading_density"].to_numpy())
        detonation = Detonation(compounds, estimates.hf_solid, density, models)
        found = getattr(detonation, model)
        plain = {"velocity": "velocity_km_s", "pressure": "pressure_gpa"}.get(model)
        pairs = zip(detonation.released, density.value, strict=True)
        table = table.assign(
            plain=[getattr(each, plain)(rho) if plain else each.heat_kj_kg for each, rho in pairs]
        )
    else:
        found = getattr(estimates, model)
    found = found.mapped(np.log10) if model == "h50" else found
    return table.assign(
        predicted=found.value,
        low=found.low,
        high=found.high,
        domain=found.domain,
        nitro=compounds.has_nitro,
    )

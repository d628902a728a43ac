"""Score `predict --level xtb` on the fixed folds: `python -m benchmarks.quantum_accuracy SCORING WORK`.

Each fold's models are fitted without any label of that fold's molecules. Withheld numbers are scored too.
The folder WORK keeps each fold's network, as that of `benchmarks.accuracy` does.
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.held_out import Folds
from enerprop.descriptors.quantum import results
from enerprop.descriptors.quantum.common import CalculationError
from enerprop.descriptors.quantum.levels import QUICK, inchikey
from enerprop.molecules.structures import read_structure
from enerprop.properties.compounds import Compounds
from enerprop.properties.estimates import Estimates
from enerprop.validation.folds import FOLDS
from training.measurements import load_measurements
from training.xtb_descriptors import read_terms
from training.xtb_enthalpy import XtbTraining

TABLES = ("hf_gas", "hf_solid", "hf_solid_energetic")


def scored(training: XtbTraining, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with both levels' estimates. Where xTB fails, the graph level's number is scored."""
    structures = [read_structure(smiles, "smiles") for smiles in rows["smiles"]]
    outcomes = [
        read_terms().get(inchikey(each.smiles)) or results.outcomes([results.job_for(each, QUICK)])[0]
        for each in structures
    ]
    graph = Estimates(Compounds.of([each.mol for each in structures]), training)
    gas = training.hf_gas_xtb.estimate(graph.compounds, outcomes, graph.hf_gas.value)
    rows = rows.assign(failed=[isinstance(outcome, CalculationError) for outcome in outcomes])
    phases = []
    for is_gas, plain, xtb in ((True, graph.hf_gas, gas), (False, graph.hf_solid, graph.solid_from(gas))):
        both = rows.assign(graph=plain.value, xtb=xtb.value, low=xtb.low, high=xtb.high, domain=xtb.domain)
        phases.append(both[(rows["table"] == "hf_gas") == is_gas])
    return pd.concat(phases)


def summary(rows: pd.DataFrame) -> pd.Series:
    shown = rows[rows["domain"] != "outside"]
    return pd.Series(
        {
            "rows": len(rows),
            "xTB failed": rows["failed"].sum(),
            "withheld": len(rows) - len(shown),
            "MAE graph": (rows["graph"] - rows["value"]).abs().mean(),
            "MAE xtb": (rows["xtb"] - rows["value"]).abs().mean(),
            "MAE shown": (shown["xtb"] - shown["value"]).abs().mean(),
            "covered %": 100 * shown["value"].between(shown["low"], shown["high"]).mean(),
            "median width": (shown["high"] - shown["low"]).median(),
        }
    )


def main(scoring: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    folds, parts = Folds(load_measurements(), scoring, "fixed", work), []
    for fold in range(FOLDS):
        rows = pd.concat(folds.rows(name, fold).assign(table=name) for name in TABLES)
        parts.append(scored(folds.training(fold, XtbTraining), rows))
    print(pd.concat(parts, ignore_index=True).groupby("table").apply(summary).round(1).to_string())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""Save a small file of every stored format, with this release's answers from it.

Run `python -m tests.stored.save tests/stored/VERSION` for a release that adds or changes a format, and never
again for that folder. The structures are enumerated and the labels computed, so no row is a third party's.
"""

import os
import shutil
import sys
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem import Crippen, Descriptors

import enerprop

ENDS = ("O", "N", "Cl", "F", "OC(=O)", "[O-][N+](=O)")
CHAINS = ("CC", "CCC", "CCCC", "CCCCC", "CC(C)C", "CCC(C)C", "CCCCCC", "C1CCCC1", "c1ccccc1", "Cc1ccccc1")
# Trained on, new but alike, at the edge, and outside for each kind of reason.
QUERIES = (
    *("OCCCC", "ClCc1ccccc1", "[O-][N+](=O)CCC", "FCCCC(C)C", "NC1CCCCC1", "OCCCCCCCC", "OCCCCCl"),
    *("Cc1ccc(N)cc1", "OC(=O)CCC[N+](=O)[O-]", "CCOCC", "CCCCOOCC", "CCCBr", "O" + "C" * 40, "[Na+].[Cl-]"),
)
QUANTUM_QUERIES = ("OCCC", "FCC", "NCCO", "[Na+].[Cl-]")
BOND_QUERIES = ("OCCCC", "NCC(C)CC", "FCCO", "CCCBr")
SMALL_NETWORK = {"WIDTH": 8, "LAYERS": 1}
EQUATION = {"selection": "stepwise", "max_descriptors": 4}
OPTIONS = {
    "auto_gp": {"method": "auto"},
    "auto_trees": {"method": "auto"},
    "qspr_pls": {"method": "qspr", **EQUATION},
    "qspr_mlr": {"method": "qspr", "regression": "mlr", **EQUATION},
    "qspr_own_columns": {"method": "qspr", "descriptors": "mass,tpsa,heavy", **EQUATION},
    "qraspr": {"method": "qraspr", **EQUATION},
    "coral": {"method": "coral", "threshold": 2, "epochs": 10},
}
QUANTUM_GRIDS = {
    "qc_ridge": {"ridge": {"alpha": [1.0]}},
    "qc_kernel": {"kernel ridge": {"alpha": [0.01], "gamma": [0.016]}},
    "qc_mlp": {"mlp": {"alpha": [0.3], "hidden_layer_sizes": [(8,)]}},
}


def compounds(smiles):
    """With three descriptors, and a label: Crippen's log P with noise."""
    mols = [Chem.MolFromSmiles(text) for text in smiles]
    noise = np.random.default_rng(0).normal(0, 0.1, len(mols))
    columns = {"mass": Descriptors.MolWt, "tpsa": Descriptors.TPSA, "heavy": Descriptors.HeavyAtomCount}
    return pd.DataFrame(
        {
            "smiles": smiles,
            **{name: list(map(describe, mols)) for name, describe in columns.items()},
            "y": list(map(Crippen.MolLogP, mols)) + noise,
        }
    ).round(3)


def reactions():
    """Each distinct cleavage of some small molecules, with a made-up energy."""
    found = enerprop.bonds([end + chain for end, chain in product(("O", "N", "F"), CHAINS[:7])])
    base = found.bond_type.map({"C-C": 3.8, "C-H": 4.2, "C-O": 4.0, "C-N": 3.6}).fillna(4.6)
    energy = (base - 0.02 * found.fragment1.str.count("C")).round(2)
    columns = {"canonical_smiles": "reactant", "fragment1": "product1", "fragment2": "product2"}
    return found[list(columns)].rename(columns=columns).assign(y=energy)


def save_answers(folder, name, found, inputs):
    columns = [*inputs, *(column for column in found if column.startswith("y_predicted"))]
    found[columns].to_csv(folder / f"{name}.csv", index=False)


def save_model(folder, name, table, queries, **options):
    model = folder / f"{name}.model"
    for extra in enerprop.train(table, "y", output=model, **options).files[1:]:
        extra.unlink()
    queries = compounds(list(queries)).drop(columns="y")
    save_answers(folder, name, enerprop.predict(queries, model=model, properties="formula"), queries)


def save_property_models(folder):
    table = compounds([end + chain for end, chain in product(ENDS, CHAINS)])
    for name, options in OPTIONS.items():
        most_rows = 10 if name == "auto_trees" else len(table)
        with patch.multiple("enerprop.methods.auto", _GAUSSIAN_PROCESS_ROWS=most_rows, _TREE_ROUNDS=20):
            save_model(folder, name, table, QUERIES, **options)


def save_quantum(folder):
    table = compounds([end + chain for end, chain in product(ENDS, ("C", "CC", "CCC", "C(C)C", "C1CC1"))])
    for name, grid in QUANTUM_GRIDS.items():
        with patch("enerprop.methods.pca_mlp.GRIDS", grid):
            save_model(folder, name, table, QUANTUM_QUERIES, method="qc")
    with patch.dict(os.environ, ENERPROP_CACHE=str(folder / "cache")):
        enerprop.predict(list(QUANTUM_QUERIES), model=folder / "qc_ridge.model", properties="formula")


def save_bondnet(folder):
    table, model = folder / "reactions.csv", folder / "bondnet.model"
    reactions().to_csv(table, index=False)
    with patch.multiple("enerprop.methods.bondnet.fitting", **SMALL_NETWORK):
        enerprop.train(table, "y", "bondnet", model, epochs=5)
        # A run that is stopped between its two networks leaves its checkpoint in the cache.
        with (
            patch.dict(os.environ, ENERPROP_CACHE=str(folder / "cache")),
            patch("enerprop.methods.bondnet.fitting.evaluate", side_effect=KeyboardInterrupt),
            suppress(KeyboardInterrupt),
        ):
            enerprop.train(table, "y", "bondnet", folder / "never.model", epochs=5)
    found = enerprop.bonds(pd.DataFrame({"smiles": BOND_QUERIES}), model=model)
    save_answers(folder, "bondnet", found, ["smiles", "atom1", "atom2"])


if __name__ == "__main__":
    destination = Path(sys.argv[1])
    with TemporaryDirectory() as cache, TemporaryDirectory() as scratch:
        os.environ["ENERPROP_CACHE"] = cache
        for save in (save_property_models, save_quantum, save_bondnet):
            save(Path(scratch))
        shutil.copytree(scratch, destination)

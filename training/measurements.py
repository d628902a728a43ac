"""The cleaned tables that the property models are fitted to, with their molecules described once."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from rdkit import Chem

import enerprop
from enerprop.datasets import crystals, energetics
from enerprop.datasets.handbooks import handbook
from enerprop.molecules.groups import find_groups
from enerprop.properties.compounds import Compounds
from enerprop.storage import cache_dir

_READ_BY = ("datasets/c*.py", "datasets/energetics.py", "datasets/handbooks.py", "descriptors/graph.py")
_READ_BY += ("descriptors/stacks.py", "molecules/*.py", "molecules/groups.toml")
_FROM_HANDBOOKS = (
    "hf_gas",
    "hf_liquid",
    "hf_solid",
    "sublimation",
    "vaporisation",
    "boiling",
    "liquid_density",
)


@dataclass(frozen=True)
class Measurements:
    """Tables by name. Their `row` column points into `described`."""

    tables: dict[str, pd.DataFrame]
    described: Compounds

    def compounds(self, table: pd.DataFrame) -> Compounds:
        """The molecules of a table."""
        return self.described.take(table["row"].to_numpy())

    def without(self, keys: set[str]) -> "Measurements":
        """With no label of these molecules in any table."""
        return Measurements(
            {name: t[~t["key"].isin(keys)] for name, t in self.tables.items()}, self.described
        )


def load_measurements() -> Measurements:
    """Clean every source. That takes minutes, so it is cached until the code that does it changes."""
    package = Path(enerprop.__file__).parent
    code = b"".join(path.read_bytes() for pattern in _READ_BY for path in sorted(package.glob(pattern)))
    return Memory(cache_dir() / "training", verbose=0).cache(_cleaned)(sha256(code).hexdigest())


def _cleaned(code_version: str) -> Measurements:
    tables = {name: handbook(name) for name in _FROM_HANDBOOKS}
    tables |= {name: energetics.muravyev2022(name) for name in ("hf", "velocity", "pressure", "heat")}
    tables["density"] = pd.concat([crystals.he2026(), crystals.deepcsp(), energetics.muravyev2022("density")])
    tables["melting"] = pd.concat([crystals.bradley2014(), handbook("melting")])
    tables["decomposition"] = energetics.heatresist2023()
    tables["h50"] = pd.concat([energetics.mathieu2020(), energetics.marrs2023()])
    smiles = np.unique(np.concatenate([table["smiles"].to_numpy(object) for table in tables.values()]))
    rows = {text: row for row, text in enumerate(smiles)}
    tables = {name: t.assign(row=t["smiles"].map(rows)).reset_index(drop=True) for name, t in tables.items()}
    mols = [Chem.MolFromSmiles(text) for text in smiles]
    return Measurements(tables, Compounds.of(mols, list(map(find_groups, mols))))

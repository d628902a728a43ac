"""A user's model on disk."""

from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd

from enerprop.descriptors.vocabulary import Vocabulary
from enerprop.errors import InputError
from enerprop.methods.additive import AdditiveModel
from enerprop.methods.additive_gp import AdditiveGP
from enerprop.methods.additive_trees import AdditiveTrees
from enerprop.methods.fitted.auto import FittedAuto
from enerprop.methods.fitted.coral import FittedCoral
from enerprop.methods.fitted.linear import FittedLinear, FittedPls
from enerprop.methods.fitted.pca import FittedPca, Learned, Reduction
from enerprop.methods.fitted.qspr import FittedQRaspr, FittedQspr
from enerprop.methods.fitted.read_across import Neighbours
from enerprop.methods.smooth import Smooth
from enerprop.methods.trees import Trees
from enerprop.molecules.structures import read_structure
from enerprop.properties.domain import Domain
from enerprop.properties.trust import Trust
from enerprop.records import load_record, save_record
from enerprop.validation.intervals import Interval
from enerprop.validation.metrics import Floats
from enerprop.workbench.curation import Dataset
from enerprop.workbench.features import (
    CoralCounts,
    DescriptorPool,
    GraphCounts,
    OwnColumns,
    QuantumDescriptors,
)
from enerprop.workbench.model import LeverageTrust, StructureTrust, UserModel

_KIND, _VERSION = "user model", 1
# Users' files hold the names of these classes and of their fields, so a rename needs a conversion here.
_CLASSES = (
    *(UserModel, StructureTrust, LeverageTrust, Trust, Domain, Interval, Vocabulary),
    *(DescriptorPool, OwnColumns, CoralCounts, GraphCounts, QuantumDescriptors),
    *(AdditiveGP, AdditiveTrees, AdditiveModel, Smooth, Trees, Reduction, Learned),
)
# An estimator comes back without its `fit`.
_ESTIMATORS = {
    "Auto": FittedAuto,
    "Coral": FittedCoral,
    "Mlr": FittedLinear,
    "PcaRegressor": FittedPca,
    "Pls": FittedPls,
    "QRaspr": FittedQRaspr,
    "Qspr": FittedQspr,
    "QuantumRegressor": FittedPca,  # PcaRegressor's name in 0.1.0
    "RasprDescriptors": Neighbours,
}
_PROBE_ROWS = 12
_PROBE_TOLERANCE = 0.02  # of the standard deviation of the target


def versions() -> dict[str, str]:
    """What descriptors and canonical SMILES depend on."""
    return {name: metadata.version(name) for name in ("enerprop", "rdkit")}


def _answers(model: UserModel, smiles: list[str], columns: dict[str, Floats]) -> Floats:
    """Value, low and high for each compound, inside the domain or not."""
    if isinstance(model.features, QuantumDescriptors):  # too slow to run at every start
        return np.empty(0)
    structures = [read_structure(text, "smiles") for text in smiles]
    matrix = model.features.describe(structures, pd.DataFrame(columns), model.names).matrix
    found = model.estimate(matrix, model.compounds(structures))
    return np.array([found.value, found.low, found.high])


def save_model(path: Path, model: UserModel, dataset: Dataset) -> None:
    """Write the model, with a few of the user's compounds and its answers for them, to check at loading."""
    rows = np.linspace(0, len(dataset.y) - 1, _PROBE_ROWS).astype(int)
    smiles = [found.smiles for row in rows if model.needs_structures and (found := dataset.structures[row])]
    columns = {name: dataset.descriptors[name].to_numpy()[rows] for name in model.columns}
    probe = {"smiles": smiles, "columns": columns, "answers": _answers(model, smiles, columns)}
    probe["tolerance"] = _PROBE_TOLERANCE * dataset.y.std()
    save_record(path, _KIND, {"version": _VERSION, "made_with": versions(), "probe": probe, "model": model})


def load_model(path: str | Path) -> UserModel:
    """Read a model that `train` saved. No code in the file can run."""
    record = load_record(Path(path), _KIND, _CLASSES, _ESTIMATORS)
    try:
        if record["version"] > _VERSION:
            raise InputError(f"{path} was saved by a newer enerprop; upgrade to open it")
        model, probe = UserModel(**vars(record["model"])), record["probe"]
        answers = _answers(model, probe["smiles"], probe["columns"])
        if not np.allclose(answers, probe["answers"], rtol=0, atol=probe["tolerance"]):
            made_with = " and ".join(f"{name} {version}" for name, version in record["made_with"].items())
            raise InputError(
                f"{path} no longer gives the answers it was saved with. Either it is damaged, or "
                f"descriptors have changed since {made_with}; install those versions, or train it again"
            )
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged or needs a newer enerprop ({error!r})") from error
    return model

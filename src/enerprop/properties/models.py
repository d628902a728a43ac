"""The shipped models, one file each in weights/."""

from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from enerprop.descriptors.graph import Array
from enerprop.descriptors.vocabulary import Vocabulary
from enerprop.methods.additive import AdditiveModel
from enerprop.methods.additive_gp import AdditiveGP
from enerprop.methods.additive_trees import AdditiveTrees
from enerprop.methods.networks.runtime import Runtime
from enerprop.methods.physical_gp import PhysicalGP
from enerprop.methods.smooth import Smooth
from enerprop.methods.terms import Slopes
from enerprop.methods.trees import Trees
from enerprop.properties.blend import Blend
from enerprop.properties.domain import Domain
from enerprop.properties.energetic_limits import EnergeticLimits
from enerprop.properties.trust import Trust
from enerprop.records import load_record, save_record
from enerprop.validation.intervals import Interval

WEIGHTS = Path(__file__).parent / "weights"
NETWORK = WEIGHTS / "network.zip"
_KIND, _NETWORK_KIND = "property model", "property network"


@dataclass(frozen=True)
class Model:
    """A learner, how far to trust it, and a histogram of the measurements behind it."""

    learner: Any  # None for the solid enthalpy, which is a difference of two others
    trust: Trust
    histogram: tuple[NDArray[np.int64], Array]  # counts and bin edges, in the output column's unit

    def save(self, name: str, folder: Path = WEIGHTS) -> None:
        """Write the model's file."""
        save_record(folder / f"{name}.zip", _KIND, self)


@cache
def shipped_model(name: str) -> Model:
    """Load a shipped model, once."""
    learners = (AdditiveGP, AdditiveModel, AdditiveTrees, PhysicalGP, Slopes, Smooth, Trees, Vocabulary)
    classes = (Model, Blend, Trust, Interval, Domain, EnergeticLimits, *learners)
    model: Model = load_record(WEIGHTS / f"{name}.zip", _KIND, classes)
    return model


def save_network(path: Path, network: Runtime) -> None:
    save_record(path, _NETWORK_KIND, network)


def load_network(path: Path) -> Runtime:
    network: Runtime = load_record(path, _NETWORK_KIND, [Runtime])
    return network


class Models(Protocol):
    """A network, and the models that were fitted on it."""

    @property
    def network(self) -> Runtime: ...

    def model(self, name: str) -> Model: ...


class _Shipped:
    model = staticmethod(shipped_model)

    @cached_property
    def network(self) -> Runtime:
        return load_network(NETWORK)


SHIPPED: Models = _Shipped()


@cache
def model_versions() -> dict[str, str]:
    """A short checksum of each weights file, by name."""
    return {path.stem: sha256(path.read_bytes()).hexdigest()[:10] for path in sorted(WEIGHTS.glob("*.zip"))}

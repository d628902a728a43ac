"""The methods of `train`: for each, its features, its estimator and its part of the report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

from enerprop.errors import InputError
from enerprop.methods.auto import Auto
from enerprop.methods.coral import Coral, TargetFunction
from enerprop.methods.fitted.read_across import Similarity
from enerprop.methods.pca_mlp import PcaRegressor
from enerprop.methods.qraspr import QRaspr
from enerprop.methods.qspr import Qspr, Regression
from enerprop.methods.selection import Selection
from enerprop.workbench import report_coral, report_equation, report_learned
from enerprop.workbench.features import (
    CoralCounts,
    DescriptorPool,
    Features,
    GraphCounts,
    OwnColumns,
    QuantumDescriptors,
)
from enerprop.workbench.page import Page
from enerprop.workbench.run import Run

_CHOICES = {
    "selection": get_args(Selection),
    "regression": get_args(Regression),
    "similarity": ("best", *get_args(Similarity)),
    "target_function": get_args(TargetFunction),
}
_LARGEST = {"max_descriptors": 100, "threshold": 100, "epochs": 1000}
_EQUATION_OPTIONS = ("descriptors", "selection", "regression", "max_descriptors")


@dataclass(frozen=True)
class Recipe:
    summary: str
    features: Features
    estimator: Callable[..., Any]
    describe: Callable[[Page, Run], None]
    options: tuple[str, ...] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    split: str = "sorted"
    shuffles: int = 10
    # An equation is published with its statistics, so it stays as validated. Other models gain from every
    # row.
    refit: bool = False


RECIPES = {
    "auto": Recipe(
        "The learners of enerprop's own models: contributions of atom environments and counts, with a "
        "Gaussian process or boosted trees on top.",
        GraphCounts(),
        Auto,
        report_learned.describe_auto,
        shuffles=3,
        refit=True,
    ),
    "qspr": Recipe(
        "QSPR: a linear equation in a few descriptors, chosen after near-constant and inter-correlated "
        "ones are dropped.",
        DescriptorPool(),
        Qspr,
        report_equation.describe,
        _EQUATION_OPTIONS,
    ),
    "qraspr": Recipe(
        "q-RASPR: descriptors are chosen as for a QSPR, 18 read-across descriptors are computed in their "
        "space, and the equation's terms are chosen among both kinds.",
        DescriptorPool(),
        QRaspr,
        report_equation.describe,
        (*_EQUATION_OPTIONS, "similarity"),
    ),
    "coral": Recipe(
        "CORAL: Monte Carlo optimisation of the weights of attributes of the canonical SMILES and of the "
        "graph.",
        CoralCounts(),
        Coral,
        report_coral.describe,
        ("target_function", "threshold", "epochs"),
        defaults={"search": True},
        split="random",
        shuffles=5,
    ),
    "qc": Recipe(
        "Quantum-chemical descriptors, a correlation filter, principal components, and the best of linear, "
        "ridge, kernel ridge and neural-network regression.",
        QuantumDescriptors("xtb"),
        PcaRegressor,
        report_learned.describe_quantum,
        ("level",),
        shuffles=3,
        refit=True,
    ),
}


def check_options(method: str, allowed: tuple[str, ...], options: Mapping[str, Any]) -> None:
    """An option that would be ignored is an error."""
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name not in allowed:
            others = " or ".join(key for key, recipe in RECIPES.items() if name in recipe.options)
            raise InputError(f"{flag} does not apply to --method {method}" + f"; use {others}" * bool(others))
        if name in _CHOICES and value not in _CHOICES[name]:
            raise InputError(f"{flag} must be one of {', '.join(_CHOICES[name])}, not '{value}'")
        if name in _LARGEST and not (isinstance(value, int) and 1 <= value <= _LARGEST[name]):
            raise InputError(f"{flag} must be a whole number from 1 to {_LARGEST[name]}, not {value}")


def configure(method: str, options: Mapping[str, Any], seed: int) -> tuple[Recipe, Features, Any]:
    """The recipe, with its features and an unfitted estimator as the user's options have them."""
    if method not in RECIPES:
        raise InputError(f"the method must be one of {', '.join(RECIPES)} or bondnet, not '{method}'")
    recipe = RECIPES[method]
    check_options(method, recipe.options, options)
    settings, features = {**recipe.defaults, **options}, recipe.features
    if settings.pop("descriptors", None):
        features = OwnColumns()
    if "level" in settings:
        features = QuantumDescriptors(settings.pop("level"))
    if settings.keys() & {"threshold", "epochs"}:
        settings["search"] = False
    return recipe, features, recipe.estimator(random_state=seed, **settings)

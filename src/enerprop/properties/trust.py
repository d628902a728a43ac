"""How far to trust a model's numbers: its interval and its domain, fitted to held-out errors."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from enerprop.descriptors.graph import Array, GraphFeatures
from enerprop.descriptors.vocabulary import Vocabulary
from enerprop.properties.compounds import Compounds
from enerprop.properties.domain import Domain
from enerprop.properties.energetic_limits import EDGE_WIDENING, EnergeticLimits
from enerprop.validation.familiarity import examples, strangeness
from enerprop.validation.intervals import Interval


@dataclass(frozen=True)
class Estimate:
    """One property of several molecules. The numbers are there even where they must be withheld."""

    value: Array
    low: Array
    high: Array
    domain: list[str]
    reasons: list[str]  # why the number is withheld, or ""

    @classmethod
    def exact(cls, values: Array) -> "Estimate":
        """Values that are given, not predicted."""
        return cls(values, values, values, ["inside"] * len(values), [""] * len(values))

    def unless_given(self, given: Array) -> "Estimate":
        """The `given` values where they are not NaN, and these estimates elsewhere."""
        exact, missing = Estimate.exact(given), np.isnan(given)
        value, low, high, domain, reasons = (
            np.where(missing, own, other)
            for own, other in zip(vars(self).values(), vars(exact).values(), strict=True)
        )
        return Estimate(value, low, high, domain.tolist(), reasons.tolist())

    def mapped(self, function: Callable[[Array], Array]) -> "Estimate":
        """The same on another scale; `function` may rise or fall."""
        ends = function(self.low), function(self.high)
        return replace(self, value=function(self.value), low=np.minimum(*ends), high=np.maximum(*ends))

    def withheld(self, reasons: list[str]) -> "Estimate":
        """With further reasons to withhold; a molecule keeps its first."""
        merged = [own or other for own, other in zip(self.reasons, reasons, strict=True)]
        domain = ["outside" if reason else label for reason, label in zip(merged, self.domain, strict=True)]
        return replace(self, domain=domain, reasons=merged)

    def at_edge(self, rows: Iterable[bool]) -> "Estimate":
        """With those of these rows that were `inside` moved to `edge`."""
        pairs = zip(self.domain, rows, strict=True)
        return replace(self, domain=["edge" if moved and own == "inside" else own for own, moved in pairs])

    @property
    def shown(self) -> Array:
        """The values, NaN where withheld."""
        return np.where([bool(reason) for reason in self.reasons], np.nan, self.value)


def _difficulty(features: GraphFeatures, strange: Array) -> tuple[Array, Array]:
    """What the interval's width depends on: what is unfamiliar in the molecule, and what kind it is."""
    size = features.heavy_atoms
    not_chno = size - features.count("C") - features.count("N") - features.count("O")
    unfamiliarity = [*np.log(strange.T / size + 0.01), np.sqrt(not_chno)]
    traits = [
        np.log(size),
        3 * features.count("C") / size,
        np.sqrt(features.count("N+")),
        np.sqrt(features.count("donor H")),
    ]
    return np.column_stack(unfamiliarity), np.column_stack(traits)


def _novelty(features: GraphFeatures, strange: Array) -> Array:
    return np.asarray(strange.mean(axis=1) / features.heavy_atoms)


@dataclass(frozen=True)
class Trust:
    """All that a model needs to give its interval and domain."""

    vocabulary: Vocabulary
    interval: Interval
    domain: Domain

    @classmethod
    def fit(
        cls,
        compounds: Compounds,
        errors: Array,
        least_group_examples: Mapping[str, int] | None = None,
        least_with_element: int = 0,
    ) -> "Trust":
        """`errors` are true minus held-out values for the training molecules, NaN where there is none.

        With `least_group_examples`, the model speaks only of energetic compounds whose groups it knows.
        """
        features = compounds.features
        vocabulary = Vocabulary.of(features)
        strange = strangeness(features, examples(vocabulary, features, trained_on=True))
        unfamiliarity, traits = _difficulty(features, strange)
        known = np.isfinite(errors)
        interval = Interval.fit(errors[known], unfamiliarity[known], traits[known])
        limits = None
        if least_group_examples:
            below, above = interval.margins(unfamiliarity, traits)
            scores = errors / np.where(errors < 0, below, above)
            limits = EnergeticLimits.fit(
                compounds.take(np.flatnonzero(known)), scores[known], least_group_examples
            )
        return cls(
            vocabulary,
            interval,
            Domain.fit(compounds, _novelty(features, strange), limits, least_with_element),
        )

    def estimate(self, compounds: Compounds, values: Array) -> Estimate:
        """`values` with their intervals and domains."""
        features = compounds.features
        seen = examples(self.vocabulary, features)
        strange = strangeness(features, seen)
        below, above = self.interval.margins(*_difficulty(features, strange))
        new_atom: NDArray[np.bool_] = np.bincount(features.owners, seen[:, 0] == 0, len(features)) > 0
        domain, reasons = self.domain.judge(compounds, _novelty(features, strange), new_atom)
        limits = self.domain.energetic
        widening = limits.widening(compounds) if limits else np.ones(len(values))
        estimate = Estimate(values, values - widening * below, values + widening * above, domain, reasons)
        return estimate.at_edge(widening > EDGE_WIDENING)

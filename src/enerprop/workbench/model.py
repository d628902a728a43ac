"""A model of the user's property: its features, its estimator, and how far to trust it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from enerprop.properties.compounds import Compounds
from enerprop.properties.trust import Estimate, Trust
from enerprop.validation.distance_to_model import Distance
from enerprop.validation.intervals import Interval
from enerprop.validation.metrics import Floats
from enerprop.workbench.features import Features, Matrix, OwnColumns, Structures, mols_of, take

# Past a method's own limit a compound is at the edge, and past this multiple of it, outside.
OUTSIDE_FACTOR = 2
LEAST_WITH_GROUP = 3


def _serious_groups(compounds: Compounds) -> list[dict[str, str]]:
    """For each compound, the key and name of each reactive group that is more than mild."""
    return [
        {m.group.key: m.group.name for m in found if m.group.concern != "mild"} for found in compounds.groups
    ]


@dataclass(frozen=True)
class StructureTrust:
    """The interval and domain of the shipped models, and no number for an unfamiliar reactive group.

    An equation in a few descriptors cannot see a peroxide if its training set had none.
    """

    trust: Trust
    groups: list[str]

    @classmethod
    def fit(cls, compounds: Compounds, errors: Floats) -> "StructureTrust":
        counts = Counter(key for found in _serious_groups(compounds) for key in found)
        return cls(
            Trust.fit(compounds, errors), sorted(key for key, n in counts.items() if n >= LEAST_WITH_GROUP)
        )

    def estimate(self, compounds: Compounds, values: Floats) -> Estimate:
        rare = (
            sorted(name for key, name in found.items() if key not in self.groups)
            for found in _serious_groups(compounds)
        )
        reasons = [
            f"too few training compounds have this group: {', '.join(names)}" if names else ""
            for names in rare
        ]
        return self.trust.estimate(compounds, values).withheld(reasons)


@dataclass(frozen=True)
class LeverageTrust:
    """For a model that sees no structures: an interval that widens with leverage."""

    interval: Interval

    @staticmethod
    def _difficulty(leverage: Distance) -> tuple[Floats, Floats]:
        return np.log(leverage.values / leverage.limit + 0.1)[:, None], np.empty((len(leverage.values), 0))

    @classmethod
    def fit(cls, leverage: Distance, errors: Floats) -> "LeverageTrust":
        known = ~np.isnan(errors)
        return cls(Interval.fit(errors[known], *(part[known] for part in cls._difficulty(leverage))))

    def estimate(self, leverage: Distance, values: Floats) -> Estimate:
        below, above = self.interval.margins(*self._difficulty(leverage))
        return Estimate(values, values - below, values + above, ["inside"] * len(values), [""] * len(values))


def distances_of(estimator: Any, matrix: Matrix) -> Mapping[str, Distance]:
    """The method's own measures of its domain, if it has any."""
    return estimator.distances(matrix) if hasattr(estimator, "distances") else {}


@dataclass(frozen=True)
class UserModel:
    """What `train` saves and `predict --model` uses."""

    target: str
    method: str
    features: Features
    names: list[str]  # the columns that `estimator` takes
    estimator: Any
    trust: StructureTrust | LeverageTrust
    caution: str  # said with every prediction of a model that validated badly

    @property
    def needs_structures(self) -> bool:
        return not isinstance(self.features, OwnColumns)

    @property
    def columns(self) -> list[str]:
        """The columns of the user's table that predictions read."""
        return [] if self.needs_structures else self.names

    def compounds(self, structures: Structures) -> Compounds | None:
        return Compounds.of(mols_of(structures)) if self.needs_structures else None

    def estimate(self, matrix: Matrix, compounds: Compounds | None) -> Estimate:
        """Values, intervals and domains of described rows."""
        values, distances = self.estimator.predict(matrix), distances_of(self.estimator, matrix)
        if isinstance(self.trust, LeverageTrust):
            found = self.trust.estimate(distances["leverage"], values)
        else:
            assert compounds is not None
            found = self.trust.estimate(compounds, values)
        for name, (far, limit) in distances.items():
            reasons = [
                ""
                if value <= OUTSIDE_FACTOR * limit
                else f"{name} is {value:.3g}, against a limit of {limit:.3g}"
                for value in far
            ]
            found = found.at_edge(far > limit).withheld(reasons)
        return found

    def predict(self, structures: Structures, table: pd.DataFrame) -> pd.DataFrame:
        """Columns value, low, high, domain and message, a row for each of `structures` and of `table`.

        Outside the domain the numbers are NaN. A missing structure gets neither a domain nor a message.
        """
        count = len(structures)
        numbers, domains, messages = np.full((count, 3), np.nan), [""] * count, [""] * count
        problems = {}
        rows = np.arange(count)
        if self.needs_structures:
            problems = {
                row: found.unsupported for row, found in enumerate(structures) if found and found.unsupported
            }
            rows = np.array(
                [row for row, found in enumerate(structures) if found and row not in problems], dtype=int
            )
        if len(rows):
            described = self.features.describe([structures[row] for row in rows.tolist()], table, self.names)
            problems |= {int(rows[place]): problem for place, problem in described.problems.items()}
            good = np.setdiff1d(np.arange(len(rows)), list(described.problems))
            rows, matrix = rows[good], take(described.matrix, good)
        if len(rows):
            found = self.estimate(matrix, self.compounds([structures[row] for row in rows.tolist()]))
            numbers[rows] = np.column_stack([found.value, found.low, found.high])
            for row, domain, reason in zip(rows.tolist(), found.domain, found.reasons, strict=True):
                domains[row], messages[row] = domain, self.caution
                if reason:
                    problems[row] = reason
        for row, problem in problems.items():
            numbers[row], domains[row], messages[row] = np.nan, "outside", problem
        return pd.DataFrame(numbers, columns=["value", "low", "high"]).assign(
            domain=domains, message=messages
        )

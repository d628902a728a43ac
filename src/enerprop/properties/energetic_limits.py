"""The further limits of a model that has seen only energetic compounds."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from enerprop.descriptors.graph import Array
from enerprop.molecules.groups import Group
from enerprop.properties.compounds import Compounds

_ENERGETIC_QUANTILE = 0.01
_BALANCE_ALLOWANCE_PCT = 15
_LEAST_WITHOUT_NITRO = 10
# However the data grows: the sensitivity tables say nothing of these.
_NEVER = ("peroxide",)
# Until its examples show otherwise, a group's errors are taken to be half again the usual size.
_PRIOR_WIDENING, _PRIOR_EXAMPLES = 1.5, 3
EDGE_WIDENING, _OUTSIDE_WIDENING = 1.25, 2


@dataclass(frozen=True)
class EnergeticLimits:
    """Which reactive groups the model can be trusted with, and how poor in energy a compound may be."""

    widenings: dict[str, float]  # of the interval, by the key of each group in the training compounds
    untested: list[str]  # the concerns whose groups need no examples
    needs_nitro: bool
    least_balance_pct: float
    least_explosive_share_pct: float

    @classmethod
    def fit(cls, compounds: Compounds, scores: Array, least_examples: Mapping[str, int]) -> "EnergeticLimits":
        """`scores` are held-out errors over the interval's reach. `least_examples` go by concern."""
        sizes = defaultdict(list)
        for found, size in zip(compounds.groups, np.abs(scores) / np.abs(scores).mean(), strict=True):
            for group in {match.group for match in found if match.group.family not in _NEVER}:
                sizes[group].append(size)
        widenings = {
            group.key: float(sum(own) + _PRIOR_WIDENING * _PRIOR_EXAMPLES) / (len(own) + _PRIOR_EXAMPLES)
            for group, own in sizes.items()
            if len(own) >= least_examples.get(group.concern, np.inf)
        }
        shares_pct = compounds.explosive_share_pct
        return cls(
            dict(sorted(widenings.items())),
            [concern for concern, least in least_examples.items() if not least],
            bool((~compounds.has_nitro).sum() < _LEAST_WITHOUT_NITRO),
            float(np.quantile(compounds.oxygen_balance_pct, _ENERGETIC_QUANTILE) - _BALANCE_ALLOWANCE_PCT),
            float(np.quantile(shares_pct[shares_pct > 0], _ENERGETIC_QUANTILE)),
        )

    def _widening(self, group: Group) -> float:
        needs_none = group.concern in self.untested and group.family not in _NEVER
        return self.widenings.get(group.key, _PRIOR_WIDENING if needs_none else np.inf)

    def widening(self, compounds: Compounds) -> Array:
        """How much each molecule's least certain group widens its interval."""
        widest = [max((self._widening(m.group) for m in found), default=1) for found in compounds.groups]
        return np.array(widest, float).clip(1, _OUTSIDE_WIDENING)

    def reasons(self, compounds: Compounds) -> list[str]:
        """Why each molecule is outside these limits, or ""."""
        reasons = []
        traits = compounds.oxygen_balance_pct, compounds.explosive_share_pct, compounds.has_nitro
        for found, balance_pct, share_pct, has_nitro in zip(compounds.groups, *traits, strict=True):
            untested = sorted({m.group.name for m in found if self._widening(m.group) > _OUTSIDE_WIDENING})
            if share_pct and untested:
                reasons.append(f"the model is not validated for this group: {', '.join(untested)}")
            elif balance_pct < self.least_balance_pct or share_pct < self.least_explosive_share_pct:
                reasons.append("the model knows only compounds richer in explosive groups and oxygen")
            elif self.needs_nitro and not has_nitro:
                reasons.append("the model knows only nitro compounds")
            else:
                reasons.append("")
        return reasons

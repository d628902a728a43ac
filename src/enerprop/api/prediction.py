"""All that can be said of some rows, each part worked out when first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from enerprop.api.given import Given
from enerprop.descriptors.graph import Array
from enerprop.errors import StructureError
from enerprop.hazard import Assessment, Dsc, assess
from enerprop.molecules.structures import Structure
from enerprop.properties.catalogue import HEAT, HF_GAS, HF_SOLID, MELTING, PRESSURE, VELOCITY, Property
from enerprop.properties.compounds import Compounds
from enerprop.properties.detonation import Detonation
from enerprop.properties.estimates import Estimates
from enerprop.properties.references import Measurement, references
from enerprop.properties.trust import Estimate
from enerprop.tables.inputs import Entry

if TYPE_CHECKING:
    from enerprop.properties.bonds import WeakestBond

_ROOM_C = 25
_MEASUREMENT_SPREAD_K = 2


@dataclass(frozen=True)
class Settings:
    """The options that change the numbers."""

    loading_fraction: float = 1.0
    level: str = "graph"


class Prediction:
    """`structures`, `errors` and `assessments` have one item a row.

    Everything else has one for each of the rows in `modelled`: the single, neutral molecules.
    """

    def __init__(self, rows: Sequence[tuple[Entry, Given]], settings: Settings) -> None:
        self.settings, self.given = settings, [given for _, given in rows]
        self.structures: list[Structure | None] = []
        self.errors: list[str] = []
        self._measured: dict[Property, list[Measurement | None]] = {}
        for entry, _ in rows:
            try:
                structure, error = entry.read(), ""
            except StructureError as problem:
                structure, error = None, str(problem)
            self.structures.append(structure)
            self.errors.append(error)
        self.modelled = [row for row, found in enumerate(self.structures) if found and not found.unsupported]
        self.molecules = [found for found in self.structures if found and not found.unsupported]

    @cached_property
    def _estimates(self) -> Estimates:
        mols = [found.mol for found in self.molecules]
        return Estimates(Compounds.of(mols, (found.groups for found in self.molecules)))

    @cached_property
    def _enthalpies(self) -> dict[Property, Estimate]:
        if self.settings.level == "graph":
            return {HF_GAS: self._estimates.hf_gas, HF_SOLID: self._estimates.hf_solid}
        from enerprop.properties.xtb import gas_enthalpy

        gas = gas_enthalpy(self.molecules, self._estimates, 1)
        return {HF_GAS: gas, HF_SOLID: self._estimates.solid_from(gas)}

    def estimate(self, wanted: Property) -> Estimate:
        """One learned property."""
        if wanted in (HF_GAS, HF_SOLID):
            return self._enthalpies[wanted]
        found: Estimate = getattr(
            self.detonation if wanted in (VELOCITY, PRESSURE, HEAT) else self._estimates, wanted.model
        )
        return found

    def measured(self, wanted: Property) -> list[Measurement | None]:
        """The published value of each molecule, where one is at hand."""
        if wanted not in self._measured:
            table = references(wanted.model)
            self._measured[wanted] = [table.measured(found) if table else None for found in self.molecules]
        return self._measured[wanted]

    @cached_property
    def states(self) -> list[str]:
        """`solid`, `not_solid` or `uncertain` at 25 °C."""
        melting, states = self._estimates.melting, []
        for index, known in enumerate(self.measured(MELTING)):
            low, high = (
                (-np.inf, np.inf) if melting.reasons[index] else (melting.low[index], melting.high[index])
            )
            if known:
                low, high = known.value - _MEASUREMENT_SPREAD_K, known.value + _MEASUREMENT_SPREAD_K
            states.append("solid" if low > _ROOM_C else "not_solid" if high < _ROOM_C else "uncertain")
        return states

    def _given(self, name: str) -> Array:
        return np.array([self.given[row].values.get(name, np.nan) for row in self.modelled])

    def _unless_given(self, estimate: Estimate, name: str) -> Estimate:
        """A value that could not be read must not be replaced by a prediction."""
        unread = [
            f"{name} could not be used" if name in self.given[row].problems else "" for row in self.modelled
        ]
        return estimate.unless_given(self._given(name)).withheld(unread)

    @cached_property
    def _hf_condensed(self) -> Estimate:
        return self._unless_given(self.estimate(HF_SOLID), "given_hf_solid_kj_mol")

    @cached_property
    def detonation(self) -> Detonation:
        """At the given loading density, or at the loading fraction of the crystal density."""
        needs_density = "it is not solid at 25 °C, so give its density as given_loading_density_g_cm3"
        crystal = self._estimates.density
        pairs = zip(self.states, crystal.reasons, strict=True)
        crystal = replace(
            crystal, reasons=[needs_density if state == "not_solid" else own for state, own in pairs]
        )
        crystal = self._unless_given(crystal, "given_crystal_density_g_cm3")
        loaded = crystal.mapped(lambda density: density * self.settings.loading_fraction)
        loaded = self._unless_given(loaded, "given_loading_density_g_cm3")
        return Detonation(self._estimates.compounds, self._hf_condensed, loaded)

    @cached_property
    def weakest(self) -> "list[WeakestBond]":
        """The weakest bond, or why it cannot be named."""
        from enerprop.properties.bonds import weakest_bonds

        return weakest_bonds(
            [found.mol for found in self.molecules], [found.groups for found in self.molecules]
        )

    @cached_property
    def assessments(self) -> list[Assessment | None]:
        """The hazard screens; None where the structure could not be read."""
        hf = np.where(
            np.isnan(self._hf_condensed.shown), self.estimate(HF_GAS).shown, self._hf_condensed.shown
        )
        columns = (
            hf.tolist(),
            self._estimates.h50.shown.tolist(),
            self._estimates.decomposition.shown.tolist(),
        )
        predicted = dict(zip(self.modelled, zip(*columns, strict=True), strict=True))
        assessments: list[Assessment | None] = []
        for row, (found, given) in enumerate(zip(self.structures, self.given, strict=True)):
            numbers = predicted.get(row, (given.values.get("given_hf_solid_kj_mol"), None, None))
            assessments.append(_assess(found, given, *numbers) if found else None)
        return assessments


def _assess(
    structure: Structure,
    given: Given,
    hf_kj_mol: float | None,
    h50_cm: float | None,
    decomposition_c: float | None,
) -> Assessment:
    dsc = Dsc(*(given.values.get(name) for name in ("dsc_onset_c", "dsc_initiation_c", "dsc_energy_j_g")))
    found = assess(
        structure.mol,
        groups=structure.groups,
        hf_kj_mol=hf_kj_mol,
        h50_cm=h50_cm,
        decomposition_c=decomposition_c,
        dsc=dsc,
        scale_g=given.values.get("scale_g"),
    )
    if not any(name.startswith("dsc") for name in given.problems):
        return found
    # The unread value might have raised the verdict.
    verdict = "not_assessed" if found.verdict == "no_alert" else found.verdict
    return replace(found, verdict=verdict, reasons=f"A DSC value could not be read. {found.reasons}")

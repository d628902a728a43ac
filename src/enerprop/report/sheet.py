"""All that is shown of one compound. Predicted and measured numbers are those of `predict`'s columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from rdkit import Chem

from enerprop.hazard import Finding
from enerprop.hazard.structural import EXPLOSIVE_GROUP, SELF_REACTIVE_GROUP
from enerprop.molecules.structures import Structure
from enerprop.properties import catalogue
from enerprop.properties.attribution import ATTRIBUTED, attribute
from enerprop.properties.catalogue import PROPERTIES, WEAKEST_BDE, Property
from enerprop.properties.references import Measurement, references
from enerprop.report.drawing import Drawing, draw, draw_smiles
from enerprop.report.plots import Axis
from enerprop.report.results import Compound

# What bears on safety comes first.
_FIRST = (catalogue.DECOMPOSITION, catalogue.H50, WEAKEST_BDE, catalogue.HEAT, catalogue.VELOCITY)
SHOWN = tuple(dict.fromkeys((*_FIRST, catalogue.PRESSURE, catalogue.MELTING, *PROPERTIES)))
# The screens whose atoms are shaded, each with its style. Later ones are drawn on top.
_SHADES = {"Advisory": "advisory", SELF_REACTIVE_GROUP: "self-reactive", EXPLOSIVE_GROUP: "explosive"}


@dataclass(frozen=True)
class Reading:
    """One property of one compound. A number that is withheld or unknown is NaN."""

    wanted: Property
    value: float
    low: float
    high: float
    domain: str
    measured: float
    measured_at_g_cm3: float

    @classmethod
    def of(cls, compound: Compound, wanted: Property) -> "Reading":
        suffixes = ("", "_low", "_high", "_domain", "_measured", "_measured_at_g_cm3")
        cells: list[Any] = [compound.cells.get(wanted.column + suffix, math.nan) for suffix in suffixes]
        return cls(wanted, *cells)

    @property
    def is_predicted(self) -> bool:
        return not math.isnan(self.value)

    @property
    def is_measured(self) -> bool:
        return not math.isnan(self.measured)


@dataclass(frozen=True)
class Analogue:
    """A similar compound that has been measured."""

    measurement: Measurement
    similarity: float

    @property
    def drawing(self) -> Drawing:
        return draw_smiles(self.measurement.smiles)


@dataclass(frozen=True)
class Driver:
    """The outline of each part of the molecule, with its effect on one prediction from -1 to 1."""

    wanted: Property
    parts: list[tuple[str, float]]


class Sheet:
    """Each part is worked out when a template first asks for it."""

    def __init__(self, compound: Compound) -> None:
        self.compound = compound
        self.mol = Chem.Mol(compound.evidence.mol) if compound.evidence.mol else None
        shown = (*SHOWN, *compound.provenance.own_properties)
        self.readings = {wanted: Reading.of(compound, wanted) for wanted in shown}
        self._predicted = [wanted for wanted, reading in self.readings.items() if reading.is_predicted]

    @cached_property
    def drawing(self) -> Drawing | None:
        """A hydrogen is drawn only where it ends the weakest bond."""
        if self.mol is None:
            return None
        atoms = self.compound.evidence.weakest_atoms
        ends_in_hydrogen = atoms and atoms[1] >= self.mol.GetNumAtoms()
        return draw(Chem.AddHs(self.mol, onlyOnAtoms=atoms[:1]) if ends_in_hydrogen else self.mol)

    @property
    def weakest_atoms(self) -> tuple[int, ...]:
        """As indices of the drawing, where an added hydrogen comes right after the heavy atoms."""
        if self.mol is None:
            return ()
        return tuple(min(atom, self.mol.GetNumAtoms()) for atom in self.compound.evidence.weakest_atoms)

    @property
    def shaded(self) -> list[tuple[str, Finding]]:
        """The findings that point at atoms, each with its style."""
        assessment = self.compound.evidence.assessment
        findings = assessment.findings if assessment else ()
        return [
            (style, each) for screen, style in _SHADES.items() for each in findings if each.screen == screen
        ]

    @property
    def withheld(self) -> list[tuple[list[str], str]]:
        """The names of what is withheld, for each reason."""
        labels = {wanted.column: wanted.label for wanted in self.readings} | {
            "products": "Detonation products"
        }
        return [
            ([labels.get(name, name.capitalize()) for name in names], reason)
            for reason, names in self.compound.evidence.withheld.items()
        ]

    @cached_property
    def analogues(self) -> dict[Property, list[Analogue]]:
        """As in `predict`, a withheld property gets none, since they would mislead."""
        structure = Structure(self.mol, self.compound.cells["canonical_smiles"], self.mol, (), "")
        tables = {wanted: references(wanted.model) for wanted in self._predicted if wanted in PROPERTIES}
        found = {wanted: table.analogues(structure) for wanted, table in tables.items() if table}
        return {wanted: [Analogue(*each) for each in near] for wanted, near in found.items() if near}

    @cached_property
    def drivers(self) -> list[Driver]:
        """Only for the predictions that are shown, and that come from the graph."""
        computed = (catalogue.HF_GAS, catalogue.HF_SOLID) * (self.compound.provenance.choices.level == "xtb")
        shown = [wanted for wanted in self._predicted if wanted in ATTRIBUTED and wanted not in computed]
        if not (shown and self.drawing and (attribution := attribute(self.mol))):
            return []
        outlines = [self.drawing.outline(part) for part in attribution.parts]
        drivers = []
        for wanted in shown:
            effects, reading = attribution.effects[wanted], self.readings[wanted]
            # Effects that are small beside the prediction's own uncertainty stay pale.
            full = max(np.abs(effects).max(), (reading.high - reading.low) / 2)
            drivers.append(Driver(wanted, list(zip(outlines, (effects / full).tolist(), strict=True))))
        return drivers


def shared_axis(sheets: Sequence[Sheet], wanted: Property) -> Axis | None:
    """One scale for a property of all these compounds."""
    readings = [sheet.readings[wanted] for sheet in sheets]
    return Axis.around(wanted, [value for each in readings for value in (each.low, each.high, each.measured)])

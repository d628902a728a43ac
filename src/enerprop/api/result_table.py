"""A `Prediction` as the columns of `predict`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from enerprop.api.prediction import Prediction
from enerprop.descriptors.graph import Array
from enerprop.errors import InputError
from enerprop.physics.composition import composition, formula, oxygen_balance_pct
from enerprop.properties.catalogue import (
    DECOMPOSITION,
    DENSITY,
    H50,
    HF_GAS,
    HF_SOLID,
    PRESSURE,
    PROPERTIES,
    SUBLIMATION,
    VELOCITY,
    WEAKEST_BDE,
    Property,
)
from enerprop.properties.references import references
from enerprop.properties.trust import Estimate

# Their tables are small, so searching them costs a large batch nothing.
_ALWAYS_WITH_ANALOGUES = (DECOMPOSITION, H50, VELOCITY)
_COMPANIONS = ("_low", "_high", "_domain", "_measured", "_analogues")


def _contradicts(measured: float, estimate: Estimate, index: int) -> bool:
    """Whether a measurement misses the interval by over half its width, as gross errors do."""
    low, high = estimate.low[index], estimate.high[index]
    return not estimate.reasons[index] and max(low - measured, measured - high) > (high - low) / 2


class ResultTable:
    """Gathers columns, and with them each row's status and message."""

    def __init__(self, prediction: Prediction, analogues: bool) -> None:
        self.prediction, self.analogues = prediction, analogues
        self.size = len(prediction.structures)
        self.columns: dict[str, Any] = {}
        self.notes = [list(found.notes) if found else [] for found in prediction.structures]
        self.withheld: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(self.size)]
        self.sources: list[list[str]] = [[] for _ in range(self.size)]
        self._has_measured = False

    def _numbers(self, values: Sequence[float] | Array) -> Array:
        """Values of the modelled rows, spread over all rows."""
        column = np.full(self.size, np.nan)
        column[self.prediction.modelled] = values
        return column

    def _texts(self, texts: Sequence[str], unsupported: str = "") -> list[str]:
        column = [unsupported if found else "" for found in self.prediction.structures]
        for row, text in zip(self.prediction.modelled, texts, strict=True):
            column[row] = text
        return column

    def _withhold(self, name: str, reasons: Sequence[str]) -> None:
        for row, reason in zip(self.prediction.modelled, reasons, strict=True):
            if reason:
                self.withheld[row][reason].append(name)
        for row, found in enumerate(self.prediction.structures):
            if found and found.unsupported:
                self.withheld[row][
                    f"the models are for single, neutral organic molecules ({found.unsupported})"
                ] = ["all predictions"]

    def _learned(self, wanted: Property, estimate: Estimate) -> None:
        hidden = estimate.shown - estimate.value
        self.columns[wanted.column] = self._numbers(wanted.rounded(estimate.shown))
        self.columns[f"{wanted.column}_low"] = self._numbers(wanted.rounded(estimate.low + hidden, np.floor))
        self.columns[f"{wanted.column}_high"] = self._numbers(wanted.rounded(estimate.high + hidden, np.ceil))
        self.columns[f"{wanted.column}_domain"] = self._texts(estimate.domain, "outside")
        self._withhold(wanted.column, estimate.reasons)

    def add_property(self, wanted: Property) -> None:
        """A learned number with its interval, domain, measured value and analogues."""
        prediction, name = self.prediction, wanted.column
        estimate = prediction.estimate(wanted)
        self._learned(wanted, estimate)
        if wanted is HF_SOLID:  # so that the three enthalpies agree as printed
            gas, sublimation = (
                each.rounded(prediction.estimate(each).value) for each in (HF_GAS, SUBLIMATION)
            )
            self.columns[name] = self._numbers(
                wanted.rounded(gas - sublimation + (estimate.shown - estimate.value))
            )
        if wanted in (DENSITY, VELOCITY):
            self._note_state(wanted, estimate)
        measured = prediction.measured(wanted)
        self.columns[f"{name}_measured"] = self._numbers(
            wanted.rounded(np.array([m.value if m else np.nan for m in measured]))
        )
        if wanted in (VELOCITY, PRESSURE):
            densities = [found.loading_density_g_cm3 if found else np.nan for found in measured]
            self.columns[f"{name}_measured_at_g_cm3"] = self._numbers(densities)
        for index, (row, found) in enumerate(zip(prediction.modelled, measured, strict=True)):
            if found:
                self.sources[row].append(f"{name}: {found.source}")
                if wanted not in (VELOCITY, PRESSURE) and _contradicts(found.value, estimate, index):
                    self.notes[row].append(
                        f"{name} and its published value disagree widely: either may be wrong"
                    )
        self._has_measured = True
        if self.analogues or wanted in _ALWAYS_WITH_ANALOGUES:
            self._add_analogues(wanted, estimate)

    def _note_state(self, wanted: Property, estimate: Estimate) -> None:
        state, note = {
            DENSITY: ("not_solid", "not solid at 25 °C: the density is that of its crystal"),
            VELOCITY: (
                "uncertain",
                "it may not be solid at 25 °C, and a liquid is less dense than its crystal",
            ),
        }[wanted]
        for row, found, reason in zip(
            self.prediction.modelled, self.prediction.states, estimate.reasons, strict=True
        ):
            if found == state and not reason:
                self.notes[row].append(note)

    def _add_analogues(self, wanted: Property, estimate: Estimate) -> None:
        """Only beside a number: the analogues of a compound outside the domain would mislead."""
        table, texts = references(wanted.model), []
        for structure, reason in zip(self.prediction.molecules, estimate.reasons, strict=True):
            parts = []
            for found, similarity in table.analogues(structure) if table and not reason else []:
                at = f" at {found.loading_density_g_cm3:g} g/cm³" if wanted in (VELOCITY, PRESSURE) else ""
                value = wanted.rounded(np.array(found.value))
                parts.append(f"{found.smiles} ({value:g} {wanted.unit}{at}, similarity {similarity:.2f})")
            texts.append("; ".join(parts))
        self.columns[f"{wanted.column}_analogues"] = self._texts(texts)

    def add_formula(self) -> None:
        """Of the whole input."""
        self.columns["formula"] = [
            formula(found.mol) if found else "" for found in self.prediction.structures
        ]

    def add_oxygen_balance(self) -> None:
        """Of the whole input."""
        balances = [
            oxygen_balance_pct(composition(s.mol)) if s else np.nan for s in self.prediction.structures
        ]
        self.columns["oxygen_balance_pct"] = np.round(balances, 1) + 0.0

    def add_state(self) -> None:
        """At 25 °C."""
        self.columns["state"] = self._texts(self.prediction.states, "uncertain")

    def add_loading_density(self) -> None:
        """The density that velocity and pressure are for; empty where they are withheld."""
        detonation = self.prediction.detonation
        used = np.where(np.isnan(detonation.velocity.shown), np.nan, detonation.density_g_cm3.value)
        self.columns["loading_density_g_cm3"] = self._numbers(DENSITY.rounded(used))

    def add_products(self) -> None:
        """Of one mole."""
        self.columns["products"] = self._texts(self.prediction.detonation.products)
        self._withhold("products", self.prediction.detonation.heat.reasons)

    def add_weakest_bond(self) -> None:
        """Its kind and its dissociation enthalpy."""
        bonds = self.prediction.weakest
        self.columns["weakest_bond"] = self._texts([bond.label for bond in bonds])
        value, low, high = np.reshape([(b.bde_kj_mol, b.low_kj_mol, b.high_kj_mol) for b in bonds], (-1, 3)).T
        self._learned(
            WEAKEST_BDE, Estimate(value, low, high, [b.domain for b in bonds], [b.withheld for b in bonds])
        )

    def add_hazard(self) -> None:
        """The verdict and its reasons."""
        assessments = self.prediction.assessments
        self.columns["hazard"] = [found.verdict if found else "not_assessed" for found in assessments]
        self.columns["hazard_reasons"] = [
            found.reasons if found else "The structure could not be read, so nothing was screened."
            for found in assessments
        ]

    def add_model(self, target: str, predicted: pd.DataFrame) -> None:
        """The answers of the user's own model."""
        name = f"{target}_predicted"
        # The unit is unknown, so the interval's width says which figures mean something.
        widths = (predicted["high"] - predicted["low"]).to_numpy(float)
        decimals = 3 - np.floor(np.log10(np.nan_to_num(widths, nan=1).clip(1e-300))).astype(int)
        for suffix, column in (("", "value"), ("_low", "low"), ("_high", "high")):
            self.columns[name + suffix] = list(
                map(round, predicted[column].astype(float).tolist(), decimals.tolist())
            )
        self.columns[f"{name}_domain"] = predicted["domain"].tolist()
        for row, (value, message) in enumerate(zip(predicted["value"], predicted["message"], strict=True)):
            if np.isnan(value):
                self.withheld[row][message or "no structure"].append(name)
            elif message:
                self.notes[row].append(message)

    def frame(self) -> pd.DataFrame:
        """The status and message, then the columns in the order they were added."""
        prediction, statuses, messages = self.prediction, [], []
        for row, error in enumerate(prediction.errors):
            errors = [error] if error else list(prediction.given[row].problems.values())
            withheld = [
                f"withheld {', '.join(names)}: {reason}" for reason, names in self.withheld[row].items()
            ]
            statuses.append("error" if errors else "partial" if withheld else "ok")
            messages.append(error or "; ".join([*errors, *self.notes[row], *withheld]))
        smiles = [found.smiles if found else "" for found in prediction.structures]
        sources = (
            {"measured_sources": ["; ".join(each) for each in self.sources]} if self._has_measured else {}
        )
        return pd.DataFrame(
            {"status": statuses, "message": messages, "canonical_smiles": smiles} | self.columns | sources
        )


# Each choice of `--properties`, in the order of the output. The verdict comes early, to be seen.
PARTS: dict[str, Callable[[ResultTable], None]] = {
    "formula": ResultTable.add_formula,
    "hazard": ResultTable.add_hazard,
    "oxygen_balance_pct": ResultTable.add_oxygen_balance,
    "state": ResultTable.add_state,
    **{each.column: partial(ResultTable.add_property, wanted=each) for each in PROPERTIES},
    "loading_density_g_cm3": ResultTable.add_loading_density,
    "products": ResultTable.add_products,
    "weakest_bond": ResultTable.add_weakest_bond,
}
_PART_OF = {"hazard_reasons": "hazard", WEAKEST_BDE.column: "weakest_bond"}


def chosen_parts(properties: str | Collection[str] | None, target: str = "") -> list[str]:
    """The parts that give those output columns; all of them for None. `target` is that of a user's model."""
    if properties is None:
        return list(PARTS)
    chosen = set()
    always = ("status", "message", "canonical_smiles", "", target and f"{target.lower()}_predicted")
    for text in properties.split(",") if isinstance(properties, str) else properties:
        name = text.strip().lower()
        for suffix in _COMPANIONS:
            name = name.removesuffix(suffix)
        name = _PART_OF.get(name, name)
        if name not in (*PARTS, *always):
            raise InputError(f"'{text.strip()}' is not an output column; choose from {', '.join(PARTS)}")
        chosen |= {name, "loading_density_g_cm3"} if name in (VELOCITY.column, PRESSURE.column) else {name}
    return [name for name in PARTS if name in chosen]

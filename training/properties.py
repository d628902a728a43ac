"""Fit the property models: `python -m training.properties [MODEL...]`.

Each model tunes itself and calibrates its interval on the rows it is given, so the accuracy benchmark
scores a fold by running this same code without that fold's molecules.

With no names, the network is fitted anew too. Every model rests on it, and `training.xtb_enthalpy` as well.
"""

import logging
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from enerprop.datasets.cleaning import one_per
from enerprop.descriptors.graph import Array
from enerprop.methods.additive_gp import AdditiveGP
from enerprop.methods.additive_trees import AdditiveTrees
from enerprop.methods.graph_network import ENDPOINTS, Readout
from enerprop.methods.networks.runtime import Runtime
from enerprop.methods.physical_gp import PhysicalGP
from enerprop.properties.blend import Blend, learned_form, tree_scale
from enerprop.properties.catalogue import PROPERTIES
from enerprop.properties.detonation import Detonation
from enerprop.properties.estimates import Estimates
from enerprop.properties.inputs import (
    Inputs,
    cohesion_inputs,
    gas_inputs,
    sensitivity_inputs,
)
from enerprop.properties.models import NETWORK, Model, load_network, save_network
from enerprop.properties.trust import Estimate, Trust
from training.dft_prior import dft_prior
from training.measurements import Measurements, load_measurements

log = logging.getLogger(__name__)

# By a group's concern. Kamlet-Jacobs does most of the work for detonation, so that needs fewer.
_LEAST_GROUP_EXAMPLES = {"mild": 3, "energetic": 3, "sensitive": 10}
_LEAST_GROUP_EXAMPLES_WITH_PHYSICS = {"mild": 0, "energetic": 1, "sensitive": 3}
_LEAST_WITH_ELEMENT = 10
_CENSORED_SHIFT_LOG10 = 0.1
_NETWORK_SHARES = (0.3, 0.4, 0.5, 0.6, 0.7)


def _histogram(values: Array, spacing: Callable[..., Array] = np.linspace) -> tuple[Array, Array]:
    return np.histogram(values, spacing(*np.quantile(values, [0.002, 0.998]), 31))


def _calibrates(table: pd.DataFrame) -> Array:
    """One molecule in 16 is kept from the network, so that its errors there can calibrate the intervals."""
    return np.array([zlib.crc32(key.encode()) % 16 == 0 for key in table["key"]])


@dataclass(frozen=True)
class _Enthalpy:
    learner: AdditiveGP
    predicted: Callable[[pd.DataFrame], Array]
    left_out: pd.Series  # the leave-one-out predictions, by key

    def held_out(self, table: pd.DataFrame) -> Array:
        """Predictions for any molecules, none of which rests on that molecule's own label."""
        return np.where(
            table["key"].isin(self.left_out.index), table["key"].map(self.left_out), self.predicted(table)
        )


class Training:
    """Each attribute is the model of that name, fitted when first asked for."""

    def __init__(self, measurements: Measurements, network_file: Path = NETWORK) -> None:
        """The network is read from its file, or else fitted and saved there."""
        self.tables, self.compounds = measurements.tables, measurements.compounds
        self.network_file = network_file

    @cached_property
    def network(self) -> Runtime:
        if not self.network_file.exists():
            from training.network import fit_network

            tables = [one_per(self.tables[name][~_calibrates(self.tables[name])]) for name in ENDPOINTS]
            molecules = pd.concat(tables).drop_duplicates("key")
            labels = np.column_stack([molecules["key"].map(t.set_index("key")["value"]) for t in tables])
            save_network(self.network_file, fit_network(self.compounds(molecules).features, labels))
            log.info("saved %s", self.network_file.name)
        return load_network(self.network_file)

    def model(self, name: str) -> Model:
        """The model of that name."""
        return getattr(self, name)

    def _readout(self, table: pd.DataFrame) -> Readout:
        return Estimates(self.compounds(table), self).readout

    def _blend(self, name: str, rounds: int) -> Model:
        """The shares and the interval come from a first fit, without the molecules that the network lacks."""
        table = one_per(self.tables[name])
        compounds, left_out = self.compounds(table), _calibrates(table)
        target = learned_form(name, compounds.features, table["value"].to_numpy())

        def fit(rows: Array) -> AdditiveTrees:
            features = compounds.features.take(np.flatnonzero(rows))
            return AdditiveTrees.fit(features, tree_scale(name, features), target[rows], rounds, rate=0.05)

        first, unseen = fit(~left_out), table[left_out]
        inputs = self.compounds(unseen).features, self._readout(unseen)
        errors_by_share = {
            share: target[left_out] - Blend(name, first, share).predict(*inputs) for share in _NETWORK_SHARES
        }
        share = min(errors_by_share, key=lambda each: np.abs(errors_by_share[each]).mean())
        errors = np.full(len(table), np.nan)
        errors[left_out] = errors_by_share[share]
        learner = Blend(name, fit(np.full(len(table), True)), share)
        return Model(learner, Trust.fit(compounds, errors), _histogram(table["value"]))

    @cached_property
    def density(self) -> Model:
        return self._blend("density", rounds=300)

    @cached_property
    def melting(self) -> Model:
        return self._blend("melting", rounds=1200)

    def _cohesion_inputs(self, table: pd.DataFrame) -> Inputs:
        return cohesion_inputs(self.compounds(table).features, self._readout(table))

    def _gas_inputs(self, table: pd.DataFrame) -> Inputs:
        return gas_inputs(self.compounds(table).features, dft_prior().term)

    def _enthalpy(
        self, table: pd.DataFrame, inputs: Callable[[pd.DataFrame], Inputs], mean: Array | float = 0.0
    ) -> _Enthalpy:
        """The noise grows with the molecule. `mean` is what one of the views starts from."""
        features, keys = self.compounds(table).features, table["key"].to_numpy(str)
        noise = np.asarray(table.get("noise", 1)) * features.heavy_atoms
        scale, extra, views = inputs(table)
        target = table["value"].to_numpy() - mean
        learner, held_out = AdditiveGP.fit(features, scale, extra, target, noise, keys, views)
        return _Enthalpy(
            learner,
            lambda rows: learner.predict(self.compounds(rows).features, *inputs(rows)),
            pd.Series(mean + held_out, keys),
        )

    @cached_property
    def _sublimation_fit(self) -> _Enthalpy:
        return self._enthalpy(one_per(self.tables["sublimation"]), self._cohesion_inputs)

    @cached_property
    def sublimation(self) -> Model:
        table = one_per(self.tables["sublimation"])
        errors = table["value"].to_numpy() - self._sublimation_fit.held_out(table)
        return Model(
            self._sublimation_fit.learner,
            Trust.fit(self.compounds(table), errors),
            _histogram(table["value"]),
        )

    @cached_property
    def _as_gases(self) -> pd.DataFrame:
        """Every formation enthalpy brought to the gas phase, with a relative noise for its source."""
        gas, liquid, solid = (one_per(self.tables[name]) for name in ("hf_gas", "hf_liquid", "hf_solid"))
        both = gas.merge(liquid[["key", "value"]], on="key", suffixes=("_gas", "_liquid"))
        by_difference = both.assign(value=both["value_gas"] - both["value_liquid"]).query("15 < value < 300")
        vaporised = one_per(pd.concat([self.tables["vaporisation"], by_difference]))
        vaporisation = self._enthalpy(vaporised, self._cohesion_inputs)
        sublimation, energetic = self._sublimation_fit, self.tables["hf"]
        condensed = [
            (liquid, vaporisation, 1.5),
            (solid, sublimation, 2),
            (energetic[energetic["liquid"]], vaporisation, 4),
            (energetic[~energetic["liquid"]], sublimation, 4),
        ]
        lifted = [t.assign(value=t["value"] + step.predicted(t), noise=noise) for t, step, noise in condensed]
        return one_per(pd.concat([gas.assign(noise=1), *lifted]))

    @cached_property
    def _gas_fit(self) -> _Enthalpy:
        by_dft = dft_prior().mean.predict(self.compounds(self._as_gases).features)
        return self._enthalpy(self._as_gases, self._gas_inputs, by_dft)

    def _held_out_solid(self, table: pd.DataFrame) -> Array:
        return self._gas_fit.held_out(table) - self._sublimation_fit.held_out(table)

    def _phase(self, learner: AdditiveGP | None, measured: pd.DataFrame, held_out: Array) -> Model:
        """All phases make a molecule familiar, but only this one's measurements calibrate the interval."""
        values = one_per(measured).set_index("key")["value"]
        errors = self._as_gases["key"].map(values).to_numpy() - held_out
        return Model(learner, Trust.fit(self.compounds(self._as_gases), errors), _histogram(values))

    @cached_property
    def hf_gas(self) -> Model:
        return self._phase(
            self._gas_fit.learner, self.tables["hf_gas"], self._gas_fit.held_out(self._as_gases)
        )

    @cached_property
    def hf_solid(self) -> Model:
        solids = pd.concat([self.tables["hf_solid"], self.tables["hf"].query("not liquid")])
        return self._phase(None, solids, self._held_out_solid(self._as_gases))

    def _sensitivity(self, table: pd.DataFrame, noise: Array, histogram: tuple[Array, Array]) -> Model:
        compounds, target = self.compounds(table), table["value"].to_numpy()
        scale, extra, views = sensitivity_inputs(compounds, self._readout(table), self._held_out_solid(table))
        keys = table["key"].to_numpy(str)
        learner, held_out = AdditiveGP.fit(compounds.features, scale, extra, target, noise, keys, views)
        trust = Trust.fit(compounds, target - held_out, _LEAST_GROUP_EXAMPLES, _LEAST_WITH_ELEMENT)
        return Model(learner, trust, histogram)

    @cached_property
    def decomposition(self) -> Model:
        table = one_per(self.tables["decomposition"])
        return self._sensitivity(table, np.ones(len(table)), _histogram(table["value"]))

    @cached_property
    def h50(self) -> Model:
        """Fall-hammer limits are another quantity; as extra rows with an offset they made the fit worse."""
        rows = self.tables["h50"].query("not bam")
        curated = rows["source"] == "mathieu2020"
        rows = rows[curated | ~rows["key"].isin(rows.loc[curated, "key"])]
        table = one_per(rows.assign(value=rows["value"] + _CENSORED_SHIFT_LOG10 * rows["censored"]))
        noise = np.where(table["source"] == "mathieu2020", 1.0, 2.0)
        return self._sensitivity(table, noise, _histogram(10 ** table["value"], np.geomspace))

    def _correction(self, name: str) -> Model:
        """Fitted on predicted enthalpies, so that the interval holds for a structure alone."""
        table = self.tables[name].dropna(subset="loading_density")
        compounds = self.compounds(table)
        hf, density = (
            Estimate.exact(self._held_out_solid(table)),
            Estimate.exact(table["loading_density"].to_numpy()),
        )
        detonation = Detonation(compounds, hf, density, self)
        plain, keys = detonation.uncorrected(name), table["key"].to_numpy(str)
        target = np.log(table["value"].to_numpy() / plain)
        # The errors are of one absolute size, so a weak explosive's ratio is the noisier.
        learner, held_out = PhysicalGP.fit(detonation.inputs(name), target, plain**-2.0, keys)
        trust = Trust.fit(compounds, target - held_out, _LEAST_GROUP_EXAMPLES_WITH_PHYSICS)
        return Model(learner, trust, _histogram(table["value"]))

    @cached_property
    def velocity(self) -> Model:
        return self._correction("velocity")

    @cached_property
    def pressure(self) -> Model:
        return self._correction("pressure")

    @cached_property
    def heat(self) -> Model:
        return self._correction("heat")


def main(names: list[str]) -> None:
    """Fit and save the named models, or all."""
    if not names:
        NETWORK.unlink(missing_ok=True)
    training = Training(load_measurements())
    for name in names or [each.model for each in PROPERTIES]:
        training.model(name).save(name)
        log.info("saved %s", name)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    main(sys.argv[1:])

"""The properties that follow from the structure alone, each worked out when first asked for."""

from functools import cached_property

import numpy as np

from enerprop.descriptors.graph import Array
from enerprop.methods.graph_network import Readout, read_out
from enerprop.properties.compounds import Compounds
from enerprop.properties.inputs import (
    Inputs,
    additive_volume_cm3_g,
    cohesion_inputs,
    gas_inputs,
    sensitivity_inputs,
)
from enerprop.properties.models import SHIPPED, Models
from enerprop.properties.trust import Estimate

_ABSOLUTE_ZERO_C = -273.0


class Estimates:
    """Each attribute is named after its model, and is in the unit of its output column."""

    def __init__(self, compounds: Compounds, models: Models = SHIPPED) -> None:
        self.compounds = compounds
        self.models = models

    @cached_property
    def readout(self) -> Readout:
        """What the graph network makes of the molecules."""
        features = self.compounds.features
        return read_out(self.models.network, features, additive_volume_cm3_g(features))

    def _trusted(self, name: str, values: Array) -> Estimate:
        return self.models.model(name).trust.estimate(self.compounds, values)

    def _blended(self, name: str) -> Estimate:
        learner = self.models.model(name).learner
        return self._trusted(name, learner.predict(self.compounds.features, self.readout))

    def _learned(self, name: str, inputs: Inputs) -> Estimate:
        learner = self.models.model(name).learner
        return self._trusted(name, learner.predict(self.compounds.features, *inputs))

    @cached_property
    def density(self) -> Estimate:
        """Crystal density."""
        increments_cm3_g = additive_volume_cm3_g(self.compounds.features)
        return self._blended("density").mapped(lambda rest: 1 / np.maximum(increments_cm3_g + rest, 0.1))

    @cached_property
    def hf_gas(self) -> Estimate:
        """Formation enthalpy of the gas."""
        return self._learned("hf_gas", gas_inputs(self.compounds.features))

    @cached_property
    def sublimation(self) -> Estimate:
        """Sublimation enthalpy, which cannot be negative."""
        inputs = cohesion_inputs(self.compounds.features, self.readout)
        return self._learned("sublimation", inputs).mapped(lambda value: value.clip(0))

    @cached_property
    def hf_solid(self) -> Estimate:
        """Formation enthalpy of the solid."""
        return self.solid_from(self.hf_gas)

    def solid_from(self, gas: Estimate) -> Estimate:
        """Gas less sublimation, with an interval calibrated on measured solids."""
        solid = self._trusted("hf_solid", gas.value - self.sublimation.value)
        solid = solid.withheld(gas.reasons).withheld(self.sublimation.reasons)
        return solid.at_edge([label == "edge" for label in gas.domain])

    @cached_property
    def melting(self) -> Estimate:
        """Melting point."""
        return self._blended("melting").mapped(lambda value: value.clip(_ABSOLUTE_ZERO_C))

    @cached_property
    def _sensitivity_inputs(self) -> Inputs:
        return sensitivity_inputs(self.compounds, self.readout, self.hf_solid.value)

    @cached_property
    def decomposition(self) -> Estimate:
        """Decomposition temperature."""
        return self._learned("decomposition", self._sensitivity_inputs)

    @cached_property
    def h50(self) -> Estimate:
        """Drop height; the model learns its logarithm."""
        return self._learned("h50", self._sensitivity_inputs).mapped(lambda log10: 10 ** log10.clip(-3, 5))

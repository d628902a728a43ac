"""Velocity, pressure and heat of explosion: Kamlet-Jacobs, times a learned correction."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from enerprop.descriptors.graph import Array
from enerprop.physics.products import default_products
from enerprop.properties.compounds import Compounds
from enerprop.properties.inputs import detonation_inputs, explosions
from enerprop.properties.models import SHIPPED, Models
from enerprop.properties.trust import Estimate

# The span of the measurements, a little widened.
_DENSITIES_G_CM3 = (0.4, 2.2)
_HEATS_KJ_KG = (1500, 9000)


class Detonation:
    """The detonation of each compound at a loading density, which may itself have an interval."""

    def __init__(
        self,
        compounds: Compounds,
        hf_kj_mol: Estimate,
        density_g_cm3: Estimate,
        models: Models = SHIPPED,
    ) -> None:
        self.compounds, self.hf_kj_mol, self.density_g_cm3, self.models = (
            compounds,
            hf_kj_mol,
            density_g_cm3,
            models,
        )
        self.released = explosions(compounds, hf_kj_mol.value)
        self._corrections: dict[str, Estimate] = {}

    def inputs(self, name: str) -> Array:
        """What the correction of that name is a function of."""
        density = self.density_g_cm3.value[:, None]
        if name == "pressure":  # the make-up has acted through the velocity, and fifty rows can add nothing
            return density
        return self._make_up if name == "heat" else np.hstack([self._make_up, density])

    @cached_property
    def _make_up(self) -> Array:
        return detonation_inputs(self.compounds, self.released)

    def uncorrected(self, name: str) -> Array:
        """What the correction of that name multiplies."""
        pairs = list(zip(self.released, self.density_g_cm3.value.tolist(), strict=True))
        if name == "velocity":
            return np.array([each.velocity_km_s(density) for each, density in pairs])
        if name == "heat":
            return np.array([each.heat_kj_kg for each in self.released])
        # Pressure goes as the square of the velocity, so the two stay consistent.
        velocity_factor = np.exp(self._correction("velocity").value)
        return np.asarray(
            np.array([each.pressure_gpa(density) for each, density in pairs]) * velocity_factor**2
        )

    def _correction(self, name: str) -> Estimate:
        if name not in self._corrections:
            model = self.models.model(name)
            log_factor = model.learner.predict(self.inputs(name)).clip(-2, 2)
            self._corrections[name] = model.trust.estimate(self.compounds, log_factor)
        return self._corrections[name]

    @cached_property
    def _domain(self) -> Estimate:
        """All three share the domain of the velocity, which has the most measurements."""
        least, most = _HEATS_KJ_KG
        beyond = "the heat released is outside the range of the measured explosives"
        reasons = ["" if least <= each.heat_kj_kg <= most else beyond for each in self.released]
        return self._correction("velocity").withheld(self.hf_kj_mol.reasons).withheld(reasons)

    def _corrected(self, name: str, density_exponent: Array | float) -> Estimate:
        """The density's own interval widens the result's, in quadrature on the log scale."""
        correction, density = self._correction(name), self.density_g_cm3
        below = np.hypot(
            correction.value - correction.low, density_exponent * np.log(density.value / density.low)
        )
        above = np.hypot(
            correction.high - correction.value, density_exponent * np.log(density.high / density.value)
        )
        value = self.uncorrected(name) * np.exp(correction.value)
        return replace(self._domain, value=value, low=value * np.exp(-below), high=value * np.exp(above))

    def _at_density(self, name: str, density_exponent: Array | float) -> Estimate:
        least, most = _DENSITIES_G_CM3
        beyond = f"the loading density is outside {least} to {most} g/cm³"
        reasons = ["" if least <= density <= most else beyond for density in self.density_g_cm3.value]
        return self._corrected(name, density_exponent).withheld(self.density_g_cm3.reasons).withheld(reasons)

    @cached_property
    def velocity(self) -> Estimate:
        """In km/s."""
        return self._at_density("velocity", 1 - 1 / (1 + 1.3 * self.density_g_cm3.value))

    @cached_property
    def pressure(self) -> Estimate:
        """In GPa."""
        return self._at_density("pressure", 2)

    @cached_property
    def heat(self) -> Estimate:
        """In kJ/kg, as a calorimeter would measure it."""
        return self._corrected("heat", 0)

    @property
    def products(self) -> list[str]:
        """The products of one mole, or "" where the heat is withheld."""
        pairs = zip(self.released, self._domain.reasons, strict=True)
        return ["" if reason else default_products().equation(each.products) for each, reason in pairs]

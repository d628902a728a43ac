"""The physics that each learner starts from. Training and prediction both come through here."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from enerprop.descriptors.graph import Array, GraphFeatures
from enerprop.descriptors.surroundings import nitrogen_chains, ring_fusions, ring_members
from enerprop.methods.graph_network import Readout
from enerprop.methods.terms import Term, View, environments, linear, smooth
from enerprop.physics.kamlet_jacobs import Explosion, explosion
from enerprop.physics.products import ELEMENTS
from enerprop.properties.compounds import Compounds

# Average volume in a crystal, Å³, for each of `graph.ELEMENTS` (Hofmann, Acta Cryst. B 2002, 58, 489).
# The density data is nearly all CHNO, so these carry the other elements.
_ATOM_VOLUMES_A3 = np.array([5.08, 13.87, 11.8, 11.39, 11.17, 25.8, 32.7, 46.2, 25.2, 29.5, 37.3, 13.24, 35])
_CM3_MOL_PER_A3 = 0.602214
# Groups whose share of the molecule is an input for sensitivity and stability.
_TRIGGERS = (
    ("aromatic_nitro",),
    ("aliphatic_nitro", "nitroalkene"),
    ("gem_dinitro",),
    ("trinitromethyl",),
    ("nitramine", "nitrimine"),
    ("n_nitro_azole",),
    ("nitrate_ester",),
    ("azide", "aryl_azide", "diazo", "diazonium"),
    ("tetrazole",),
    ("furoxan", "furazan"),
)


class Inputs(NamedTuple):
    """What `AdditiveGP` takes besides the features."""

    scale: Array
    extra: Array
    views: list[View]


def additive_volume_cm3_g(features: GraphFeatures) -> Array:
    """The specific volume by atom increments; the density model learns what is left."""
    return np.asarray(
        features.basic[:, : len(_ATOM_VOLUMES_A3)] @ _ATOM_VOLUMES_A3 * _CM3_MOL_PER_A3 / features.mass_g_mol
    )


def gas_inputs(features: GraphFeatures, prior: Callable[[GraphFeatures], Term] = environments) -> Inputs:
    """For the formation enthalpy. Only fitting needs the `prior`."""
    ones = np.ones(len(features))
    views = [
        View(prior, features, ones),
        View(linear, ring_members(features), ones),
        View(linear, ring_fusions(features), ones),
        # Increments are least transferable in compounds rich in nitrogen.
        View(environments, features, features.count("N") / features.heavy_atoms),
    ]
    return Inputs(ones, np.empty((len(features), 0)), views)


def cohesion_inputs(features: GraphFeatures, readout: Readout) -> Inputs:
    """For sublimation and vaporisation, which share their causes with melting and boiling."""
    ones = np.ones(len(features))
    views = [
        View(linear, readout.atom_sums, ones),
        View(smooth, readout.whole, np.sqrt(features.heavy_atoms)),
    ]
    return Inputs(ones, np.column_stack([readout["melting"], readout["boiling"]]), views)


def explosions(compounds: Compounds, hf_kj_mol: Array) -> list[Explosion]:
    """Each one's greatest heat release. Elements with no product are skipped; the domain excludes them."""
    return [
        explosion({element: n for element, n in counts.items() if element in ELEMENTS} or {"C": 1}, hf)
        for counts, hf in zip(compounds.counts, hf_kj_mol.tolist(), strict=True)
    ]


def sensitivity_inputs(compounds: Compounds, readout: Readout, hf_kj_mol: Array) -> Inputs:
    """Energy content, oxygen balance, hydrogen bonding and trigger groups."""
    features = compounds.features
    heat_kj_kg = np.array([each.heat_kj_kg for each in explosions(compounds, hf_kj_mol)])
    triggers = [[sum(m.group.key in keys for m in found) for keys in _TRIGGERS] for found in compounds.groups]
    extra = np.column_stack(
        [
            heat_kj_kg,
            heat_kj_kg * features.mass_g_mol / features.atoms,
            compounds.oxygen_balance_pct,
            hf_kj_mol / features.mass_g_mol,
            features.count("donor H") / features.atoms,
            compounds.explosive_share_pct,
            np.sqrt(np.reshape(triggers, (-1, len(_TRIGGERS))) / features.atoms[:, None]),
            nitrogen_chains(features),
        ]
    )
    ones, size = np.ones(len(features)), features.heavy_atoms
    views = [View(smooth, readout.atom_sums / size[:, None], ones), View(smooth, readout.whole, ones)]
    # Unlike an enthalpy, these are more like a mean over atoms than a sum.
    return Inputs(1 / size, extra, views)


def detonation_inputs(compounds: Compounds, released: list[Explosion]) -> Array:
    """What Kamlet and Jacobs's errors depend on: heat, gases, soot and elements."""
    features = compounds.features
    columns = [
        np.log([max(each.heat_kj_kg, 1) for each in released]),
        np.array([each.gas_mol_g for each in released]),
        np.array([each.gas_mass_g_mol for each in released]),
        np.array([each.products.get("C", 0) for each in released]) / features.mass_g_mol,
        *(features.count(element) / features.atoms for element in ("H", "N", "F")),
    ]
    return np.column_stack(columns)

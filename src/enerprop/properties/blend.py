"""The learner of the two large tables: a weighted mean of trees and network, which err differently."""

from dataclasses import dataclass

from enerprop.descriptors.graph import Array, GraphFeatures
from enerprop.methods.additive_trees import AdditiveTrees
from enerprop.methods.graph_network import Readout
from enerprop.properties.inputs import additive_volume_cm3_g


def tree_scale(name: str, features: GraphFeatures) -> Array:
    """What multiplies the sum over atoms."""
    return 1 / features.mass_g_mol if name == "density" else features.heavy_atoms**-0.5


def learned_form(name: str, features: GraphFeatures, values: Array) -> Array:
    """Volume adds up over atoms, so density is learned as the specific volume less their increments."""
    return 1 / values - additive_volume_cm3_g(features) if name == "density" else values


@dataclass(frozen=True)
class Blend:
    name: str  # `density` or `melting`
    trees: AdditiveTrees
    network_share: float

    def predict(self, features: GraphFeatures, readout: Readout) -> Array:
        """In the `learned_form`."""
        by_trees = self.trees.predict(features, tree_scale(self.name, features))
        by_network = learned_form(self.name, features, readout[self.name])
        return by_trees + self.network_share * (by_network - by_trees)

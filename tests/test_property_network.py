"""The graph network of the bulk properties, and the inputs and priors of the Gaussian processes."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

from benchmarks.clusters import cluster_folds
from enerprop.descriptors.graph import graph_features
from enerprop.descriptors.surroundings import nitrogen_chains, ring_fusions, ring_members
from enerprop.methods.graph_network import read_out
from enerprop.properties.inputs import additive_volume_cm3_g
from enerprop.properties.models import SHIPPED
from training.dft_prior import hydrogenolyses
from training.network import fit_network


def features_of(*smiles):
    return graph_features([Chem.MolFromSmiles(each) for each in smiles])


def readout_of(features, network=None):
    return read_out(network or SHIPPED.network, features, additive_volume_cm3_g(features))


def test_a_fitted_network_predicts_unseen_chains_and_ignores_missing_labels():
    rng = np.random.default_rng(0)
    links = rng.choice(["C", "O", "C(=O)", "N(C)"], (150, 4))
    features = features_of(*(f"C{''.join(row)}C" for row in links))
    melting_c = 60.0 * (links == "C(=O)").sum(axis=1) + 20
    labels = np.full((150, 4), np.nan)
    labels[:120:2, 3], labels[:120, 2] = 200, melting_c[:120]
    found = readout_of(features, fit_network(features.take(np.arange(120)), labels[:120], epochs=70))
    assert np.abs(found["melting"] - melting_c)[120:].mean() < 0.3 * melting_c.std()


def test_a_molecule_gets_the_same_bits_alone_and_among_others():
    smiles = ["C", "Cc1ccccc1[N+](=O)[O-]", "FS(F)(F)(F)(F)c1ccccc1", *("C" * n + "O" for n in range(1, 60))]
    together = readout_of(features_of(*smiles))
    for row in (0, 1, 2, 40):
        alone = readout_of(features_of(smiles[row]))
        assert all(
            (own[0] == other[row]).all() for own, other in zip(*map(astuple, (alone, together)), strict=True)
        )


def test_the_shipped_network_knows_boiling_points_and_liquid_densities():
    found = readout_of(features_of("Cc1ccccc1", "CCCCO", "O=[N+]([O-])c1ccccc1"))
    assert found["boiling"] == pytest.approx([110.6, 117.7, 210.8], abs=20)
    assert found["liquid_density"] == pytest.approx([0.867, 0.810, 1.204], abs=0.03)


def test_ring_counts_tell_where_a_double_bond_lies_and_which_rings_are_fused():
    inside, outside, chain = ring_members(features_of("CC1=CC1", "C=C1CC1", "C=CCC"))
    assert (inside != outside).any() and not chain.any()
    fused, linked = ring_fusions(features_of("C1CC2CC2C1", "C1CCC(C1)C1CC1"))
    assert fused.any() and not linked.any()


def test_only_the_triazoles_that_can_lose_nitrogen_have_a_chain():
    found = nitrogen_chains(features_of("Cn1ccnn1", "c1c[nH]nn1", "Cn1nccn1", "Cn1cncn1", "CN=NN(C)C"))
    assert found.tolist() == [[1, 0], [0, 1], [0, 0], [0, 0], [0, 0]]


def test_bond_energies_give_the_hydrogenolysis_of_ethane():
    """From the formation enthalpies, C2H6 + H2 → 2 CH4 releases 65 kJ/mol."""
    rows = [("CC", "[CH3]", "[CH3]", 90.2), ("C", "[H]", "[CH3]", 105.0)]
    bonds = pd.DataFrame(rows, columns=["molecule", "fragment1", "fragment2", "bde"])
    reactions, enthalpies_kj_mol, molecules = hydrogenolyses(bonds)
    assert dict(zip(molecules, reactions.toarray()[0], strict=True)) == {"C": 2, "CC": -1}
    assert enthalpies_kj_mol == pytest.approx([-65], abs=1)


def test_close_relatives_share_a_cluster_fold():
    cores = [
        "c1ccc2ccccc2c1",
        "N1C(=O)c2ccccc2C1=O",
        "OP(=O)(OC)OC",
        "[Si](C)(C)O[Si](C)(C)C",
        "S(=O)(=O)C(F)(F)F",
    ]
    families = [[f"{'C' * n}{core}" for n in (1, 2)] for core in cores]
    folds = cluster_folds(smiles for family in families for smiles in family)
    assert all(folds[first] == folds[second] for first, second in families)
    assert len(set(folds.values())) > 1

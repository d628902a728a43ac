import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from enerprop.descriptors import stacks
from enerprop.descriptors.graph import SHAPE_NAMES, graph_features

SMILES = ["C", "CO", "CCO", "COC", "CC=N", "[H]/N=C/C", "C1CC1", "c1ccccc1", "C1CC2CC1C2", "CS(F)(F)(F)(F)F"]
ARRAYS = ("environments", "basic", "pairs", "shape", "surroundings", "neighbours")


def features(*smiles):
    return graph_features([Chem.MolFromSmiles(text) for text in smiles])


def test_counts_of_known_molecules():
    found = features("Cc1c([N+](=O)[O-])cc([N+](=O)[O-])cc1[N+](=O)[O-]", "C1C2CC3CC1CC(C2)C3", "N#CCCO")
    expected = {
        "H": [5, 16, 5],
        "aromatic CH": [2, 0, 0],
        "rings of 6": [1, 4, 0],
        "bridgeheads": [0, 4, 0],
        "double bonds": [3, 0, 0],
        "triple bonds": [0, 0, 1],
        "donor H": [0, 0, 1],
    }
    assert {name: found.count(name).tolist() for name in expected} == expected
    assert found.mass_g_mol.round(1).tolist() == [227.1, 136.2, 71.1]
    assert found.shape[:, SHAPE_NAMES.index("diameter")].tolist() == [6, 4, 4]
    assert found.neighbours[-5:, :2].tolist() == [[1, 0], [-1, 1], [-1, 1], [-1, 1], [-1, 0]]


@given(st.lists(st.sampled_from(SMILES), min_size=1, max_size=8))
def test_a_molecule_is_described_alike_in_any_company(smiles):
    stacks._KINDS.clear()
    together = features(*smiles)
    for row, text in enumerate(smiles):
        stacks._KINDS.clear()
        alone, among = features(text), together.take(np.array([row]))
        for name in ARRAYS:
            np.testing.assert_array_equal(getattr(among, name), getattr(alone, name))


def test_a_drawn_hydrogen_does_not_change_later_molecules():
    stacks._KINDS.clear()
    features("[H]/N=C/C")
    assert features("CC=N").count("H").tolist() == [5]

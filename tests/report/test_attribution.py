import pytest
from rdkit import Chem

from enerprop.molecules.structures import read_structure
from enerprop.properties.attribution import MAX_HEAVY_ATOMS, attribute
from enerprop.properties.catalogue import DENSITY, H50, HF_GAS


def effects(smiles, wanted):
    """The effects of the parts, by the SMILES of each part."""
    mol = read_structure(smiles).mol
    attribution, found = attribute(mol), {}
    assert sorted(atom for part in attribution.parts for atom in part) == list(range(mol.GetNumAtoms()))
    for part, effect in zip(attribution.parts, attribution.effects[wanted], strict=True):
        found.setdefault(Chem.MolFragmentToSmiles(mol, list(part)), []).append(effect)
    return found


@pytest.mark.parametrize(
    ("smiles", "group"),
    [
        ("Cc1c([N+](=O)[O-])cc([N+](=O)[O-])cc1[N+](=O)[O-]", "O=[N+][O-]"),
        ("O=[N+]([O-])OCC(CO[N+](=O)[O-])O[N+](=O)[O-]", "O=[N+]([O-])O"),
        ("O=[N+]([O-])N1CN([N+](=O)[O-])CN([N+](=O)[O-])C1", "N[N+](=O)[O-]"),
    ],
)
def test_nitro_groups_make_explosives_dense_and_sensitive(smiles, group):
    drop_height, density = effects(smiles, H50), effects(smiles, DENSITY)
    assert len(drop_height[group]) == 3
    assert max(drop_height.pop(group)) < min(0, *(min(rest) for rest in drop_height.values()))
    assert min(density[group]) > 0 > max(density["C"])


def test_an_acid_group_carries_about_its_benson_value_and_a_chain_little():
    found = effects("OC(=O)CCCCCCCCC", HF_GAS)
    assert found["O=CO"] == [pytest.approx(-390, abs=50)]  # CO-(C)(O) and O-(CO)(H)
    assert max(map(abs, found["C"])) < 60


def test_a_hydroxyl_and_a_nitrile_carry_about_their_benson_values():
    found = effects("OCCCCCC#N", HF_GAS)
    assert [*found["O"], *found["C#N"]] == pytest.approx([-159, 115], abs=35)


@pytest.mark.parametrize("smiles", ["C", "OO", "C" * (MAX_HEAVY_ATOMS + 1)], ids=["atom", "group", "huge"])
def test_nothing_is_attributed_in_one_part_or_a_huge_molecule(smiles):
    assert attribute(Chem.MolFromSmiles(smiles)) is None

import csv
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from enerprop.molecules import groups
from enerprop.molecules.groups import Concern, Kind, all_groups, find_groups

with (Path(__file__).parent / "compounds.csv").open(encoding="utf-8") as file:
    KNOWN_SMILES = [smiles for row in csv.DictReader(file) for smiles in row["smiles"].split()]

# Classes that no compound in the table stands for, and near neighbours that must stay apart.
EXAMPLES = {
    "Cc1c(cc(cc1N(=O)=O)N(=O)=O)N(=O)=O": {"aromatic_nitro": 3},
    "CN(c1ccccc1N(=O)=O)N(=O)=O": {"nitramine": 1, "aromatic_nitro": 1},
    "CC(C)(N(=O)=O)N(=O)=O": {"gem_dinitro": 2},
    "CC(N(=O)=O)(N(=O)=O)N(=O)=O": {"trinitromethyl": 3},
    "O=N(=O)n1cccn1": {"n_nitro_azole": 1, "pyrazole": 1},
    "NC(N)=NN(=O)=O": {"nitrimine": 1},
    "NC(=N)NN(=O)=O": {"nitrimine": 1},
    "FN(=O)=O": {"other_nitro": 1, "n_halogen": 1},
    "C[N-][N+]#N": {"azide": 1},
    "CCOC(=C[N+]#N)[O-]": {"diazo": 1, "alkene": 1},
    "c1ccccc1N=NOC": {"diazo_ether": 1},
    "c1ccccc1[N+]([O-])=Nc1ccccc1": {"azoxy": 1},
    "O=Nc1ccccc1": {"nitroso": 1},
    "c1ccccc1C#[N+][O-]": {"nitrile_oxide": 1},
    "Cc1nonc1C": {"furazan": 1},
    "Cc1no[n+]([O-])c1C": {"furoxan": 1},
    "c1ncon1": {"oxadiazole_124": 1},
    "c1nnco1": {"oxadiazole_134": 1},
    "c1ccc2onnc2c1": {"oxadiazole_123": 1},
    "c1csnn1": {"thiadiazole_123": 1},
    "c1nncs1": {"thiadiazole_134": 1},
    "Nc1nnns1": {"thiatriazole": 1},
    "c1ccccc1-n1nnnn1": {"pentazole": 1},
    "c1nncnn1": {"tetrazine": 1},
    "c1ccnnn1": {"triazine_123": 1},
    "c1cnncn1": {"triazine_124": 1},
    "c1ccnnc1": {"pyridazine": 1},
    "c1nnc2nncn2n1": {"tetrazine": 1, "triazole_124": 1},
    "Nn1cnnc1": {"triazole_124": 1, "n_amino_azole": 1},
    "CC(C)=NN": {"hydrazone": 1},
    "C[NH+]=[N+](C)C": {"azo": 1},
    "CN=[N+](C)[N+](C)(C)C": {"triazene": 1},
    "CC(=O)NO": {"hydroxamic": 1},
    "CC(=O)OOC(C)(C)C": {"perester": 1},
    "CC1(C)OOC(C)(C)OOC(C)(C)OO1": {"ketone_peroxide": 3},
    "CC(C)(C)N(F)F": {"difluoroamine": 1},
    "CN(C)Cl": {"n_halogen": 1},
    "OCl(=O)(=O)=O": {"chlorine_oxide": 1},
    "C1COC1": {"oxetane": 1, "peroxide_former": 1},
    "C1CNC1": {"azetidine": 1},
    "C1CC1": {"cyclopropane": 1},
    "C1CS1": {"three_ring": 1},
    "C=C=O": {"ketene": 1},
    "CN=C=NC": {"cumulene": 1},
    "BrCc1ccco1": {"benzylic_halide": 1},
    "CS(=O)(=O)C#N": {"sulfonyl_cyanide": 1},
    "CCS(=O)CC": {"sulfoxide": 1},
    "CCN(CC)S(F)(F)F": {"aminosulfur_fluoride": 1},
    "NC(=N)S(=O)O": {"thiourea_dioxide": 1},
    "CN=S=O": {"sulfinylamine": 1},
    "N#CSSC#N": {"cyanogen": 2},
    "N#N": {},
}


def keys(mol):
    return Counter(match.group.key for match in find_groups(mol))


@pytest.mark.parametrize("smiles", EXAMPLES)
def test_each_group_is_reported_once(smiles):
    assert keys(Chem.MolFromSmiles(smiles)) == EXAMPLES[smiles]


def test_every_specific_group_has_an_example():
    found = {key for smiles in [*KNOWN_SMILES, *EXAMPLES] for key in keys(Chem.MolFromSmiles(smiles))}
    assert set(all_groups()) - found <= {"n_n_bond"}


def test_the_data_file_uses_known_kinds_and_concerns():
    for group in all_groups().values():
        assert group.kind in get_args(Kind)
        assert group.concern in get_args(Concern)
        assert group.source.verified or group.concern != "sensitive"


def test_atoms_are_the_groups_own():
    (match,) = find_groups(Chem.MolFromSmiles("CCCO[N+](=O)[O-]"))
    assert (match.group.key, match.group.family, match.atoms) == ("nitrate_ester", "nitro", (3, 4, 5, 6))


def test_explosive_bonds_of_the_un_table_always_belong_to_a_group():
    bond = Chem.MolFromSmarts("[#7,#8]~[#7,#8,F,Cl,Br,I]")
    for smiles in KNOWN_SMILES:
        mol = Chem.MolFromSmiles(smiles)
        owners = [set(match.atoms) for match in find_groups(mol) if match.group.kind == "explosive"]
        for pair in mol.GetSubstructMatches(bond):
            assert any(owner >= set(pair) for owner in owners), smiles


def test_explicit_hydrogens_change_nothing():
    for smiles in [*KNOWN_SMILES, *EXAMPLES]:
        mol = Chem.MolFromSmiles(smiles)
        assert keys(Chem.AddHs(mol)) == keys(mol), smiles


@given(st.randoms(use_true_random=True))
def test_atom_order_changes_nothing(random):
    for smiles in random.sample(KNOWN_SMILES, 20):
        mol = Chem.MolFromSmiles(smiles)
        order = random.sample(range(mol.GetNumAtoms()), mol.GetNumAtoms())
        shuffled = find_groups(Chem.RenumberAtoms(mol, order))
        assert sorted((m.group.key, sorted(order[i] for i in m.atoms)) for m in shuffled) == sorted(
            (m.group.key, list(m.atoms)) for m in find_groups(mol)
        ), smiles


def test_no_group_of_a_long_chain_is_missed():
    assert keys(Chem.MolFromSmiles("C(N(=O)=O)" * 600)) == {"aliphatic_nitro": 600}


def test_a_gate_never_hides_one_of_its_groups(monkeypatch):
    mols = [Chem.MolFromSmiles(smiles) for smiles in [*KNOWN_SMILES, *EXAMPLES]]
    gated = list(map(find_groups, mols))
    opened = [replace(gate, queries=()) for gate in groups._gates()]
    monkeypatch.setattr(groups, "_gates", lambda: opened)
    assert list(map(find_groups, mols)) == gated

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from enerprop.errors import StructureError
from enerprop.molecules.structures import read_structure

# The first of each is the standard form, up to atom order.
SPELLINGS = [
    ("C[N+](=O)[O-]", "CN(=O)=O", "[H]C([H])([H])[N+]([O-])=O"),
    ("CN=[N+]=[N-]", "CN=N#N", "C[N-][N+]#N"),
    ("C=[N+]=[N-]", "C=N#N", "[CH2-][N+]#N"),
    ("[O-][n+]1ccccc1", "O=n1ccccc1", "[O-][N+]1=CC=CC=C1"),
    ("CS(C)=O", "C[S+](C)[O-]"),
    ("NCC(=O)O", "[NH3+]CC([O-])=O"),
    ("CC(=O)Nc1ccc(O)cc1", "CC(O)=Nc1ccc(O)cc1", "[CH3:1]C(=O)NC1=CC=C(O)C=C1"),
    ("O=c1cccc[nH]1", "Oc1ccccn1"),
    ("Nc1ccccn1", "N=c1cccc[nH]1"),
    ("c1nnn[nH]1", "c1nn[nH]n1"),
    ("c1ccc2[nH]nnc2c1", "c1ccc2n[nH]nc2c1"),
    ("NC(N)=N[N+](=O)[O-]", "N=C(N)N[N+](=O)[O-]"),
    ("CN[N+](=O)[O-]", "CN=[N+]([O-])O"),
    ("O=c1[nH]nc([N+](=O)[O-])[nH]1", "Oc1nc([N+](=O)[O-])n[nH]1"),
    ("[O-][n+]1onc2ccccc21", "O=[n+]1o[n-]c2ccccc21"),
    ("[N-]=[N+]=C1C=C([N+](=O)[O-])C=C([N+](=O)[O-])C1=O", "N#[N+]c1cc([N+](=O)[O-])cc([N+](=O)[O-])c1[O-]"),
    ("O=[N+]([O-])c1no[n+]([O-])c1-c1c([N+](=O)[O-])no[n+]1[O-]",),
    ("Nc1[n+]([O-])nc([N+](=O)[O-])n[n+]1[O-]",),
    ("CN(C)C(N)=NC(=N)N", "CN(C)C(=N)N=C(N)N"),
    ("Nc1nc2[nH]cnc2c(=O)[nH]1", "Nc1nc(O)c2[nH]cnc2n1"),
]


def flat(text):
    return Chem.MolToSmiles(read_structure(text, "smiles").mol, isomericSmiles=False)


@pytest.mark.parametrize("spellings", SPELLINGS, ids=lambda spellings: spellings[0])
def test_every_spelling_and_the_inchi_give_one_structure(spellings):
    inchi = Chem.MolToInchi(Chem.MolFromSmiles(spellings[0]))
    assert len({flat(text) for text in (*spellings, inchi)}) == 1


@pytest.mark.parametrize("spellings", SPELLINGS[:-1], ids=lambda spellings: spellings[0])
def test_the_standard_form_is_the_usual_drawing(spellings):
    assert flat(spellings[-1]) == Chem.CanonSmiles(spellings[0])


@given(st.sampled_from(SPELLINGS), st.randoms(use_true_random=False), st.booleans(), st.booleans())
def test_atom_order_hydrogens_and_kekule_form_do_not_matter(spellings, random, hydrogens, kekule):
    mol = Chem.MolFromSmiles(random.choice(spellings))
    mol = Chem.AddHs(mol) if hydrogens else mol
    mol = Chem.RenumberAtoms(mol, random.sample(range(mol.GetNumAtoms()), mol.GetNumAtoms()))
    assert flat(Chem.MolToSmiles(mol, canonical=False, kekuleSmiles=kekule)) == flat(spellings[0])


@pytest.mark.parametrize(
    "smiles", ["CC(=O)CC(C)=O", "C=CO", "O=Nc1ccc(O)cc1", "Oc1ccc(N=Nc2ccccc2)cc1", "CC=NO"]
)
def test_hydrogens_that_inchi_does_not_move_stay(smiles):
    structure = read_structure(smiles)
    assert (structure.smiles, structure.notes) == (Chem.CanonSmiles(smiles), ())


def test_rewrites_are_reported():
    assert "tautomer changed from Oc1ccccn1" in read_structure("Oc1ccccn1").notes[0]
    assert "charges changed" in read_structure("CN(=O)=O").notes[0]


@pytest.mark.parametrize(
    ("text", "smiles"),
    [
        ("picric acid", "Oc1c([N+](=O)[O-])cc([N+](=O)[O-])cc1[N+](=O)[O-]"),
        ("  Acetic\u00a0ACID ", "CC(=O)O"),
        ("75-52-5", "C[N+](=O)[O-]"),
        ("000075–52–5", "C[N+](=O)[O-]"),
        ("DMSO", "CS(C)=O"),
        ("name:NBS", "O=C1CCC(=O)N1Br"),
        ("name:PCC", "c1cc[nH+]cc1.[O-][Cr](=O)(=O)Cl"),
    ],
)
def test_names_show_what_they_resolved_to(text, smiles):
    structure = read_structure(text)
    assert structure.smiles == Chem.CanonSmiles(smiles)
    assert "read as" in structure.notes[0]


@pytest.mark.parametrize("text", ["BPO", "NBS", "PCC", "NCS", "NIS"])
def test_abbreviations_that_parse_need_a_header_or_prefix(text):
    with pytest.raises(StructureError, match=f"ambiguous.*name:{text}"):
        read_structure(text)
    assert read_structure(text, "smiles").mol.GetNumAtoms() == 3
    assert read_structure(text, "name").mol.GetNumAtoms() > 7


@pytest.mark.parametrize("text", ["CCO", "CO", "CCC", "OO", "CN", "BrCCBr"])
def test_short_smiles_are_smiles(text):
    assert read_structure(text).smiles == Chem.CanonSmiles(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("C2H6O", "formula"),
        ("C7H5N3O6", "formula"),
        ("c2h6o", "formula|not a known name"),
        ("name:CO", "formula|not a known name"),
        ("CC O", "not a valid SMILES"),
        ("CC\nO", "not a valid SMILES"),
        ("CCé[N+](=O)[O-]", "not a valid SMILES"),
        ("", "no structure"),
        ("75-52-6", "check digit"),
        ("DMP", "Dess-Martin"),
        ("CC(C)(C)(C)C", "valence"),
        ("CC(=O)O~O", "between O and O has no definite order"),
        ("CN(=O)->O", "between N and O has no definite order"),
        ("C:C", "between C and C has no definite order"),
        ("InChI=1S/nonsense", "InChI"),
        ("C" * 501, "limit is 500"),
        ("C" * 10_001, "limit is 10,000"),
        ("C1CC1" * 101, "limit is 100"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(StructureError, match=cause):
        read_structure(text)


@pytest.mark.parametrize(
    ("smiles", "reason"),
    [
        ("NC(N)=[NH2+].[O-][N+](=O)[O-]", "salt or mixture"),
        ("C[N+](=O)O", "ion"),
        ("CC1(C)CCCC(C)(C)N1[O]", "radical"),
        ("C[Hg]C", "Hg"),
        ("[2H]C(Cl)(Cl)Cl", "isotop"),
        ("NN", "inorganic"),
    ],
)
def test_unsupported_structures_are_kept_whole(smiles, reason):
    structure = read_structure(smiles)
    assert reason in structure.unsupported
    assert structure.smiles == Chem.CanonSmiles(smiles)


@pytest.mark.parametrize(
    ("drawn", "meant"),
    [
        ("C[N](=O)[O]", "C[N+](=O)[O-]"),
        ("CN=N=N", "CN=[N+]=[N-]"),
        ("c1ccccc1Cl(=O)(=O)=O", "c1ccccc1[Cl+3]([O-])([O-])[O-]"),
    ],
)
def test_well_known_impossible_drawings_are_mended_and_reported(drawn, meant):
    structure = read_structure(drawn)
    assert structure.smiles == Chem.CanonSmiles(meant)
    assert "charges changed" in structure.notes[0]


def test_a_dative_bond_to_a_metal_is_kept():
    assert read_structure("N->[Pt](<-N)(Cl)Cl").unsupported.startswith("contains Pt")


def test_damaged_molfiles_are_refused():
    molfile = Chem.MolToMolBlock(Chem.MolFromSmiles("CC=C[N+](=O)[O-]"))
    for order in "0589":  # none, single or double, any, dative
        with pytest.raises(StructureError, match="no definite order"):
            read_structure(molfile.replace("  4  6  1  0", f"  4  6  {order}  0"))
    with pytest.raises(StructureError, match="not a valid structure"):
        read_structure(molfile.replace("C   0  0  0  0  0  0  0  0", "C  99999999999999999999999", 2))


def test_canonical_text_gives_the_molecule_that_any_other_spelling_does():
    for spellings in SPELLINGS:
        respelled = read_structure(spellings[-1])
        canonical = read_structure(respelled.smiles)
        assert Chem.MolToMolBlock(canonical.mol) == Chem.MolToMolBlock(respelled.mol)


def test_the_inchi_of_a_chlorate_is_read():
    potassium_chlorate = read_structure("InChI=1S/ClHO3.K/c2-1(3)4;/h(H,2,3,4);/q;+1/p-1")
    assert potassium_chlorate.smiles == Chem.CanonSmiles("[K+].[O-]Cl(=O)=O")


@given(st.text("CNOSPcno()[]=#+-@/\\.12%H *:|", max_size=14) | st.text(max_size=8))
def test_any_text_gives_a_stable_structure_or_a_structure_error(text):
    try:
        structure = read_structure(text, "smiles")
    except StructureError:
        return
    assert read_structure(structure.smiles, "smiles").smiles == structure.smiles

"""One inventory, saved and spelled as users do, gives `predict`, `bonds` and `train` the same results."""

import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

import enerprop
from enerprop.tables.inputs import Source

HEADER = ["id", "CAS", "SMILES", "dsc_onset_c"]
ROWS = [
    ["0001", "75-05-8", None, 201.5],
    *([f"{n:04}", None, "C" * n + "O" * (n % 2), 150.25 + 7 * n + n % 3] for n in range(2, 25)),
]


@pytest.fixture(scope="module", autouse=True)
def _no_fetched_data():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("ENERPROP_DATA", raising=False)
        yield


def as_text(path, rows, separator=",", mark=".", encoding="utf-8"):
    lines = [[str(c).replace(".", mark) if isinstance(c, float) else c or "" for c in row] for row in rows]
    path.write_text("".join(separator.join(line) + "\n" for line in lines), encoding)
    return path


def as_workbook(path, *sheets):
    book = openpyxl.Workbook()
    book.active.append(["Kept by the stores"])
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"]:
            cell.number_format = "0000"
    book.save(path)
    return path


def spaced(row):
    return [f"\u00a0{cell}\u00a0" if cell and index else cell for index, cell in enumerate(row)]


def as_excel_reads(row):
    return [int(row[0]), row[1] and datetime.date(1975, 5, 8), *row[2:]]


FORMS = {
    "semicolons.csv": lambda path: as_text(path, [HEADER, *ROWS], ";", ",", "utf-8-sig"),
    "titles and gaps.txt": lambda path: as_text(
        path, [["Shelf 3"], [], HEADER, ROWS[0], [""] * 4, *ROWS[1:]], "\t"
    ),
    "no-break spaces.csv": lambda path: as_text(path, map(spaced, [HEADER, *ROWS]), encoding="cp1252"),
    "saved by Excel.csv": lambda path: as_text(path, [HEADER, ["0001", "5/8/1975", *ROWS[0][2:]], *ROWS[1:]]),
    "sheets.xlsx": lambda path: as_workbook(
        path,
        [["Shelf 3"], [], HEADER, *map(as_excel_reads, ROWS[:9])],
        [HEADER, *map(as_excel_reads, ROWS[9:])],
    ),
}


def results(path):
    predicted = enerprop.predict(path, properties="hazard")
    trained = enerprop.train(path, "dsc_onset_c", "qspr").rows
    return [
        predicted[["id", "canonical_smiles", "hazard", "hazard_reasons"]],
        enerprop.bonds(path)[["id", "bond", "bde_kj_mol"]],
        trained[["id", "set", "dsc_onset_c_used", "dsc_onset_c_held_out"]],
    ]


@pytest.fixture(scope="module")
def of_a_clean_file(tmp_path_factory):
    return results(as_text(tmp_path_factory.mktemp("clean") / "clean.csv", [HEADER, *ROWS]))


@pytest.mark.parametrize("name", FORMS)
def test_the_saved_form_changes_nothing(tmp_path, of_a_clean_file, name):
    for found, expected in zip(results(FORMS[name](tmp_path / name)), of_a_clean_file, strict=True):
        pd.testing.assert_frame_equal(found, expected, check_dtype=False)


@pytest.mark.parametrize(
    ("name", "rows", "first_id"),
    [
        ("ibond/BDE_DB.csv", 755, "00001"),
        ("muravyev2022/det_dataset_08-02-2022.xlsx", 260, None),
        ("deepcsp/drugs_monomorph.csv", 264, None),
    ],
)
def test_published_tables_are_read_as_they_are(shared, name, rows, first_id):
    source = Source(shared / "data/raw" / name)
    assert len(source) == rows
    assert next(source.entries()).read().mol.GetNumAtoms()
    assert first_id in (None, source.whole().iloc[0, 0])


SPELLED = [
    "Cc1c(N(=O)=O)cc(N(=O)=O)cc1N(=O)=O",
    "O=c1[nH]nc([N+](=O)[O-])[nH]1",
    "CC(=O)Nc1ccc(O)cc1",
    "C[C@H](N)C(=O)O",
]


@settings(max_examples=12)
@given(st.sampled_from(SPELLED), st.randoms(use_true_random=False), st.booleans())
def test_the_spelling_of_a_structure_changes_no_column(tmp_path_factory, smiles, random, with_hydrogens):
    mol = Chem.MolFromSmiles(smiles)
    mol = Chem.AddHs(mol) if with_hydrogens else mol
    mol = Chem.RenumberAtoms(mol, random.sample(range(mol.GetNumAtoms()), mol.GetNumAtoms()))
    molfile = Path(tmp_path_factory.mktemp("spelled"), "a.mol")
    molfile.write_text(Chem.MolToMolBlock(mol, forceV3000=random.random() < 0.5))
    texts = [Chem.MolToSmiles(mol, canonical=False, kekuleSmiles=kekule) for kekule in (True, False)]
    table = enerprop.predict([smiles, *texts, Chem.MolToInchi(mol), mol, molfile])
    assert len(table.loc[:, "canonical_smiles":].drop_duplicates()) == 1

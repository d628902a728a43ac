import csv
import datetime
import gzip
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from enerprop.api.given import given_rows
from enerprop.errors import InputError, StructureError
from enerprop.tables import blocks, files, writing
from enerprop.tables.inputs import gather
from enerprop.tables.numbers import parse_numbers
from enerprop.tables.reading import open_table, read_table
from enerprop.tables.writing import write_csv, write_table

ROWS = [["id", "SMILES", "note"], ["007", "CCO", "café, 5 °C"], ["008", "C[N+](=O)[O-]", "NA"]]


def smiles_of(inputs, **options):
    found = []
    for entry in gather(inputs, **options).entries:
        try:
            found.append(entry.read().smiles)
        except StructureError as error:
            found.append(f"error: {error}")
    return found


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@given(
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from([[], [["Reagents"]], [["Lab 3", "", ""], [], ["Checked:", "May"]]]),
    blank=st.sampled_from([[], [[]], [["", "", ""]]]),
    zipped=st.booleans(),
)
def test_a_table_reads_the_same_however_it_was_saved(
    tmp_path_factory, separator, encoding, line_end, title, blank, zipped
):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(
        [*title, *ROWS[:2], *blank, ROWS[2], *blank]
    )
    content = text.getvalue().encode(encoding)
    name, content = ("t.CSV.gz", gzip.compress(content)) if zipped else ("t.csv", content)
    table = read_table(saved(tmp_path_factory.mktemp("table"), name, content))
    assert [list(table), *table.to_numpy().tolist()] == ROWS


CELLS = st.text(st.sampled_from("ab1 ,;|\t\"'\né\u00a0\u2028"), max_size=6).map("x{}y".format)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=9), st.sampled_from(",;\t|"), st.integers(1, 4))
def test_any_cells_come_back_from_blocks_of_any_size(tmp_path_factory, rows, separator, size):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("name", "note"), *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "_BLOCK_ROWS", size)
        table = read_table(saved(tmp_path_factory.mktemp("table"), "t.csv", text.getvalue()))
    assert list(table.itertuples(index=False, name=None)) == rows


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=3), st.sampled_from([".csv", ".xlsx", ".parquet"])
)
def test_what_is_written_reads_back(tmp_path_factory, rows, suffix):
    write_table(
        pd.DataFrame(rows, columns=["name", "note"]), path := tmp_path_factory.mktemp("t") / f"t{suffix}"
    )
    assert list(read_table(path).itertuples(index=False, name=None)) == rows


@given(st.lists(st.integers(0, 5), min_size=1, max_size=5), st.integers(1, 7))
def test_pieces_hold_every_row_once(lengths, size):
    numbers = iter(range(sum(lengths)))
    found = list(
        blocks.pieces([pd.DataFrame({"n": [next(numbers) for _ in range(n)]}) for n in lengths], size)
    )
    assert pd.concat(found)["n"].tolist() == list(range(sum(lengths)))
    assert {len(piece) for piece in found[:-1]} <= {size} and (len(found[-1]) or not sum(lengths))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "CCO\nCC(C)=O\n"),
        ("a.txt", "smiles:CCO\nname:acetone\n"),
        ("a.csv", "ethanol\n67-64-1\n"),
        ("a.csv", "CCO,first\nCC(C)=O,second\n"),
        ("a.csv", "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3\nInChI=1S/C3H6O/c1-3(2)4/h1-2H3\n"),
        ("a.csv", "InChI\nInChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3\nInChI=1S/C3H6O/c1-3(2)4/h1-2H3\n"),
        ("a.csv", "Chemical Name,CAS No.\nethanol,\nsolvent 2,67-64-1\n"),
        ("a.csv", "name,smiles\nbenzene,CCO\nacetone,\n"),
        ("a.smi", "CCO grain alcohol\n\nCC(C)=O\n"),
        ("a.smi", "SMILES Name\nCCO\ta\nCC(C)=O\tb\n"),
    ],
)
def test_lists_and_fallback_columns(tmp_path, name, text):
    assert smiles_of(saved(tmp_path, name, text)) == ["CCO", "CC(C)=O"]


def test_a_name_or_cas_number_of_another_compound_is_pointed_out():
    rows = [
        ("CN", "methylamine hydrochloride", "74-89-5"),
        ("CN", "TNT", "64-17-5"),
        ("COC", "ethanol", "B12"),
    ]
    entries = gather(pd.DataFrame(rows, columns=["smiles", "name", "cas"])).entries
    salt, both, isomer = (entry.read().notes for entry in entries)
    assert len(salt) == 1 and "CH6ClN, but the results are for its structure, CH5N" in salt[0]
    assert "'64-17-5' is on file as C2H6O" in both[0] and "C7H5N3O6" in both[1]
    assert isomer == ()


def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path):
    assert read_table(saved(tmp_path, "a.csv", "smiles,t\nC,−12.25\n"))["t"][0] == "−12.25"


def test_the_header_decides_what_an_abbreviation_is():
    assert smiles_of(pd.DataFrame({"Name": ["NBS"]})) == ["O=C1CCC(=O)N1Br"]
    assert smiles_of(pd.DataFrame({"SMILES": ["NBS"]})) == ["NBS"]
    assert "ambiguous" in smiles_of(pd.DataFrame({"compound": ["NBS"]}))[0]


@pytest.mark.parametrize("header", ["smiles_a,smiles_b", "smiles,smiles", "left,right"])
def test_an_unclear_structure_column_must_be_chosen(tmp_path, header):
    path = saved(tmp_path, "a.csv", f"{header}\nCCO,CCN\n")
    with pytest.raises(InputError, match="--column"):
        gather(path)
    assert smiles_of(path, column=header.split(",")[0]) == ["CCO"]


def test_a_shifted_row_is_an_error_and_loses_nothing(tmp_path):
    path = saved(tmp_path, "a.csv", "id,name\n1,benzene, nitro-\n2,acetone\n")
    assert "more cells" in smiles_of(path)[0]
    assert smiles_of(path)[1] == "CC(C)=O"
    assert read_table(path)["extra_cells"][0] == "nitro-"


def test_an_open_quote_cannot_swallow_rows(tmp_path):
    with pytest.raises(InputError, match="quote"):
        read_table(saved(tmp_path, "a.csv", 'smiles,note\nCCO,"5 inch\nCCN,b\nCCC,c\n'))


def test_every_sheet_with_structures_is_read(tmp_path, caplog):
    path = workbook(
        tmp_path / "a.xlsx",
        about=[["written in May"]],
        shelf=[["Inventory"], [], ["id", "CAS"], [1, "64-17-5"], [2, datetime.date(1975, 5, 7)]],
        fridge=[["smiles"], ["CC(C)=O"]],
    )
    first, second, third = smiles_of(path)
    assert (first, third) == ("CCO", "CC(C)=O")
    assert "into dates" in second
    assert read_table(path)["sheet"].tolist() == ["shelf", "shelf", "fridge"]
    assert "skipped sheet 'about'" in caplog.text


@pytest.mark.parametrize(
    "cell",
    [
        datetime.date(1975, 5, 8),
        pd.Timestamp("1975-05-08"),
        "1975-05-08",
        "5/8/1975",
        "08.05.1975",
        "08-05-1975",
    ],
)
def test_a_cas_number_that_became_a_date_is_recovered(cell):
    found = gather(pd.DataFrame({"CAS": [cell]})).entries[0].read()
    assert found.smiles == "CC#N"
    assert "CAS number 75-05-8" in found.notes[0]


def test_a_date_that_fixes_no_cas_number_is_never_guessed():
    assert smiles_of(pd.DataFrame({"CAS": [datetime.date(7440, 9, 7), "7440-09-7"]})) == ["[K]", "[K]"]
    # Without the century, without a check digit that fits, and with two readings that fit.
    for cell in ("5/8/75", "2024-03-15", "1/6/2001"):
        assert "into dates" in smiles_of(pd.DataFrame({"CAS": [cell]}))[0]
    assert smiles_of(pd.DataFrame({"CAS": ["5/8/75"], "name": ["acetonitrile"]})) == ["CC#N"]


def test_a_workbook_keeps_the_zeros_and_errors_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("second")
    for row, cells in enumerate([("id", "smiles", "dsc_onset_c"), (7, "C", "#DIV/0!"), (8, "N", 5)], 3):
        for column, cell in enumerate(cells, 2):
            sheet.cell(row, column, cell)
    sheet["B4"].number_format = "0000"
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").to_numpy().tolist() == [["0007", "C", "#DIV/0!"], [8, "N", 5]]


def test_no_field_or_structure_of_an_sdf_is_lost(tmp_path):
    good = Chem.MolToMolBlock(Chem.MolFromSmiles("CCO"))
    table = read_table(saved(tmp_path, "a.sdf", f"mine{good}> <title>\na\n\n> <id>\nb\n\n> <id>\nc\n\n$$$$"))
    assert table.drop(columns="molblock").to_numpy().tolist() == [["mine", "a", "b", "c"]]
    with pytest.raises(InputError, match="record 1 holds several structures"):
        read_table(saved(tmp_path, "a.sdf", good + good))


def test_a_broken_sdf_record_keeps_its_row(tmp_path):
    good = Chem.MolToMolBlock(Chem.MolFromSmiles("CCO"))
    path = saved(
        tmp_path,
        "a.sdf",
        f"{good}> <id>\n01\n\n$$$$\nbad\n\n\nrubbish\nM  END\n> <id>\n02\n\n$$$$\n{good}$$$$\n",
    )
    assert [text[:5] for text in smiles_of(path)] == ["CCO", "error", "CCO"]
    assert gather(path).table["id"].tolist()[:2] == ["01", "02"]
    assert smiles_of(saved(tmp_path, "a.mol", good)) == ["CCO"]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.csv.gz", "a.sdf", "a.xls"])
@pytest.mark.parametrize("content", [b"", b"\x00\x81\xff" * 51])
def test_an_unreadable_file_gets_a_clear_error(tmp_path, name, content):
    with pytest.raises(InputError, match="cannot read"):
        read_table(saved(tmp_path, name, content))


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 2**24)
    with pytest.raises(InputError, match="unpacks to more"):
        read_table(saved(tmp_path, "a.csv.gz", gzip.compress(b"C\n" * 2**24, 1)))


def test_too_many_rows_or_a_far_stray_cell_are_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="2,000,000 rows"):
        read_table(saved(tmp_path, "a.csv", b"C\n" * 2_000_002))
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZ90000"] = "smiles", "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="column ZZ and row 90,000"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("C" * 10_000_000, "line of more than 5,000,000"),
        ("smiles" + ",a" * 20_000, "20,000 columns"),
        ("smiles" + ",a" * 999 + "\nC" * 600_000, "500,000,000 cells"),
    ],
    ids=["line", "columns", "cells"],
)
def test_too_long_a_line_or_too_wide_a_table_is_refused(tmp_path, text, limit):
    with pytest.raises(InputError, match=limit):
        read_table(saved(tmp_path, "a.csv", text))


def test_a_text_that_many_cells_share_counts_for_each(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 2**20)
    pd.DataFrame({"smiles": ["C" * 30_000] * 40}).to_excel(tmp_path / "a.xlsx", engine="xlsxwriter")
    with pytest.raises(InputError, match="unpacks to more"):
        read_table(tmp_path / "a.xlsx")


def test_a_huge_cell_or_a_stray_quote_costs_no_other_row(tmp_path):
    found = smiles_of(saved(tmp_path, "a.csv", f'smiles,note\n{"C" * 200_000},a\nCCO,"new" batch\n'))
    assert "limit" in found[0] and found[1] == "CCO"


def test_text_in_a_list_is_never_opened(tmp_path):
    assert smiles_of([str(saved(tmp_path, "a.csv", "smiles\nCCO\n"))])[0].startswith("error")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", " −2e3 ", "", "n/a", 4], [1.5, -2000, np.nan, np.nan, 4]),
        (["1,5", "1,234", "1.234,5"], [1.5, 1.234, 1234.5]),
        (["1.5", "1,234", "1 234"], [1.5, 1234, 1234]),
        (["1.234"], [1.234]),
    ],
)
def test_numbers_as_typed(cells, expected):
    values, problems = parse_numbers(cells)
    assert (values.tolist(), problems) == (pytest.approx(expected, nan_ok=True), {})


def test_numbers_are_never_guessed():
    values, problems = parse_numbers(["1,234", ">320", "210-212", True, "inf", "10³", 10**400])
    assert np.isnan(values).all()
    assert list(problems) == list(range(7))
    assert parse_numbers(["1,654"], 0.3, 10)[0][0] == 1.654


@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,", "\u00a0,", "'.", "’."]))
def test_a_number_reads_the_same_in_any_countrys_spelling(hundredths, marks):
    text = f"{hundredths / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert parse_numbers([text])[0][0] == hundredths / 100


def test_a_point_among_semicolons_may_mark_thousands(tmp_path):
    text = "smiles;dsc_energy_j_g;given_crystal_density_g_cm3\nC;1.234;1.654\n"
    (row,) = given_rows(open_table(saved(tmp_path, "a.csv", text)), {})
    assert row.values == {"given_crystal_density_g_cm3": 1.654}
    assert "could be 1.234 or 1234" in row.problems["dsc_energy_j_g"]


def test_a_pipe_quotes_a_carriage_return_and_adds_no_digits():
    write_csv(
        [pd.DataFrame({"a": ["x\ry"], "b": [1.0], "c": np.float32([0.1])})], pipe := io.StringIO(newline="")
    )
    assert pipe.getvalue() == 'a,b,c\n"x\ry",1.0,0.1\n'


RESULT = pd.DataFrame(
    {
        "=head": ["=1+1", "@SUM(A1)", "-3.5", "-x"],
        "canonical_smiles": ["CCO", "", "C", "N"],
        "n": [-1.5, np.nan, 2, 3],
    }
)


def test_formulas_stay_text_and_negative_numbers_stay_numbers(tmp_path):
    write_table(RESULT, tmp_path / "a.csv")
    rows = list(csv.reader((tmp_path / "a.csv").open()))
    assert [row[0] for row in rows] == ["'=head", "'=1+1", "'@SUM(A1)", "-3.5", "'-x"]
    assert rows[1][2] == "-1.5"
    write_table(RESULT, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [("=1+1", "s"), ("CCO", "s"), (-1.5, "n")]


def test_every_format_keeps_every_row(tmp_path):
    for suffix in ("json", "parquet", "sdf"):
        write_table(RESULT, tmp_path / f"a.{suffix}")
    assert [row["n"] for row in json.loads((tmp_path / "a.json").read_text())] == [-1.5, None, 2, 3]
    pd.testing.assert_frame_equal(read_table(tmp_path / "a.parquet"), RESULT)
    assert [mol.GetProp("=head") for mol in Chem.SDMolSupplier(str(tmp_path / "a.sdf"))] == RESULT[
        "=head"
    ].tolist()


def test_a_failed_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full_disk(table, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setitem(writing.WRITERS, ".csv", full_disk)
    path = saved(tmp_path, "a.csv", "earlier")
    with pytest.raises(InputError, match="No space"):
        write_table(RESULT, path)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "earlier")]

import html
import math
import re
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from typer.testing import CliRunner

import enerprop
from enerprop.api.given import LIMITS
from enerprop.cli.main import app
from enerprop.properties.catalogue import PROPERTIES
from enerprop.properties.models import model_versions
from enerprop.report import document, plots, wording
from enerprop.report.inventory import Choices
from enerprop.report.sheet import SHOWN, Sheet

TNT = "Cc1c([N+](=O)[O-])cc([N+](=O)[O-])cc1[N+](=O)[O-]"
STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(autouse=True)
def _no_fetched_data(monkeypatch):
    monkeypatch.delenv("ENERPROP_DATA", raising=False)


@pytest.fixture
def report(tmp_path):
    def run(*arguments, exit_code=0, output=tmp_path / "report.html"):
        result = CliRunner().invoke(
            app, ["report", *map(str, arguments), "-o", str(output)], catch_exceptions=False
        )
        assert result.exit_code == exit_code, result.output
        return output.read_text("utf-8")

    return run


def text_of(markup):
    markup = re.sub(r"<(style|script|svg)\b.*?</\1>|</?su[bp]>", "", markup, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).replace("−", "-").split())


def property_numbers(page, column):
    """The numbers in the cells after a property's label, or None if it has no row."""
    row = re.search(rf'<tr data-column="{column}">.*?</th>(.*?)</tr>', page, re.DOTALL)
    return row and [float(number) for number in re.findall(r"(?<!\w)-?\d+\.?\d*", text_of(row[1]))]


def summary_rows(page):
    return re.findall(r'<tr data-verdict="(\w+)"[^>]*>\s*<td class="number" data-key="(\d+)"', page)


def sheet_of(smiles):
    return Sheet(document.assess_inputs([smiles], None, Choices(), {}).compounds[0])


def test_a_sheet_shows_what_predict_gives(report):
    page = report(TNT, "--loading-fraction", 0.9, "--dsc-onset-c", 290, "--dsc-energy-j-g", 4000)
    row = enerprop.predict([TNT], loading_fraction=0.9, dsc_onset_c=290, dsc_energy_j_g=4000).iloc[0]
    for wanted in SHOWN:
        cells = [row.get(wanted.column + suffix, math.nan) for suffix in ("", "_low", "_high", "_measured")]
        assert property_numbers(page, wanted.column) == [cell for cell in cells if not math.isnan(cell)]
    text = text_of(page)
    assert row["hazard_reasons"] in text
    assert f"at {row['loading_density_g_cm3']:g} g/cm³" in text
    assert "DSC onset, extrapolated 290 °C" in text
    assert page.count('aria-label="Its place among the measured compounds"') == len(PROPERTIES)
    for heading in ("What drives each prediction", "Nearest measured compounds", "Rule of six"):
        assert heading in text
    assert all(model_versions()[wanted.model] in text for wanted in SHOWN)


def test_analogues_are_those_of_predict():
    listed = enerprop.predict([TNT], analogues=True).iloc[0]
    analogues = sheet_of(TNT).analogues
    assert analogues
    for wanted, nearest in analogues.items():
        expected = [each.split()[0] for each in listed[f"{wanted.column}_analogues"].split("; ")]
        assert [each.measurement.smiles for each in nearest] == expected


def test_a_withheld_property_gets_no_number_plot_or_drivers(report):
    peroxide = "CC1(C)OOC(C)(C)OOC(C)(C)OO1"
    page = report(peroxide)
    assert property_numbers(page, "h50_cm") is None
    assert re.search("Withheld, which is no sign of safety.*Impact drop height", text_of(page))
    assert "<figcaption>Impact drop height" not in page


def test_the_drawing_marks_the_groups_and_the_weakest_bond():
    sheet = sheet_of("CCCCO[N+](=O)[O-]")
    ((style, finding),) = sheet.shaded
    assert style == "explosive"
    assert sorted(sheet.mol.GetAtomWithIdx(atom).GetSymbol() for atom in finding.atoms) == [
        "N",
        "O",
        "O",
        "O",
    ]
    assert sheet.drawing.outline(finding.atoms).count("M") == 3
    assert sorted(sheet.mol.GetAtomWithIdx(atom).GetSymbol() for atom in sheet.weakest_atoms) == ["N", "O"]
    x, y, across, down = map(float, re.findall(r"-?[\d.]+", sheet.drawing.cut(sheet.weakest_atoms)))
    middle = np.mean([sheet.drawing.places[atom] for atom in sheet.weakest_atoms], axis=0)
    assert (x + across / 2, y + down / 2) == pytest.approx(tuple(middle), abs=0.2)


def test_a_weakest_bond_to_hydrogen_is_drawn():
    sheet = sheet_of("Cc1ccccc1")
    assert sheet.compound.cells["weakest_bond"] == "C-H"
    assert sheet.weakest_atoms in sheet.drawing.bonds
    assert sheet.mol.GetAtomWithIdx(sheet.weakest_atoms[0]).GetTotalNumHs() == 3


def test_the_summary_has_every_row_worst_first_and_says_who_has_no_sheet(report, monkeypatch, tmp_path):
    monkeypatch.setattr(document, "MAX_SHEETS", 2)
    table = tmp_path / "stock.csv"
    table.write_text(f"smiles,DSC peak\nCCO,\nC(,\n[Na+].[H-],\nC=Cc1ccccc1,\n\n{TNT},\n")
    page = report(table, "--strict", exit_code=1)
    verdicts = ["high", "possible", "not_assessed", "not_assessed", "no_alert"]
    assert summary_rows(page) == list(zip(verdicts, "54231", strict=True))
    assert (
        re.findall(r'class="sheet" id="row-(\d)"', page)
        == re.findall(r'href="#row-(\d)"', page)
        == ["5", "4"]
    )
    text = text_of(page)
    assert "The first 2 compounds also have a sheet; 2 do not" in text
    assert "'C(' is not a valid SMILES" in text
    assert "skipped 1 empty row" in text
    assert "column 'DSC peak' is not used" in text


def test_odd_structures_get_a_sheet(report):
    odd = [
        "[He]",
        "O",
        "[Pb+2].[N-]=[N+]=[N-].[N-]=[N+]=[N-]",
        "*C[N+](=O)[O-]",
        "[2H]C([2H])([2H])O",
        "C[CH2]",
    ]
    assert report(*odd).count('class="sheet"') == len(odd)
    assert "nothing was screened" in report("C(")


def test_users_text_stays_text(report, tmp_path):
    table, molfile = tmp_path / "a&b.csv", tmp_path / "one.mol"
    columns = {"name": [MARKUP] * 2, "smiles": ["CCO", MARKUP], MARKUP: MARKUP, "scale_g": MARKUP}
    pd.DataFrame(columns).to_csv(table, index=False)
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("*CC"))
    molfile.write_text(MARKUP + block.replace("M  END", f"A    1\n{MARKUP}\nM  END"))
    page = report(table, molfile)
    assert "<img" not in page
    assert r'content: "\00003c img src\00003d x ' in page
    assert text_of(page).count(MARKUP) >= 8
    assert not re.search(r'\b(src|href)="(?!#|data:)|url\(|@import', page)


def test_wrong_calls_are_refused_and_leave_files_alone(report, tmp_path, monkeypatch):
    earlier = report("CCO")
    monkeypatch.setattr(document, "MAX_ROWS", 2)
    with pytest.raises(enerprop.InputError, match="3 rows, and the limit here is 2"):
        report("C", "CC", "CCC")
    with pytest.raises(enerprop.InputError, match="scale_g must be between"):
        report("C", "--scale-g", -1)
    with pytest.raises(enerprop.InputError, match=r"a report is an \.html file"):
        report("C", output=tmp_path / "report.pdf")
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == [earlier]


def test_a_row_is_titled_by_its_name():
    table = pd.DataFrame(
        {"Supplier name": "Acme", "SMILES": ["CCO", "CC"], "ID": ["7", "8"], "Name": ["gin", ""]}
    )
    compounds = document.assess_inputs([table], None, Choices(), {}).compounds
    assert [(each.title, each.labels) for each in compounds] == [("gin", ["Acme", "7"]), ("8", ["Acme"])]


def test_every_measurement_has_a_label():
    assert wording.MEASUREMENTS.keys() == LIMITS.keys()


@given(st.sampled_from(SHOWN), st.floats(-9000, 9000))
def test_a_number_reads_back_as_predict_rounded_it(wanted, value):
    assert float(wording.rounded(value, wanted).replace("−", "-")) == wanted.rounded(np.array(value))


@given(st.sampled_from(PROPERTIES), st.lists(st.floats(0.5, 9000), min_size=1, max_size=4))
def test_an_axis_holds_every_mark_in_order(wanted, values):
    axis = plots.Axis.around(wanted, values)
    places = [axis.x(value) for value in sorted(values)]
    assert places == sorted(places)
    assert 0 < places[0] <= places[-1] < plots.WIDTH
    assert len(axis.ticks) >= 2
    assert "nan" not in axis.histogram


def test_a_users_model_is_shown_with_its_interval_or_its_reason(report):
    model = STORED / "qspr_pls.model"
    page, row = report("OCCCC", "CCCBr", "--model", model), enerprop.predict("OCCCC", model=model).iloc[0]
    numbers = [row[f"y_predicted{suffix}"] for suffix in ("", "_low", "_high")]
    assert property_numbers(page, "y_predicted") == numbers
    assert "{} {} to {}".format(*numbers) in text_of(page.partition("<article")[0])
    assert re.search(r"contain Br: [^:]*y, by your model", text_of(page))
    assert f"qspr_pls.model {sha256(model.read_bytes()).hexdigest()[:10]}" in text_of(page)


def test_a_model_on_the_users_own_columns_still_needs_structures(report, tmp_path):
    (tmp_path / "in.csv").write_text("mass,tpsa,heavy\n74,20,5\n")
    with pytest.raises(enerprop.InputError, match="no column of structures"):
        report(tmp_path / "in.csv", "--model", STORED / "qspr_own_columns.model")


def test_the_xtb_level_is_shown_and_gets_no_driving_atoms_from_the_graph_model(report):
    page = report("CCO", "--level", "xtb")
    computed, plain = (enerprop.predict("CCO", level=level).hf_gas_kj_mol[0] for level in ("xtb", "graph"))
    assert property_numbers(page, "hf_gas_kj_mol")[0] == computed != plain
    assert "at the xtb level" in page
    assert "<figcaption>Melting" in page and "<figcaption>Formation" not in page

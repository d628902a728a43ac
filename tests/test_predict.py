import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

import enerprop
from enerprop.molecules import structures
from enerprop.parallel import chunks
from enerprop.properties.catalogue import PROPERTIES

TNT = "Cc1c([N+](=O)[O-])cc([N+](=O)[O-])cc1[N+](=O)[O-]"
RDX = "O=[N+]([O-])N1CN([N+](=O)[O-])CN([N+](=O)[O-])C1"
NITROGLYCERIN = "O=[N+]([O-])OCC(CO[N+](=O)[O-])O[N+](=O)[O-]"
PARACETAMOL = "CC(=O)Nc1ccc(O)cc1"
DRUGS = [
    "CN1C(=O)CN=C(c2ccccc2)c2cc(Cl)ccc21",
    "CNCCC(Oc1ccc(C(F)(F)F)cc1)c1ccccc1",
    "Cc1cc(NS(=O)(=O)c2ccc(N)cc2)no1",
    "CN(Cc1cc(Br)cc(Br)c1N)C1CCCCC1",
    "Cc1ccc(-c2cc(C(F)(F)F)nn2-c2ccc(S(N)(=O)=O)cc2)cc1",
    "NS(=O)(=O)c1cc2c(cc1Cl)NCNS2(=O)=O",
    "O=C(O)c1cn(C2CC2)c2cc(N3CCNCC3)c(F)cc2c1=O",
    "COc1ccc2[nH]c(S(=O)Cc3ncc(C)c(OC)c3C)nc2c1",
    "CC1(C)SC2C(NC(=O)C(N)c3ccc(O)cc3)C(=O)N2C1C(=O)O",
]
DETONATION = ["velocity_km_s", "pressure_gpa", "heat_of_explosion_kj_kg"]


@pytest.fixture(autouse=True)
def _no_fetched_data(monkeypatch):
    monkeypatch.delenv("ENERPROP_DATA", raising=False)


def one(structure, **options):
    return enerprop.predict([structure], **options).iloc[0]


def numbers(table):
    return table.select_dtypes("number").reset_index(drop=True)


@pytest.mark.parametrize(
    ("smiles", "density_g_cm3", "measured"),
    [
        (
            TNT,
            1.63,
            {
                "crystal_density_g_cm3": 1.654,
                "hf_solid_kj_mol": -63,
                "melting_point_c": 81,
                "velocity_km_s": 6.94,
            },
        ),
        (
            RDX,
            1.80,
            {"h50_cm": 26, "decomposition_c": 210, "pressure_gpa": 34.1, "heat_of_explosion_kj_kg": 5610},
        ),
    ],
)
def test_intervals_hold_well_known_values(smiles, density_g_cm3, measured):
    row = one(smiles, given_loading_density_g_cm3=density_g_cm3)
    assert row["status"] == "ok"
    for column, value in measured.items():
        assert row[f"{column}_low"] <= value <= row[f"{column}_high"], column


def test_every_number_lies_in_its_interval_or_is_withheld_whole():
    table = enerprop.predict([TNT, RDX, NITROGLYCERIN, "C", "[Na+].[Cl-]", "CC[Si](C)(C)C", *DRUGS])
    for name in (each.column for each in PROPERTIES):
        value, low, high = (table[name + suffix] for suffix in ("", "_low", "_high"))
        assert value.dtype == low.dtype == high.dtype == float
        outside = table[f"{name}_domain"] == "outside"
        assert (
            (value.isna() == outside).all()
            and (low.isna() == outside).all()
            and (high.isna() == outside).all()
        )
        assert ((low <= value) & (value <= high))[~outside].all()
        assert table["message"][outside].str.contains("withheld").all()
    difference = table["hf_gas_kj_mol"] - table["sublimation_kj_mol"] - table["hf_solid_kj_mol"]
    assert difference.abs().max() < 1e-6


def test_drugs_get_enthalpies_and_a_melting_point():
    table = enerprop.predict(DRUGS)
    assert (
        table[["hf_gas_kj_mol", "hf_solid_kj_mol", "sublimation_kj_mol", "melting_point_c"]]
        .notna()
        .all(axis=None)
    )


def test_unfamiliar_molecules_get_wider_intervals():
    plain, odd = enerprop.predict(["CCCCCCCCO", "C1C2SC3C1OC3N2F"]).to_dict("records")
    widths = [row["hf_gas_kj_mol_high"] - row["hf_gas_kj_mol_low"] for row in (plain, odd)]
    assert widths[1] > 3 * widths[0] or odd["hf_gas_kj_mol_domain"] == "outside"


@pytest.mark.parametrize(
    "smiles",
    [
        "CC1(C)OOC(C)(C)OOC(C)(C)OO1",
        "OOCC([N+](=O)[O-])([N+](=O)[O-])[N+](=O)[O-]",
        "O=C(OO)c1c([N+](=O)[O-])cc([N+](=O)[O-])cc1[N+](=O)[O-]",
        "[N-]=[N+]=N[Pb]N=[N+]=[N-]",
        "Clc1c([N+](=O)[O-])cc([N+](=O)[O-])cc1[N+](=O)[O-]",
        "ClN(C[N+](=O)[O-])[N+](=O)[O-]",
        "C#CC([N+](=O)[O-])([N+](=O)[O-])[N+](=O)[O-]",
        "[N-]=[N+]=C1C=C([N+](=O)[O-])C=C([N+](=O)[O-])C1=O",
        "CN=[N+]=[N-]",
        PARACETAMOL,
    ],
)
def test_no_sensitivity_for_groups_the_data_lacks(smiles):
    assert one(smiles)[["h50_cm", "decomposition_c"]].isna().all()


def test_no_decomposition_temperature_without_a_nitro_group():
    row = one("Nn1nnnc1N")
    assert np.isnan(row["decomposition_c"]) and "only nitro compounds" in row["message"]


@pytest.mark.parametrize(
    "name", ["glucose", "aspirin", "water", "caffeine", "urea", "metronidazole", "pyrazole"]
)
def test_no_detonation_figures_for_ordinary_compounds(name):
    row = one(name, given_loading_density_g_cm3=1.5, given_hf_solid_kj_mol=0)
    assert row[DETONATION].isna().all()
    assert (row["products"], row["status"]) == ("", "partial")


def test_spellings_give_identical_numbers():
    mol = Chem.MolFromSmiles("O=c1[nH]nc([N+](=O)[O-])[nH]1")
    spellings = ["O=C1NN=C(N(=O)=O)N1", "Oc1nc([N+]([O-])=O)n[nH]1", Chem.MolToInchi(mol), Chem.AddHs(mol)]
    table = numbers(enerprop.predict(spellings))
    assert len(table.drop_duplicates()) == 1
    assert table["velocity_km_s"].notna().all()


def test_loading_density_comes_from_a_cell_then_an_option_then_the_model():
    full, loose = one(TNT), one(TNT, loading_fraction=0.8)
    assert full["loading_density_g_cm3"] == full["crystal_density_g_cm3"]
    assert loose["loading_density_g_cm3"] == pytest.approx(0.8 * full["crystal_density_g_cm3"], abs=0.001)
    assert loose["velocity_km_s"] < full["velocity_km_s"] - 0.5
    table = pd.DataFrame(
        {
            "smiles": TNT,
            "Given_Loading_Density_g_cm3": ["1,2 g/cm3", "", "", "dense"],
            "given_crystal_density_g_cm3": [1.5, 1.5, None, None],
        }
    )
    result = enerprop.predict(table, loading_fraction=0.8, given_crystal_density_g_cm3=1.6)
    assert result["loading_density_g_cm3"].tolist() == pytest.approx([1.2, 1.2, 1.28, np.nan], nan_ok=True)
    assert result["status"][3] == "error"
    assert "'dense' is not a number" in result["message"][3]


def test_a_given_density_narrows_the_interval_and_a_given_enthalpy_is_used():
    predicted = one(RDX)
    given = one(RDX, given_loading_density_g_cm3=predicted["loading_density_g_cm3"])
    assert predicted["velocity_km_s_low"] < given["velocity_km_s_low"]
    richer = one(RDX, given_hf_solid_kj_mol=300)
    assert richer["heat_of_explosion_kj_kg"] > predicted["heat_of_explosion_kj_kg"] + 300
    assert richer["hf_solid_kj_mol"] == predicted["hf_solid_kj_mol"]


def test_a_liquid_needs_its_density():
    row = one(NITROGLYCERIN)
    assert row["state"] == "not_solid"
    assert row[DETONATION].isna().tolist() == [True, True, False]
    assert "density is that of its crystal" in row["message"]
    assert one(NITROGLYCERIN, given_loading_density_g_cm3=1.6)["velocity_km_s"] == pytest.approx(7.7, abs=0.3)


def test_an_unread_dsc_value_cannot_leave_no_alert():
    table = enerprop.predict(pd.DataFrame({"smiles": PARACETAMOL, "dsc_energy_j_g": ["", ">900"]}))
    assert table["hazard"].tolist() == ["no_alert", "not_assessed"]


def test_a_misnamed_measurement_is_pointed_out(caplog):
    enerprop.predict(pd.DataFrame({"smiles": [TNT], "DSC onset (°C)": [290], "DSC energy": [4000]}))
    assert "'DSC energy' is not used" in caplog.text and "'DSC onset" not in caplog.text


def test_measured_values_respect_stereochemistry():
    table = enerprop.predict(["OC(=O)/C=C/C(=O)O", r"OC(=O)/C=C\C(=O)O"], properties="melting_point_c")
    fumaric, maleic = table["melting_point_c_measured"]
    assert fumaric > 280 and 125 < maleic < 145


def test_a_gross_error_in_a_handbook_is_pointed_out():
    row = one("COc1ccccc1NC(C)=O", properties="hf_solid_kj_mol")
    assert row["hf_solid_kj_mol_measured"] < -1000
    assert "disagree widely" in row["message"]


def test_the_users_columns_index_and_order_are_kept():
    table = pd.DataFrame(
        {"status": ["a", "b", "c"], "smiles": [TNT, "C(", None], "h50_cm": [1, 2, 3]}, [7, 7, 2]
    )
    result = enerprop.predict(table)
    assert list(result)[:4] == ["status_input", "smiles", "h50_cm_input", "status"]
    assert result.index.tolist() == enerprop.predict(table["smiles"]).index.tolist() == [7, 7, 2]
    assert result["status"].tolist() == ["ok", "error", "error"]
    assert result["hazard"].tolist() == ["high", "not_assessed", "not_assessed"]


def test_rerunning_on_a_result_follows_the_users_column():
    first = enerprop.predict(pd.DataFrame({"name": ["acetone"]}))
    second = enerprop.predict(first.assign(name="nitromethane"))
    assert second["canonical_smiles"][0] == "C[N+](=O)[O-]"
    assert enerprop.predict(second).columns.is_unique


def test_properties_picks_columns_without_changing_them():
    few = enerprop.predict([RDX], properties=["H50_cm", "hazard"])
    assert "melting_point_c" not in few
    shared_columns = ["h50_cm", "h50_cm_low", "hazard", "hazard_reasons"]
    pd.testing.assert_frame_equal(few[shared_columns], enerprop.predict([RDX])[shared_columns])


@pytest.mark.parametrize(
    "options",
    [{"properties": "colour"}, {"loading_fraction": 95}, {"level": "dft"}, {"scale_g": -1}, {"jobs": 0}],
)
def test_a_wrong_call_is_refused(options):
    with pytest.raises(enerprop.InputError):
        enerprop.predict([TNT], **options)


def test_no_rows_give_the_same_columns():
    assert list(enerprop.predict([])) == list(enerprop.predict([TNT]))


def test_chunks_and_workers_do_not_change_the_result(monkeypatch):
    inputs = [TNT, "nonsense(", RDX, *DRUGS, "[K+].[Br-]"]
    whole = enerprop.predict(inputs)
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 2)
    pd.testing.assert_frame_equal(enerprop.predict(inputs, jobs=2), whole)


def test_a_library_failing_on_one_molecule_costs_that_row_only(monkeypatch):
    real = structures.find_groups
    monkeypatch.setattr(structures, "find_groups", lambda mol: 1 / 0 if mol.GetNumAtoms() == 3 else real(mol))
    table = enerprop.predict([TNT, "CCO", RDX])
    assert table["status"].tolist() == ["ok", "error", "ok"]

"""ORCA and Q-Chem outputs. Expected values are those that the sample files print."""

import math

import pytest

from enerprop.api.descriptors import descriptors
from enerprop.descriptors.quantum import cavity, formation
from enerprop.descriptors.quantum.common import KJ_MOL_PER_HARTREE
from enerprop.descriptors.quantum.outputs import read_output
from enerprop.descriptors.quantum.table import COLUMNS
from enerprop.errors import InputError


def edited(source, target, *changes):
    text = source.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    target.write_text(text)
    return target


def test_thermochemistry_matches_orcas_own(samples):
    row = descriptors(samples / "orca6_dvb_ir.out").iloc[0]
    assert row["canonical_smiles"] == "C=Cc1ccc(C=C)cc1"
    assert list(row.index) == ["files", "status", "message", "canonical_smiles", *COLUMNS]
    assert row["enthalpy_hartree"] == pytest.approx(-381.86823509, abs=2e-6)
    assert row["h_vib_kj_mol"] / KJ_MOL_PER_HARTREE == pytest.approx(0.17701463 + 0.00608063, abs=2e-6)
    assert row["s_vib_j_mol_k"] * 0.29815 / KJ_MOL_PER_HARTREE == pytest.approx(0.01029271, abs=2e-6)
    assert row["status"] == "partial"
    assert "polarizability" in row["message"]


@pytest.mark.parametrize(
    ("name", "volume", "area"),
    [("orca5_water_cpcm.log", 194.1474, 165.6339), ("orca6_water_cpcm.log", 193.8815, 165.4217)],
)
def test_cavity_is_read_and_our_own_agrees(samples, name, volume, area):
    row = descriptors(samples / name).iloc[0]
    printed = {"volume_a3": volume * 0.529177**3, "area_a2": area * 0.529177**2}
    assert row[list(printed)].to_dict() == pytest.approx(printed, rel=1e-5)
    assert math.isnan(row["dipole_debye"])  # polarised by the solvent
    (job,) = read_output(samples / name)
    assert cavity.cavity(job.numbers, job.positions) == pytest.approx(printed, rel=0.01)


def test_files_of_one_molecule_make_one_row(samples):
    names = ["orca6_dvb_gopt.out", "orca6_Trp_polar.out", "orca5_dvb_dispersion_d3.out", "orca5_dvb_ir.out"]
    found = descriptors([samples / name for name in names])
    assert found["files"].str.count(";").tolist() == [2, 0]
    assert found["e_disp_kj_mol"][0] == pytest.approx(-0.014719932 * KJ_MOL_PER_HARTREE, rel=1e-5)
    assert "more than one level" in found["message"][0]
    assert found["polarizability_au"][1] == pytest.approx(3 * 74.12424, rel=1e-6)


def test_files_that_disagree_are_refused(samples, tmp_path):
    first = samples / "orca6_dvb_ir.out"
    second = edited(first, tmp_path / "conformer.out", ("-382.055107107616", "-382.051107107616"))
    row = descriptors([first, second]).iloc[0]
    assert (row["status"], "disagree on enthalpy" in row["message"]) == ("error", True)


def test_orca_quadrupole_block(samples, tmp_path):
    block = (
        "QUADRUPOLE MOMENT (A.U.)\n-----\n\n   XX  YY  ZZ  XY  XZ  YZ\n"
        "NUC  1.0 1.0 1.0 0.0 0.0 0.0\nEL  -9.0 -9.0 -6.0 0.0 0.0 0.0\n"
        "TOT  -8.00000 -8.00000 -5.00000 0.00000 0.00000 0.00000 (a.u.)\n"
    )
    end = "****ORCA TERMINATED"
    path = edited(samples / "orca6_Trp_polar.out", tmp_path / "q.out", (end, block + end))
    assert descriptors(path)["quadrupole_au"][0] == pytest.approx(3.0)


def test_qchem_terms_are_read(samples):
    (job,) = read_output(samples / "qchem6_water_smd.out")
    assert job.quantities["g_enp_hartree"] == -74.965991955
    assert job.quantities["g_cds_kj_mol"] == pytest.approx(-0.8201 * 4.184)
    assert "dielectric constant of 2" in descriptors(samples / "qchem6_water_smd.out")["message"][0]


def test_the_papers_solvation_jobs_in_one_file(samples, tmp_path):
    sample = (samples / "qchem6_water_smd.out").read_text()

    def smd(acidity, basicity, cds):
        text = sample.replace("solvent toluene", f"solvent other\nSolA {acidity}\nSolB {basicity}")
        return text.replace("0.477352", "0.400000").replace("-0.8201", cds)

    solvent_words = ("solvent model", "dielectric factor", "G-ENP", "G-CDS")
    gas = "".join(line for line in sample.splitlines(True) if not any(word in line for word in solvent_words))
    jobs = [smd(0.5, 0, "1.0000"), smd(0.93, 0, "3.0000"), smd(0.5, 0.5, "0.5000")]
    (tmp_path / "all.out").write_text("".join([gas.replace("-74.9672988069", "-74.9639919550"), *jobs]))
    row = descriptors(tmp_path / "all.out").iloc[0]
    found = (row[["e_cdsa_vol", "e_cdsb_vol", "e_genp_vol"]] * row["volume_a3"]).tolist()
    assert found == pytest.approx([2 * 4.184, -0.5 * 4.184, -0.002 * KJ_MOL_PER_HARTREE])


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("orca6_dvb_ir.out", lambda text: text[: len(text) // 2], "cut short"),
        ("qchem6_water_smd.out", lambda text: text[:-600], "cut short"),
        ("qchem6_water_smd.out", lambda text: text + text[:3000], "cut short"),
        ("orca6_dvb_gopt.out", lambda text: text + "The optimization did not converge", "did not converge"),
        ("orca6_dvb_ir.out", lambda text: text.replace(" 43.87 cm", "-43.87 cm"), "44i"),
        ("orca6_dvb_ir.out", lambda text: text[:3000] + text[-300:], "cannot be read"),
        ("orca6_water_cpcm.log", lambda text: text.replace("Surface-area", ""), "volume and area"),
        ("orca6_dvb_ir.out", lambda text: "", "not an ORCA or Q-Chem output"),
    ],
)
def test_a_bad_file_gets_its_own_error_row(samples, tmp_path, name, damage, message):
    (tmp_path / "bad.out").write_text(damage((samples / name).read_text()))
    found = descriptors([tmp_path / "bad.out", samples / "orca6_water_cpcm.log"])
    assert found["status"].tolist() == ["error", "partial"]
    assert message in found["message"][0]


def test_outputs_do_not_mix_with_other_inputs_or_levels(tmp_path):
    with pytest.raises(InputError, match="call of their own"):
        descriptors([tmp_path / "a.out", "CCO"])
    with pytest.raises(InputError, match="their own level"):
        descriptors(tmp_path / "a.out", level="xtb")
    with pytest.raises(InputError, match="cannot read"):
        descriptors(tmp_path / "a.out")


def test_formation_enthalpy_from_reference_molecules():
    atoms = {"C": -38.0, "H": -0.6, "O": -75.1}

    def enthalpy(counts, hf_kj_mol):
        return (
            sum(atoms[element] * count for element, count in counts.items()) + hf_kj_mol / KJ_MOL_PER_HARTREE
        )

    references = {"[H][H]": -1.2, "O=O": -150.2, "C": enthalpy({"C": 1, "H": 4}, -74.6)}
    ethanol = {"C": 2, "H": 6, "O": 1}
    assert formation.from_references(ethanol, enthalpy(ethanol, -234.8), references) == pytest.approx(-234.8)
    assert math.isnan(formation.from_references({"C": 1, "H": 5, "N": 1}, -95.0, references))

"""`descriptors`, as users call it: levels, bad rows, the cache and the workers."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem import rdDistGeom, rdMolTransforms
from typer.testing import CliRunner

from enerprop.api.descriptors import descriptors
from enerprop.cli.main import app
from enerprop.descriptors.quantum import pool, results, table
from enerprop.descriptors.quantum.levels import Job
from enerprop.errors import InputError
from tests.inventories import tasks

TNT = "Cc1c([N+](=O)[O-])cc([N+](=O)[O-])cc1[N+](=O)[O-]"
RDX = "O=[N+]([O-])N1CN([N+](=O)[O-])CN([N+](=O)[O-])C1"


def fake_worker(monkeypatch, on_ethanol):
    """Stand in for the calculation: answer every job at once, except ethanol."""
    monkeypatch.setattr(pool, "_calculate", partial(tasks.calculation, on_ethanol))


def test_shipped_molecules_need_no_calculation(monkeypatch):
    monkeypatch.setattr(pool, "run", None)
    found = descriptors([TNT, RDX], level="xtb")
    assert list(found.columns) == ["input", "status", "message", "canonical_smiles", *table.COLUMNS]
    assert len(table.COLUMNS) == 40
    assert found["status"].tolist() == ["ok", "ok"]
    assert found["oxygen_balance_pct"].tolist() == pytest.approx([-74.0, -21.6], abs=0.1)
    assert found["trivial_density_g_cm3"].tolist() == pytest.approx([1.654, 1.806], rel=0.08)
    assert found["hf_gas_calc_kj_mol"].tolist() == pytest.approx([24, 192], abs=100)
    assert (found["acceptors_vol"] * found["volume_a3"]).tolist() == pytest.approx([6, 9])


def test_the_shipped_table_is_what_the_code_computes(xtb):
    from enerprop.descriptors.quantum.worker import calculate

    job = Job("O=c1[nH]nc([N+](=O)[O-])[nH]1", "xtb")
    found = calculate(job)["quantities"]
    assert found == pytest.approx(results.shipped(job), rel=0.02, abs=0.05)
    assert found["energy_hartree"] == pytest.approx(results.shipped(job)["energy_hartree"], abs=2e-5)


def test_a_bad_row_costs_only_itself_and_a_rerun_reads_the_cache(empty_cache, monkeypatch):
    inputs = ["C[N+](=O)[O-]", "C1CC", "[Na+].[Cl-]", "C" * 60, "CBr", "O", "nitromethane"]
    found = descriptors(inputs, "qc")
    assert found["status"].tolist() == ["ok", "error", "error", "error", "partial", "partial", "ok"]
    assert "salt" in found["message"][2]
    assert "182 atoms" in found["message"][3]
    assert "no detonation products" in found["message"][4]
    assert found["enthalpy_hartree"][0] == pytest.approx(-14.56904, abs=2e-4)  # xtb 6.7.1
    assert found["hf_gas_calc_kj_mol"][0] == pytest.approx(-74.3, abs=25)  # measured
    assert found["e_genp_vol"][0] < 0
    assert len(list(empty_cache.rglob("*.json"))) == 3

    monkeypatch.setattr(pool, "run", None)
    pd.testing.assert_frame_equal(descriptors(inputs, "qc"), found)


def test_a_given_geometry_is_the_start(empty_cache, tmp_path):
    mol = Chem.AddHs(Chem.MolFromSmiles("ClCCCl"))
    rdDistGeom.EmbedMolecule(mol, randomSeed=1)
    with Chem.SDWriter(str(tmp_path / "both.sdf")) as writer:
        for torsion, record in ((65, mol), (180, Chem.RemoveHs(mol))):
            rdMolTransforms.SetDihedralDeg(record.GetConformer(), 0, 1, 2, 3, torsion)
            writer.write(record)
    found = descriptors(tmp_path / "both.sdf", level="xtb")
    assert found["dipole_debye"][0] > 2
    assert found["dipole_debye"][1] < 0.1
    assert "given coordinates" in found["message"][0]


@pytest.mark.parametrize(
    ("on_ethanol", "message"),
    [("exit", "crashed (exit status 3)"), ("hang", "time limit of 2 s")],
)
def test_a_crash_or_a_hang_costs_one_job(empty_cache, monkeypatch, on_ethanol, message):
    fake_worker(monkeypatch, on_ethanol)
    found = results.outcomes([Job(smiles, "xtb") for smiles in ("CO", "CCO", "CCCO")], 1, time_limit_s=2)
    assert found[0] == found[2] == {"energy_hartree": -1.0}
    assert message in str(found[1])


def test_an_interrupted_batch_stops_its_workers_and_keeps_what_was_done(empty_cache, monkeypatch):
    fake_worker(monkeypatch, "hang")
    jobs = [Job(smiles, "xtb") for smiles in ("CO", "CCO", "CCCO")]
    running = pool.run(jobs, 1, 600)
    next(running)
    running.close()
    assert [bool(pool.cached(job)) for job in jobs] == [True, False, False]


def test_the_cache_survives_concurrent_runs_and_damage(empty_cache, monkeypatch):
    fake_worker(monkeypatch, "fine")
    jobs = [Job("C" * length, "xtb") for length in range(1, 9)]
    with ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(lambda _: results.outcomes(jobs, 2), range(3)))
    assert runs == [[{"energy_hartree": -1.0}] * 8] * 3
    assert len([path for path in empty_cache.rglob("*") if path.is_file()]) == 8
    assert pool.cached(Job("C", "dft")) is None

    pool.cache_path(jobs[0]).write_text('{"quantities": {"ener')
    assert results.outcomes(jobs[:1]) == runs[0][:1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "mp2"}, "xtb, dft"),
        ({"descriptor_set": "dragon"}, "'qspr' and 'qc'"),
        ({"descriptor_set": "qspr", "level": "xtb"}, "only the level"),
        ({"level": "xtb", "time_limit_s": 0}, "above zero"),
    ],
)
def test_a_wrong_call_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        descriptors("CCO", **options)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "tblite", None)
    with pytest.raises(InputError, match=r"\[quantum\]"):
        descriptors("CCCCCCO", level="xtb")


def test_the_command_gives_the_2d_set_by_default(tmp_path):
    (tmp_path / "in.csv").write_text("id,smiles\na,CCO\nb,C1CC\n")
    call = ["descriptors", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv"), "--strict"]
    assert CliRunner().invoke(app, call).exit_code == 1
    found = pd.read_csv(tmp_path / "out.csv")
    assert found[["id", "status"]].to_numpy().tolist() == [["a", "ok"], ["b", "error"]]
    assert found["MW"][0] == pytest.approx(46.07, abs=0.01)


def test_dft_on_hydrogen(empty_cache):
    pytest.importorskip("pyscf.dispersion")
    found = descriptors("[H][H]", level="dft+opt").iloc[0]
    assert found["hf_gas_calc_kj_mol"] == pytest.approx(0, abs=1e-6)
    assert found["h_vib_kj_mol"] == pytest.approx(26.3, rel=0.04)  # half the harmonic 4401 cm⁻¹
    assert found["quadrupole_au"] == pytest.approx(0.46, abs=0.08)
    assert found["enthalpy_hartree"] == pytest.approx(-1.1745 + 0.0133, abs=0.008)  # the exact energy
    assert found["e_genp_vol"] < 0

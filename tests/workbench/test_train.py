import json
import pickle
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits
from typer.testing import CliRunner

import enerprop
from enerprop.cli.main import app
from enerprop.errors import InputError
from enerprop.methods import auto
from enerprop.molecules.structures import read_structure
from enerprop.workbench import features
from enerprop.workbench.saved import load_model

TARGET = "bp <b>$\\x$</b>"
OPTIONS = {
    "auto": [],
    "qraspr": ["--selection", "stepwise"],
    "coral": ["--threshold", "2", "--target-function", "TF0"],
}


def predicted(model, smiles):
    structures = [read_structure(text) if text else None for text in smiles]
    return model.predict(structures, pd.DataFrame(index=range(len(smiles))))


@pytest.fixture(scope="module")
def trained(compounds, tmp_path_factory):
    """The model file of a method, made through the command line on first use."""
    folder = tmp_path_factory.mktemp("trained")
    extra = pd.DataFrame({"smiles": ["<script>alert(1)</script>"], "bp": [1.0]})
    pd.concat([compounds, extra]).rename(columns={"bp": TARGET}).to_excel(folder / "data.xlsx", index=False)

    def path(method):
        output = folder / f"{method}.model"
        if not output.exists():
            call = [
                "train",
                str(folder / "data.xlsx"),
                "--target",
                TARGET,
                "--method",
                method,
                "-o",
                str(output),
            ]
            result = CliRunner().invoke(app, call + OPTIONS[method], catch_exceptions=False)
            assert "Q2F1" in result.stdout
        return output

    return path


@pytest.mark.parametrize("method", OPTIONS)
def test_a_saved_model_answers_inside_its_domain_and_withholds_outside(trained, method):
    model = pickle.loads(pickle.dumps(load_model(trained(method))))
    found = predicted(
        model, ["OCCCC", "ClCCCCC(C)C", None, "CCCCOOCC", "CCCBr", "[Na+].[Cl-]", "O" + "C" * 40]
    )
    assert model.target == TARGET
    assert found.value[:2].tolist() == pytest.approx([70, 63], abs=8)
    assert (found.low[:2] < found.value[:2]).all() and (found.value[:2] < found.high[:2]).all()
    assert found.domain[2:].tolist() == ["", *["outside"] * 4]
    assert found[["value", "low", "high"]][2:].isna().all(axis=None)
    assert "Br" in found.message[4] and "salt" in found.message[5]
    assert predicted(model, []).shape == (0, 5)


@pytest.mark.parametrize(
    ("method", "parts"),
    [
        ("auto", ["Contribution of one occurrence"]),
        (
            "qraspr",
            ["Williams", "VIP", "Bubble", "Loadings", "Scores", "SHAP", "Coefficients", "AdaBoost", " × "],
        ),
        ("coral", ["DCW(2, 35)", "promoters of increase", "statistical defect", "image/svg+xml"]),
    ],
)
def test_the_report_follows_the_oecd_principles_and_keeps_text_as_text(trained, method, parts):
    page = Path(f"{trained(method)}.html").read_text(encoding="utf-8")
    assert re.findall(r"<h2>(\d)", page) == list("12345")
    assert [
        part
        for part in [*parts, "Parity", "Violin", "diversity", "cRp2", "&lt;script&gt;"]
        if part not in page
    ] == []
    assert "<script" not in page and "<b>" not in page


def test_the_saved_equation_is_the_one_that_was_validated(trained):
    rows = pd.read_csv(f"{trained('qraspr')}.csv")
    assert rows.curation.tolist() == ["kept"] * 72 + ["dropped"]
    test = rows[rows.set == "test"]
    found = predicted(load_model(trained("qraspr")), test.smiles.tolist())
    shown = found.value.notna().to_numpy()
    assert shown.sum() > 12
    np.testing.assert_allclose(found.value[shown], test[f"{TARGET}_held_out"][shown])


def test_a_reactive_group_needs_examples_even_when_its_atoms_are_familiar(compounds):
    peroxides = pd.DataFrame({"smiles": ["CCOOCC", "CCCOOCC"], "bp": [40.0, 50.0]})
    model = enerprop.train(pd.concat([compounds[::2], peroxides]), "bp").model
    assert "too few training compounds have this group" in predicted(model, ["CCCOOCC"]).message[0]


def own_table(seed, rows=60):
    a, b, c, noise = np.random.default_rng(seed).normal(size=(4, rows))
    return pd.DataFrame(
        {"id": [f"m{row}" for row in range(rows)], "a": a, "b": b, "c": c, "y": 3 * a - b + 0.3 * noise}
    )


def test_own_descriptors_need_no_structures_and_intervals_hold():
    model = enerprop.train(own_table(0, 400), "y", "qspr", descriptors="all", selection="stepwise").model
    new = own_table(1, 1000)
    found = model.predict([None] * 1000, new[model.columns])
    assert not model.needs_structures and model.columns[:2] == ["a", "b"]
    assert ((found.low <= new.y) & (new.y <= found.high)).mean() == pytest.approx(0.9, abs=0.05)

    odd = model.predict([None] * 4, pd.DataFrame({"a": ["0,5", "n.d.", "", "40"], "b": 0, "c": 0}))
    assert odd.value[0] == pytest.approx(1.5, abs=0.1)
    assert odd.domain.tolist() == ["inside", "outside", "outside", "outside"]
    assert "'n.d.'" in odd.message[1] and "leverage" in odd.message[3]
    with pytest.raises(InputError, match="'b' is missing"):
        model.predict([None], pd.DataFrame({"a": [1]}))


def test_a_model_of_shuffled_labels_says_that_it_is_useless(compounds):
    result = enerprop.train(compounds.assign(bp=np.random.default_rng(0).permutation(compounds.bp)), "bp")
    assert result.statistics["cross-validation"]["R2"] < 0.1
    assert "no better than the mean" in predicted(result.model, ["OCCCC"]).message[0]


def test_large_tables_get_trees(compounds, monkeypatch):
    monkeypatch.setattr(auto, "_GAUSSIAN_PROCESS_ROWS", 50)
    monkeypatch.setattr(auto, "_TREE_ROUNDS", 20)
    model = auto.Auto().fit(compounds.smiles, compounds.bp)
    assert isinstance(model.model_, auto.AdditiveTrees)
    assert model.predict(["OCCCC"])[0] == pytest.approx(70, abs=3)


def test_qc_drops_and_names_a_compound_whose_calculation_failed(compounds, monkeypatch, tmp_path):
    def describe(self, structures, table, names=None, jobs=1):
        found = features.DescriptorPool().describe(structures, table, ["nC", "nO", "nN", "nF"])
        failed = {row: "no convergence" for row, each in enumerate(structures) if each.smiles == "CCO"}
        return features.Described(found.matrix, found.names, failed)

    monkeypatch.setattr(features.QuantumDescriptors, "describe", describe)
    monkeypatch.setattr("enerprop.methods.pca_mlp.GRIDS", {"linear": {}})
    result = enerprop.train(compounds, "bp", "qc", tmp_path / "m", level="dft")
    model = load_model(tmp_path / "m")
    assert result.rows.loc[0, ["curation", "message"]].tolist() == ["dropped", "no convergence"]
    assert model.features.level == "dft"
    found = predicted(model, ["OCC", "FCCCC"])
    assert found.message[0] == "no convergence"
    assert found.value[1] == pytest.approx(30, abs=10)


def rewritten(source, destination, old, new):
    with zipfile.ZipFile(source) as original, zipfile.ZipFile(destination, "w") as copy:
        header = json.dumps(json.loads(original.read("header.json")))
        assert re.search(old, header)
        for name in original.namelist():
            copy.writestr(name, re.sub(old, new, header) if name == "header.json" else original.read(name))
    return destination


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "newer enerprop; upgrade"),
        ('"class": "Pls"', '"class": "Popen"', "damaged"),
        ('"coef_"', '"slopes_"', "damaged"),
        ('"caution"', '"remark"', "damaged"),
        (r'"intercept_": [^,]+', '"intercept_": 1e3', "no longer gives the answers"),
    ],
)
def test_altered_files_are_refused(trained, tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load_model(rewritten(trained("qraspr"), tmp_path / "m", old, new))


def test_a_file_of_the_first_version_still_opens():
    model = load_model(Path(__file__).with_name("version_1.model"))
    found = model.predict([None], pd.DataFrame({"a": [0.5], "b": [-0.5], "c": [0]}))
    assert found.loc[0, ["value", "low", "high"]].tolist() == pytest.approx(
        [4.1587, 2.1331, 7.1670], abs=1e-3
    )


def test_a_truncated_file_is_refused(trained, tmp_path):
    (tmp_path / "m").write_bytes(trained("qraspr").read_bytes()[:3000])
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "m")


def test_no_output_overwrites_the_table(compounds, tmp_path):
    compounds.to_csv(tmp_path / "data.csv")
    with pytest.raises(InputError, match="is an input"):
        enerprop.train(tmp_path / "data.csv", "bp", output=tmp_path / "data")


def test_a_failed_write_leaves_all_three_earlier_files(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    files = [tmp_path / name for name in ("m", "m.html", "m.csv")]
    for path in files:
        path.write_text("earlier")
    monkeypatch.setattr("enerprop.api.train.report", lambda *_: "new")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space left"):
        enerprop.train(own_table(0), "y", "qspr", files[0], descriptors="all", selection="stepwise")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"] * 3


def test_a_threshold_that_no_attribute_reaches_is_refused(compounds):
    with pytest.raises(InputError, match="lower --threshold"):
        enerprop.train(compounds, "bp", "coral", threshold=50, epochs=1)


def test_fitting_keeps_to_one_thread(monkeypatch):
    def validate(*_):
        raise InterruptedError({library["num_threads"] for library in threadpool_info()})

    monkeypatch.setattr("enerprop.api.train.validate", validate)
    with threadpool_limits(2), pytest.raises(InterruptedError, match=r"^\{1\}$"):
        enerprop.train(own_table(0), "y", "qspr", descriptors="all")

"""Files that a release saved must open in every later one, and give the same answers.

Each folder here was written by that release's `save.py`. Never write one again to make a test pass: keep the
classes and fields that the files name, or convert them on loading.
"""

import logging
import shutil
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

import enerprop
from enerprop.descriptors.quantum import pool
from tests.stored.save import SMALL_NETWORK

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
MODELS = [path for folder in RELEASES for path in sorted(folder.glob("*.model")) if path.stem != "bondnet"]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


@pytest.fixture
def use_cache(tmp_path, monkeypatch):
    def use(release):
        monkeypatch.setenv("ENERPROP_CACHE", str(shutil.copytree(release / "cache", tmp_path / "cache")))
        monkeypatch.setattr(pool, "run", lambda *_, **__: pytest.fail("a cached result was computed again"))

    return use


def assert_same(found, recorded):
    assert recorded.y_predicted.notna().any() and recorded.y_predicted.isna().any()
    assert found.y_predicted_domain.fillna("").tolist() == recorded.y_predicted_domain.fillna("").tolist()
    for column in ("y_predicted", "y_predicted_low", "y_predicted_high"):
        assert found[column].tolist() == pytest.approx(recorded[column].tolist(), abs=2e-3, nan_ok=True)


@pytest.mark.parametrize("model", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_property_model_gives_its_recorded_answers(model, use_cache):
    use_cache(model.parent)
    recorded = pd.read_csv(model.with_suffix(".csv"))
    queries = recorded.loc[:, ~recorded.columns.str.startswith("y_")]
    assert_same(enerprop.predict(queries, model=model, properties="formula"), recorded)


@each_release
def test_a_bond_model_gives_its_recorded_answers(release):
    recorded = pd.read_csv(release / "bondnet.csv")
    found = enerprop.bonds(recorded[["smiles"]].drop_duplicates(), model=release / "bondnet.model")
    assert_same(found, recorded)


@each_release
def test_a_stopped_bondnet_run_resumes_from_its_checkpoint(release, use_cache, tmp_path, caplog):
    use_cache(release)
    with (
        caplog.at_level(logging.INFO, "enerprop"),
        patch.multiple("enerprop.methods.bondnet.fitting", **SMALL_NETWORK),
        patch("enerprop.methods.bondnet.fitting.evaluate", side_effect=InterruptedError),
        pytest.raises(InterruptedError),
    ):
        enerprop.train(release / "reactions.csv", "y", "bondnet", tmp_path / "model", epochs=5)
    assert "resuming after epoch 5" in caplog.text

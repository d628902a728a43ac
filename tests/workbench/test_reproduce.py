from dataclasses import replace

import pandas as pd
import pytest
from typer.testing import CliRunner

from enerprop.cli.main import app
from enerprop.errors import InputError
from enerprop.reproduce import coral, qraspr


@pytest.fixture(autouse=True)
def _data(shared, monkeypatch):
    monkeypatch.setenv("ENERPROP_DATA", str(shared / "data/raw"))


def test_coral_gives_sixteen_models_beside_the_paper(tmp_path, monkeypatch):
    monkeypatch.setattr(coral, "SPLITS_TO_JUDGE", 4)
    result = CliRunner().invoke(app, ["reproduce", "coral", "-o", str(tmp_path)], catch_exceptions=False)
    table = pd.read_csv(tmp_path / "comparison.csv").set_index(["subject", "metric"])
    assert table.index.get_level_values(0).str.fullmatch(r"TF\d, split \d").sum() == 16
    assert table.ours["TF3, 4 splits", "r2 mean"] > max(0.3, table.ours["TF0, 4 splits", "r2 mean"])
    assert 0.7821 in table.paper.tolist()
    assert "The claim that TF3" in result.stdout


def test_qraspr_is_as_accurate_on_decomposition_as_the_paper(tmp_path):
    study = qraspr.STUDIES[0]
    comparisons, note = qraspr.run_study(
        replace(study, table=lambda: study.table()[::2]), tmp_path, full=False
    )
    errors = [row for row in comparisons if row.metric == "MAE"]
    assert len(errors) == 3 and all(row.ours < row.paper for row in errors)
    assert "The claim that q-RASPR beats QSPR" in note


def test_missing_data_is_named_and_leaves_no_empty_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ENERPROP_DATA", str(tmp_path))
    with pytest.raises(InputError, match="enerprop data fetch"):
        CliRunner().invoke(app, ["reproduce", "qc", "-o", str(tmp_path / "out")], catch_exceptions=False)
    assert list(tmp_path.iterdir()) == []

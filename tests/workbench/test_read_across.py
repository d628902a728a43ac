import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.pipeline import make_pipeline

from enerprop.methods.fitted.read_across import RASPR_DESCRIPTORS, nearest
from enerprop.methods.linear import Pls
from enerprop.methods.qraspr import QRaspr
from enerprop.methods.qspr import Qspr
from enerprop.methods.read_across import RasprDescriptors, ReadAcross
from enerprop.validation.metrics import r2
from enerprop.workbench.validating import cross_validate

IN_RASAR = [
    *("RA_function", "SD_Activity", "Standard_Error (SE)", "CV_Activity", "Avg_similarity", "SD_similarity"),
    *("CV_similarity", "MaxPos", "MaxNeg", "AbsDiff", "PosAvgSim", "NegAvgSim", "gm", "gm*AvgSim"),
    *("gm*SD_Similarity", "sm1", "sm2", "g"),
]


@pytest.mark.parametrize("similarity", ["euclidean", "gaussian", "laplacian"])
def test_descriptors_match_the_rasar_package(shared, similarity):
    def table(name):
        return pd.read_csv(shared / f"reference/rasar_0.1.1/{name}.csv", index_col="id")

    train, reader = table("train"), RasprDescriptors(similarity)
    found = {"train": reader.fit_transform(train.drop(columns="y"), train.y)}
    found["test"] = reader.transform(table("test").drop(columns="y"))
    for name, values in found.items():
        np.testing.assert_allclose(values, table(f"expected_{similarity}_{name}")[IN_RASAR], atol=1e-9)


@given(st.integers(0, 1000), st.sampled_from([1, 2]), st.integers(1, 4))
def test_ties_go_to_the_earlier_row(seed, norm, levels):
    points = np.random.default_rng(seed).integers(levels, size=(60, 3)).astype(float)
    expected = np.argsort(cdist(points, points, "minkowski", p=norm), axis=1, kind="stable")[:, :7]
    np.testing.assert_array_equal(nearest(points, points, 7, norm)[1], expected)


def test_a_row_is_never_its_own_neighbour_even_among_many_copies():
    rows = ReadAcross().fit(np.zeros((30, 2)), np.arange(30)).neighbours()[1]
    assert not (rows == np.arange(30)[:, None]).any()


def test_a_distant_query_gets_finite_descriptors_and_no_similarity():
    X = np.random.default_rng(0).normal(size=(30, 2))
    found = RasprDescriptors("gaussian").fit(X, X[:, 0]).transform([[5000, 0]])
    found = dict(zip(RASPR_DESCRIPTORS, found[0], strict=True))
    assert np.isfinite(list(found.values())).all()
    assert found["RA function"] == pytest.approx(X[:, 0].max())
    assert found["Avg.Sim"] == 0
    assert found["CVsim"] == pytest.approx(10**0.5)  # the largest value in the paper


def test_memory_does_not_grow_with_the_square_of_the_rows():
    X = np.random.default_rng(0).integers(3, size=(12_000, 3)).astype(float)
    tracemalloc.start()
    RasprDescriptors().fit_transform(X, X[:, 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 / 2


def test_read_across_captures_what_a_line_cannot():
    X = np.random.default_rng(1).uniform(-2, 2, size=(400, 2))
    y = X[:, 0] + X[:, 1] + 3 * np.sin(2 * X[:, 0]) * np.cos(2 * X[:, 1])
    plain, fused, piped = (
        r2(y[300:], model.fit(X[:300], y[:300]).predict(X[300:]))
        for model in (Qspr("stepwise"), QRaspr("stepwise"), make_pipeline(RasprDescriptors(), Pls()))
    )
    assert plain < 0.7 < 0.8 < min(fused, piped)


@pytest.mark.parametrize("model", [Qspr("stepwise"), QRaspr("stepwise")])
def test_shuffled_labels_fool_leave_one_out_but_not_cross_validation(model):
    rng = np.random.default_rng(2)
    X, y = rng.normal(size=(60, 300)), rng.normal(size=60)
    assert r2(y, model.fit(X, y).equation_.loo_predictions_) > 0.5
    assert r2(y, cross_validate(model, X, y, np.arange(60), seed=0)) < 0

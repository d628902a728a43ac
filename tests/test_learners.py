import lightgbm
import numpy as np
import pytest
from rdkit import Chem

from enerprop.descriptors.graph import graph_features
from enerprop.methods.additive_gp import AdditiveGP
from enerprop.methods.additive_trees import AdditiveTrees
from enerprop.methods.evidence import maximise_evidence
from enerprop.methods.physical_gp import PhysicalGP
from enerprop.methods.terms import View, linear, smooth
from enerprop.methods.trees import Trees
from enerprop.properties.compounds import Compounds
from enerprop.properties.energetic_limits import EnergeticLimits
from enerprop.validation.intervals import Interval, conformal_quantile

INCREMENTS = {"C": -20.0, "O": -130.0, "C(=O)": -140.0, "N(C)": 50.0, "c1ccc(cc1)": 110.0, "C(Cl)": -55.0}


@pytest.fixture(scope="module")
def chains():
    """Random chains, and a property that is exactly a sum over their links."""
    links = np.random.default_rng(0).choice(list(INCREMENTS), (240, 5))
    features = graph_features([Chem.MolFromSmiles(f"C{''.join(row)}C") for row in links])
    return features, np.array([sum(INCREMENTS[link] for link in row) for row in links])


def test_the_gaussian_process_learns_a_sum_despite_a_gross_error(chains):
    features, truth = chains
    train, test = features.take(np.arange(200)), features.take(np.arange(200, 240))
    labels = truth[:200] + np.random.default_rng(1).normal(0, 2, 200)
    labels[0] += 1000
    model, held_out = AdditiveGP.fit(
        train, np.ones(200), np.empty((200, 0)), labels, np.ones(200), np.arange(200)
    )
    assert np.abs(model.predict(test, np.ones(40), np.empty((40, 0))) - truth[200:]).mean() < 2
    assert held_out[0] == pytest.approx(truth[0], abs=10)


def test_ridge_and_trees_learn_a_sum_and_what_is_not_one(chains):
    features, truth = chains
    target = truth + 60 * (features.count("aromatic atoms") > 0)
    model = AdditiveTrees.fit(features.take(np.arange(200)), np.ones(200), target[:200], rounds=50)
    assert np.abs(model.predict(features, np.ones(240)) - target)[200:].mean() < 0.1 * target.std()


def test_a_held_out_prediction_does_not_see_its_own_group():
    rng = np.random.default_rng(2)
    groups = np.arange(120) // 2
    same_group = (groups[:, None] == groups).astype(float)
    target = rng.normal(size=60)[groups] + rng.normal(0, 0.01, 120)
    assert maximise_evidence([same_group], target, np.ones(120), groups).held_out == pytest.approx(
        0, abs=1e-6
    )
    by_row = maximise_evidence([same_group], target, np.ones(120), np.arange(120)).held_out
    assert by_row == pytest.approx(target, abs=0.1)


def test_the_physical_correction_finds_the_input_that_matters():
    inputs = np.random.default_rng(3).normal(5, 2, (120, 4))
    target = 0.3 * inputs[:, 1] - 1 + np.random.default_rng(4).normal(0, 0.01, 120)
    model, _ = PhysicalGP.fit(inputs[:80], target[:80], np.ones(80), np.arange(80))
    assert model.predict(inputs[80:]) == pytest.approx(target[80:], abs=0.04)


def test_exported_trees_agree_with_lightgbm():
    matrix = np.random.default_rng(5).normal(size=(300, 5)).astype(np.float32)
    target = np.sin(matrix[:, 0]) * matrix[:, 1]
    settings = {"max_depth": 4, "verbose": -1, "num_threads": 1}
    theirs = lightgbm.train(settings, lightgbm.Dataset(matrix, target), 30).predict(matrix)
    assert Trees.fit(matrix, target, 30, 4, num_threads=1).predict(matrix) == pytest.approx(theirs, abs=1e-5)


def test_the_conformal_rank():
    assert conformal_quantile(np.arange(1.0, 100)) == 90


def test_intervals_hold_on_each_side_for_familiar_and_unfamiliar_rows():
    rng = np.random.default_rng(6)
    unfamiliarity, traits = rng.uniform(0, 2, (12_000, 1)), rng.normal(size=(12_000, 1))
    errors = np.exp(unfamiliarity[:, 0]) * (rng.gumbel(size=12_000) - 0.4)
    below, above = Interval.fit(errors[:4000], unfamiliarity[:4000], traits[:4000]).margins(
        unfamiliarity, traits
    )
    for rows in (unfamiliarity[:, 0] < 1, unfamiliarity[:, 0] > 1):
        rows[:4000] = False
        assert [(errors < -below)[rows].mean(), (errors > above)[rows].mean()] == pytest.approx(
            [0.05, 0.05], abs=0.015
        )


def test_a_view_lets_the_process_learn_what_the_structure_does_not_show(chains):
    features, truth = chains
    hidden = np.random.default_rng(7).normal(size=(240, 2))
    target = truth + 40 * hidden[:, 0] + 30 * np.sin(2 * hidden[:, 1])

    def inputs(rows):
        ones = np.ones(len(rows))
        views = [View(linear, hidden[rows], ones), View(smooth, hidden[rows, 1:], ones)]
        return (features.take(rows), ones, np.empty((len(rows), 0))), views

    (train, train_views), (test, test_views) = inputs(np.arange(200)), inputs(np.arange(200, 240))
    model, _ = AdditiveGP.fit(*train, target[:200], np.ones(200), np.arange(200), train_views)
    assert np.abs(model.predict(*test, test_views) - target[200:]).mean() < 3


def test_a_group_needs_examples_and_its_errors_widen_the_interval():
    # Each compound: how many examples, and the size of their errors.
    kinds = {
        "C[N+](=O)[O-]": (200, 1),
        "CO[N+](=O)[O-]": (20, 2),
        "CN(C)[N+](=O)[O-]": (10, 6),
        "CN=[N+]=[N-]": (2, 1),
        "COOC": (40, 1),
    }
    each = Compounds.of([Chem.MolFromSmiles(smiles) for smiles in kinds])
    counts, sizes = np.transpose(list(kinds.values()))
    least = dict.fromkeys(["mild", "energetic", "sensitive"], 3)
    limits = EnergeticLimits.fit(each.take(np.arange(5).repeat(counts)), sizes.repeat(counts), least)
    assert ["not validated" in reason for reason in limits.reasons(each)] == [False, False, True, True, True]
    assert limits.widening(each)[:2] == pytest.approx([1, 1.6], abs=0.05)

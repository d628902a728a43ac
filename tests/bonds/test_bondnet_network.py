import logging

import numpy as np
import pandas as pd
import pytest
import torch
from rdkit import Chem

from enerprop import bonds
from enerprop.api.train_bonds import train_bonds
from enerprop.errors import InputError
from enerprop.methods.bondnet import fitting
from enerprop.methods.bondnet.cleavages import Cleavage, Skeleton, distinct_bonds
from enerprop.methods.bondnet.features import Reactions, whole_molecule_inputs
from enerprop.methods.bondnet.graphs import to_graphs
from enerprop.methods.bondnet.network import BonDNet, GatedLayer, ReactantOnly, State
from enerprop.methods.bondnet.training import Schedule, build, evaluate, fit
from enerprop.methods.networks.export import tensors, to_onnx

torch.set_num_threads(1)
ELEMENTS, CHARGES = (1, 6, 8), (-1, 0, 1)
LABELS = np.array([[0.0], [2.0]], np.float32)


def skeleton(smiles):
    return Skeleton.of(Chem.MolFromSmiles(smiles))


def all_bonds(*smiles):
    graphs = to_graphs(skeleton(text).to_mol() for text in smiles)
    return whole_molecule_inputs(graphs, np.arange(len(graphs.orders)), ELEMENTS)


def test_a_layer_computes_the_papers_equations():
    torch.manual_seed(0)
    layer, batch = GatedLayer(4, global_state=True).eval(), tensors(all_bonds("CO"))
    v, e, u = torch.randn(6, 4), torch.randn(5, 4), torch.randn(1, 4)
    ends = skeleton("CO").bonds

    def f(number, x):
        return layer.f[str(number)](x)

    def activated(which, x):
        return layer.norms[which](x).relu()[0]

    with torch.no_grad():
        e2 = torch.stack(
            [
                e[k] + activated(0, f(1, v[i]) + f(1, v[j]) + f(2, e[k]) + f(3, u))
                for k, (i, j) in enumerate(ends)
            ]
        )
        v2 = v.clone()
        for i in range(6):
            links = [(k, a + b - i) for k, (a, b) in enumerate(ends) if i in (a, b)]
            total = sum(e2[k].sigmoid() for k, _ in links) + 1e-6
            heard = sum(e2[k].sigmoid() / total * f(5, v[j]) for k, j in links)
            v2[i] += activated(1, f(4, v[i]) + heard + f(6, u))
        u2 = u + activated(2, f(7, v2).mean(0) + f(8, e2).mean(0) + f(9, u))
        torch.testing.assert_close(tuple(layer(State(v, e, u), batch)), (v2, e2, u2))


def test_difference_features_pair_each_atom_and_bond_with_itself():
    reactions = Reactions.of([Cleavage(skeleton("CCO"), 1, (1, -1)), Cleavage(skeleton("C1CO1"), 0, (0,))])
    inputs = reactions.inputs(np.arange(2), ELEMENTS, CHARGES)
    before, after = inputs["atoms"][inputs["reactant_atoms"]], inputs["atoms"][inputs["product_atoms"]]
    assert (before[:, : len(ELEMENTS)] == after[:, : len(ELEMENTS)]).all()
    # The broken bond's atoms change, and with a ring opening so does the ring's third.
    assert np.bincount(inputs["atom_reactions"], (before != after).any(axis=1)).tolist() == [2, 3]

    ends = inputs["centres"].reshape(2, -1).T
    moved = dict(zip(inputs["reactant_atoms"], inputs["product_atoms"], strict=True))
    kept = inputs["product_bonds"] < len(ends)
    assert np.bincount(inputs["bond_reactions"], ~kept).tolist() == [1, 1]
    for old, new in zip(inputs["reactant_bonds"][kept], inputs["product_bonds"][kept], strict=True):
        assert {moved[atom] for atom in ends[old]} == set(ends[new])


def test_bondnet_tells_the_sharings_apart_but_not_the_spellings():
    cleavages = [
        Cleavage(skeleton("CCO"), 1, (1, -1)),
        Cleavage(skeleton("OCC"), 0, (-1, 1)),
        Cleavage(skeleton("CCO"), 1, (-1, 1)),
    ]
    inputs = Reactions.of(cleavages).inputs(np.arange(3), ELEMENTS, CHARGES)
    _, (first, respelled, other) = evaluate(build(BonDNet, inputs, LABELS, 8, 2, 0), inputs)
    np.testing.assert_allclose(first, respelled, atol=1e-5)
    assert np.abs(first - other).max() > 0.01


def test_prismane_has_two_kinds_of_ring_bond():
    assert len(distinct_bonds(skeleton("C12C3C1C1C2C31"))) == 3


def test_reactant_only_export_agrees_with_pytorch():
    network = build(ReactantOnly, all_bonds("CCO", "C"), LABELS, 8, 1, 0)
    runtime = to_onnx(network, all_bonds("CCO", "C"))
    for inputs in (all_bonds("[OH]"), all_bonds("c1ccccc1O", "CC(C)=O", "O")):
        for ours, theirs in zip(runtime(inputs), evaluate(network, inputs), strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-5)
    assert b"network.py" not in runtime.onnx.tobytes()


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path):
    inputs = all_bonds("CCO", "CC=O")
    batch = {**inputs, "labels": np.arange(len(inputs["broken"]), dtype=np.float32)[:, None]}

    def trained(checkpoint, steps_allowed):
        steps = iter(range(steps_allowed))
        network = build(ReactantOnly, inputs, LABELS, 8, 1, 0)
        fit(network, np.arange(4), lambda _: (next(steps), batch)[1], Schedule(4, 2), checkpoint)
        return evaluate(network, inputs)[0]

    with pytest.raises(StopIteration):
        trained(tmp_path / "run", 5)
    np.testing.assert_array_equal(trained(tmp_path / "run", 4), trained(None, 8))


def test_a_users_model_is_trained_saved_and_used(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(fitting, "WIDTH", 16)
    monkeypatch.setattr(fitting, "LAYERS", 1)
    exported = []
    monkeypatch.setattr(
        fitting, "to_onnx", lambda *args: exported.append((args[0], to_onnx(*args))) or exported[0][1]
    )
    molecules = [
        f"{a}{'C' * n}{b}" for a in ("C", "CO", "CC(C)") for n in range(1, 5) for b in ("", "O", "C=O")
    ]
    table = bonds(molecules)[["canonical_smiles", "fragment1", "fragment2", "bde_kj_mol"]].reset_index(
        drop=True
    )
    table.loc[0, "fragment1"] = "[F]"
    table.to_csv(tmp_path / "reactions.csv", index=False)

    with caplog.at_level(logging.WARNING):
        trained = train_bonds(tmp_path / "reactions.csv", "bde_kj_mol", tmp_path / "model", epochs=12)
    figures, rows = trained.statistics["value"], pd.read_csv(tmp_path / "model.csv")
    assert "row 1: " in caplog.text and rows["curation"].tolist() == ["dropped"] + ["kept"] * (len(table) - 1)
    error = (rows["bde_kj_mol_held_out_by_species"] - rows["bde_kj_mol"]).abs().mean()
    assert figures["MAE, split by species"] == pytest.approx(error, rel=1e-4)
    assert f"{error:.4g} on the" in (tmp_path / "model.html").read_text("utf-8")
    assert figures["reactions used"] == len(table) - 1
    spread = (table["bde_kj_mol"] - table["bde_kj_mol"].median()).abs().mean()
    assert figures["MAE, split by reaction"] < 0.7 * spread

    scored = bonds(["CCCO", "CN"], model=tmp_path / "model")
    assert scored.loc[0, "bde_kj_mol_predicted"].dropna().between(300, 500).sum() >= 7
    assert "has no N" in scored.loc[1, "message"]

    network, runtime = exported[0]
    for cleavages in (
        [Cleavage(skeleton("[OH]"), 0, (0, 0))],
        [Cleavage(skeleton("C1CO1"), b, (0,)) for b in range(3)],
    ):
        inputs = Reactions.of(cleavages).inputs(np.arange(len(cleavages)), ELEMENTS, (0,))
        for ours, theirs in zip(runtime(inputs), evaluate(network, inputs), strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4)


def test_too_few_reactions_are_refused(tmp_path):
    pd.DataFrame({"reactant": ["CO"], "product1": ["[CH3]"], "product2": ["[OH]"], "energy": [4]}).to_csv(
        tmp_path / "a.csv"
    )
    with pytest.raises(InputError, match="too few"):
        train_bonds(tmp_path / "a.csv", "energy", tmp_path / "model")
    with pytest.raises(InputError, match="no column 'value'"):
        train_bonds(tmp_path / "a.csv", "value", tmp_path / "model")

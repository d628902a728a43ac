from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import enerprop
from enerprop.errors import InputError
from enerprop.tables.inputs import gather
from enerprop.workbench.columns import read_rows
from enerprop.workbench.curation import curate
from enerprop.workbench.splitting import choose_test_rows


def curated(table, descriptors=()):
    batch = gather(table)
    return curate(batch.table, batch.entries, "bp", descriptors)


def test_every_row_is_accounted_for():
    smiles = ["CCO", "OCC", "C(O)C", "CCN", "CCCl", "C1CC", "CC(=O)[O-].[Na+]", "NN"]
    dataset = curated(pd.DataFrame({"smiles": smiles, "bp": ["1", "2,5", "9", "4", "", "6", "7", "8"]}))
    assert dataset.y.tolist() == [2.5, 4]
    assert dataset.rows == [[0, 1, 2], [3]]
    assert dataset.record.curation.tolist() == ["merged"] * 3 + ["kept"] + ["dropped"] * 4
    reasons = ["from 1 to 9"] * 3 + ["", "no value", "not a valid", "salt or mixture", "inorganic"]
    assert all(reason in message for reason, message in zip(reasons, dataset.record.message, strict=True))


def test_text_in_the_target_names_its_rows(compounds):
    table = compounds.astype(object)
    table.loc[[2, 40], "bp"] = [">320", "210-212"]
    with pytest.raises(InputError, match=r"row 3: '>320' is not a number \(OCCC\)\n  row 41: '210-212'"):
        enerprop.train(table, "bp")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda table: table.head(19), {}, "too few compounds: 19"),
        (lambda table: table.head(0), {}, "too few compounds: 0"),
        (lambda table: pd.concat([table.head(10)] * 4), {}, "10 distinct and usable of 40 rows"),
        (lambda table: table.assign(bp=3.0), {}, "constant"),
        (lambda table: table.assign(bp=np.inf), {}, "row 1: inf"),
        (lambda table: table.assign(bp=True), {}, "row 1: 'True' is not a number"),
        (
            lambda table: table.rename(columns={"bp": "mp"}),
            {},
            "no column 'bp'; the columns are 'smiles', 'mp'",
        ),
        (None, {"method": "forest"}, "method must be one of"),
        (None, {"split": "scaffold"}, "leaves 72 compounds for training and 0"),
        (None, {"test_fraction": 1}, "between 0 and 1"),
        (None, {"selection": "genetic"}, "--selection does not apply to --method auto; use qspr or qraspr"),
        (None, {"method": "qspr", "selection": "lasso"}, "must be one of stepwise"),
        (None, {"method": "coral", "epochs": 0}, "whole number from 1"),
        (None, {"method": "qspr", "descriptors": "bp"}, "is the target"),
        (None, {"method": "qspr", "descriptors": "all"}, "no descriptor column"),
        (lambda table: table.assign(x="n.d."), {"method": "qspr", "descriptors": "x"}, "row 1: 'n.d.'"),
    ],
)
def test_unusable_input_is_refused_clearly(compounds, change, options, message):
    with pytest.raises(InputError, match=message):
        enerprop.train(change(compounds) if change else compounds, "bp", **options)


@pytest.mark.parametrize("split", ["sorted", "kennard-stone", "random"])
def test_one_compound_at_two_temperatures_stays_two_rows_on_one_side(compounds, split):
    dataset = curated(pd.concat([compounds.assign(t=20), compounds.assign(t=40, bp=compounds.bp * 2)]), ["t"])
    test = choose_test_rows(dataset, dataset.descriptors.to_numpy(), split, 0.25, seed=0)
    assert test[:72].tolist() == test[72:].tolist()
    assert test.sum() == 36


def test_rows_without_structures_are_never_merged_but_equal_ones_stay_together():
    batch = read_rows(pd.DataFrame({"x": [1, 1, 3], "bp": [4, 5, 9]}), None, "bp", ["x"])
    dataset = curate(batch.table, batch.entries, "bp", ["x"])
    assert (dataset.y.tolist(), dataset.groups.tolist()) == ([4, 5, 9], [0, 0, 1])


def test_a_total_row_is_no_compound():
    table = pd.DataFrame({"id": ["a", None, "Total"], "x": [1, 2, 3], "bp": [4, 5, 9]})
    batch = read_rows(table, None, "bp", ["x"])
    assert curate(batch.table, batch.entries, "bp", ["x"]).record.curation.tolist() == [
        "kept",
        "kept",
        "dropped",
    ]


def test_stereoisomers_share_a_group():
    dataset = curated(pd.DataFrame({"smiles": ["C/C=C/C", "C/C=C\\C", "CCCC"], "bp": [1, 4, 0]}))
    assert dataset.groups.tolist() == [0, 0, 1]


def test_a_structure_that_breaks_a_library_is_dropped_and_named():
    batch = gather(pd.DataFrame({"smiles": ["CCO", "CCN"], "y": [1, 2]}))
    broken = SimpleNamespace(read=lambda: [][0])
    record = curate(batch.table, [broken, batch.entries[1]], "y").record
    assert record["curation"].tolist() == ["dropped", "kept"] and "IndexError" in record["message"][0]

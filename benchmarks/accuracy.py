"""Score every property model on the fixed folds and by cluster, and write docs/accuracy.md.

python -m benchmarks.accuracy SCORING_FOLDER [--tables NAME...] [--work FOLDER]
"""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.held_out import MODELS, SPLITS, Folds
from enerprop.validation.metrics import mae, rmse
from training.measurements import load_measurements

DOCS = Path(__file__).resolve().parents[1] / "docs"
# Table: unit, decimals, our target, the best baseline on the same folds, and a paper's on its own rows.
_OTHERS = {
    "density": ("g/cm³", 4, "0.022", "0.0248 (chemprop)", "0.030"),
    "density_energetic": ("g/cm³", 4, "0.036", "0.0434 (additive)", "0.036"),
    "density_s_f_cl": ("g/cm³", 4, "", "", ""),
    "hf_gas": ("kJ/mol", 1, "14", "18.5 (additive)", "47.2"),
    "hf_solid": ("kJ/mol", 1, "34", "40.1 (additive)", ""),
    "hf_solid_energetic": ("kJ/mol", 1, "42", "50.4 (additive)", "52.1"),
    "sublimation": ("kJ/mol", 2, "7.5", "8.73 (descriptors)", ""),
    "melting": ("K", 2, "24", "26.8 (descriptors)", "34.3"),
    "decomposition": ("K", 2, "24", "26.8 (descriptors)", "41.4"),
    "impact_h50": ("log10 cm, RMSE", 3, "0.24", "0.289 (descriptors)", ""),
    "velocity": ("km/s", 3, "0.197", "", "0.197"),
    "pressure": ("GPa", 2, "", "", ""),
    "heat_of_explosion": ("kJ/kg", 0, "", "", ""),
}
_COLOURS = {"inside": "#1f77b4", "edge": "#ff9f1c", "outside": "#999999"}
_FEWEST = 20  # rows, for a share to mean anything


def _markdown(rows: list[dict[str, object]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _metric(name: str, rows: pd.DataFrame, column: str = "predicted") -> float:
    return (rmse if name == "impact_h50" else mae)(rows["value"], rows[column])


def _error(name: str, rows: pd.DataFrame, column: str = "predicted") -> str:
    return f"{_metric(name, rows, column):.{_OTHERS[name][1]}f}"


def _error_row(name: str, fixed: pd.DataFrame, cluster: pd.DataFrame) -> dict[str, object]:
    unit, _, target, baseline, paper = _OTHERS[name]
    if "plain" in fixed:
        baseline = f"{_error(name, fixed, 'plain')} (Kamlet-Jacobs)"
        target = target or f"{0.8 * mae(fixed['value'], fixed['plain']):.{_OTHERS[name][1]}f}"
    verdict = "" if not target else ", met" if _metric(name, fixed) <= float(target) else ", **missed**"
    return {
        "Table": name,
        "Rows": len(fixed),
        "Unit": unit,
        "enerprop, MAE": f"**{_error(name, fixed)}**",
        "Target": target + verdict,
        "Best baseline": baseline,
        "Paper": paper,
        "Cluster split": _error(name, cluster),
    }


def _held(rows: pd.DataFrame) -> str:
    return f"{rows['value'].between(rows['low'], rows['high']).mean():.1%}" if len(rows) >= _FEWEST else ""


def _interval_row(name: str, fixed: pd.DataFrame, cluster: pd.DataFrame) -> dict[str, object]:
    return {
        "Table": name,
        "All rows": _held(fixed),
        "Those with a number": _held(fixed.query("domain != 'outside'")),
        "Nitro compounds": _held(fixed.query("nitro")),
        "Cluster split": _held(cluster),
        "Cluster split, with a number": _held(cluster.query("domain != 'outside'")),
    }


def _domain_row(name: str, *splits: pd.DataFrame) -> dict[str, object]:
    row: dict[str, object] = {"Table": name}
    for prefix, rows in zip(("", "Cluster: "), splits, strict=True):
        row[f"{prefix}get a number".capitalize()] = f"{(rows['domain'] != 'outside').mean():.1%}"
        for label in _COLOURS:
            part = rows[rows["domain"] == label]
            row[f"{prefix}`{label}`"] = f"{_error(name, part)} ({len(part)})" if len(part) else ""
    return row


def _below(rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    rows = rows[rows["domain"] != "outside"]
    below = rows.assign(gap=rows["low"] - rows["value"]).query("gap > 0")
    return below, f"{len(below)} of {len(rows)} ({len(below) / len(rows):.1%})"


def _unsafe(name: str, fixed: pd.DataFrame, cluster: pd.DataFrame) -> str:
    below, share = _below(fixed)
    unit, shown = ("cm", lambda value: 10**value) if name == "impact_h50" else ("°C", lambda value: value)
    worst = [
        {
            "Compound": f"`{row.smiles}`",
            f"Measured, {unit}": f"{shown(row.value):.0f}",
            "Interval": f"{shown(row.low):.0f} to {shown(row.high):.0f}",
        }
        for row in below.nlargest(4, "gap").itertuples()
    ]
    return f"**{name}**: {share}; on the cluster split {_below(cluster)[1]}.\n\n{_markdown(worst)}"


def _parity(results: dict[str, pd.DataFrame]) -> Figure:
    figure = Figure(figsize=(12, 9), layout="constrained")
    for axes, (name, rows) in zip(figure.subplots(3, 4).flat, results.items(), strict=True):
        for label, colour in _COLOURS.items():
            part = rows[rows["domain"] == label]
            axes.scatter(part["value"], part["predicted"], s=5, color=colour, label=label, linewidths=0)
        span = np.quantile(rows["value"], [0, 1])
        axes.plot(span, span, color="black", linewidth=0.6)
        unit = _OTHERS[name][0].removesuffix(", RMSE").replace("K", "°C")
        axes.set(title=name, xlabel=f"measured, {unit}", ylabel="predicted")
        axes.locator_params(nbins=5)
    figure.axes[0].legend(markerscale=3)
    return figure


def main() -> None:
    """Print the tables; with every scoring table, also write the page."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scoring", type=Path)
    parser.add_argument("--tables", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--work", type=Path, help="keeps finished folds, so that a stopped run resumes")
    arguments = parser.parse_args()
    measurements = load_measurements()
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        fixed, cluster = (
            Folds(measurements, arguments.scoring, split, work).predictions(arguments.tables)
            for split in SPLITS
        )
    tables = {
        title: _markdown([row(name, fixed[name], cluster[name]) for name in fixed])
        for title, row in (("errors", _error_row), ("intervals", _interval_row), ("domains", _domain_row))
    }
    print(*tables.values(), sep="\n\n")
    if len(fixed) == len(MODELS):
        unsafe = [_unsafe(name, fixed[name], cluster[name]) for name in ("impact_h50", "decomposition")]
        page = Path(__file__).with_name("accuracy_page.md").read_text("utf-8")
        (DOCS / "accuracy.md").write_text(page.format(**tables, unsafe="\n\n".join(unsafe)), "utf-8")
        del fixed["density_s_f_cl"]
        _parity(fixed).savefig(DOCS / "parity.png", dpi=80)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    main()

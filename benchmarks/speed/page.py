"""The results as docs/speed.md."""

import os
import platform
import re
from pathlib import Path

from benchmarks.speed.cases import SECTIONS, Case
from benchmarks.speed.timing import Timing
from benchmarks.speed.workplace import Workplace

PAGE = Path(__file__).parents[2] / "docs" / "speed.md"
_HEAD = "| Case | What | Seconds | Molecules/s | CPU s | Peak MB | Measured (UTC) |\n" + "|---" * 7 + "|"
_BUSY_CORES = 0.25
# Ours, the peer's, and how many times as fast ours must be.
_TARGETS = {
    "One property, with interval and domain": ("density-35000-large", "chemprop-35000-large", 3),
    "The same, from SMILES in another spelling": ("density-35000-respelled", "chemprop-35000-large", 3),
    "All properties, hazards and the weakest bond": ("predict-35000-large", "chemprop-35000-large", 1),
    "All of them, from SMILES in another spelling": ("predict-35000-respelled", "chemprop-35000-large", 1),
    "One molecule from a cold start, every column": ("predict-1-large", "chemprop-1-large", 4),
}


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 10 else f"{value:#.2g}"


def _was_busy(timing: Timing) -> bool:
    """The system counts in hundredths of a second, which is too coarse for one web request."""
    return timing.other_cores > _BUSY_CORES + 0.02 / timing.wall_s


def row(case: Case, timing: Timing) -> str:
    rate = _figure(case.count / timing.wall_s) if case.count > 1 else ""
    wall = ("†", "") if _was_busy(timing) else (_figure(timing.wall_s), rate)
    figures = (*wall, _figure(timing.cpu_s), _figure(timing.peak_mb))
    return f"| `{case.name}` | {case.label} | {' | '.join(figures)} | {timing.when} |"


def _table(place: Workplace, cases: list[Case]) -> str:
    results = {case: place.result(case.name) for case in cases}
    rows = [row(case, timing) for case, timing in results.items() if timing]
    missing = ", ".join(f"`{case.name}`" for case, timing in results.items() if not timing)
    return "\n\n".join(
        filter(None, [rows and "\n".join([_HEAD, *rows]), missing and f"Not measured: {missing}."])
    )


def _ratios(place: Workplace) -> str:
    rows = [
        "| Whole process | Times as fast as chemprop | Target | Share of RDKit's parsing rate |",
        "|---|---|---|---|",
    ]
    parsing = place.result("rdkit-35000-large")
    for label, (our_case, peer_case, target) in _TARGETS.items():
        ratio, share = "not measured on a quiet machine", ""
        ours, theirs = place.result(our_case), place.result(peer_case)
        if ours and theirs and not (_was_busy(ours) or _was_busy(theirs)):
            times = theirs.wall_s / ours.wall_s
            ratio = f"{times:.2f}, {'met' if times >= target else '**missed**'}"
        if ours and parsing and "-35000-" in our_case:
            share = f"{100 * parsing.cpu_s / ours.cpu_s:.0f} %"
        rows.append(f"| {label} | {ratio} | {target} | {share} |")
    return "\n".join(rows)


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
    return f"{os.cpu_count()} cores ({named[1] if named else platform.machine()})"


def write_page(place: Workplace, path: Path) -> None:
    tables = {name: _table(place, cases) for name, cases in SECTIONS.items()}
    template = Path(__file__).with_name("page.md").read_text("utf-8")
    path.write_text(template.format(machine=_processor(), ratios=_ratios(place), **tables), "utf-8")

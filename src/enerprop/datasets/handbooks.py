"""Measured values in the tables that `chemicals` installs.

Each table is named, since the library's own look-ups fall back on estimates and on values at 0 K.
"""

from functools import cache

import pandas as pd

from enerprop.datasets.cleaning import standardised
from enerprop.molecules.names import TIERS, chemicals_folder, identifier_lines

_ATCT = ("ATcT", "Reactions/ATcT 1.112 (g).tsv")
_CRC = ("CRC", "Heat Capacity/CRC Standard Thermodynamic Properties of Chemical Substances.tsv")
_WEBBOOK = ("WebBook", "Misc/webbook_constants.tsv")
_CRC_ORGANIC = ("CRC", "Misc/Physical Constants of Organic Compounds.csv")
_GHARAGHEIZI = "Phase Change/Ghazerati Appendix {} Enthalpy.tsv"
# Quantity: its column, and the tables that have it, best first.
_TABLES = {
    "hf_gas": ("Hfg", [_ATCT, _CRC, _WEBBOOK]),
    "hf_liquid": ("Hfl", [_CRC, _WEBBOOK]),
    "hf_solid": ("Hfs", [_CRC, _WEBBOOK]),
    "sublimation": ("Hsub", [_WEBBOOK, ("Gharagheizi", _GHARAGHEIZI.format("Sublimation"))]),
    "vaporisation": ("Hvap298", [("Gharagheizi", _GHARAGHEIZI.format("Vaporization"))]),
    "melting": (
        "Tm",
        [("Open Notebook", "Phase Change/OpenNotebook Melting Points.tsv"), _CRC_ORGANIC, _WEBBOOK],
    ),
    "boiling": ("Tb", [_CRC_ORGANIC, _WEBBOOK]),
    "liquid_density": ("rho", [_CRC_ORGANIC]),
}


@cache
def _table(name: str) -> pd.DataFrame:
    wanted = {"CAS", *(column for column, _ in _TABLES.values())}
    table = pd.read_csv(chemicals_folder() / name, sep="\t", usecols=lambda column: column in wanted)
    return table.assign(CAS=[str(cas).replace("-", "") for cas in table["CAS"].tolist()])


@cache
def identifiers() -> dict[str, tuple[str, str]]:
    """Formula and SMILES by the digits of the CAS number."""
    found = {}
    for tier in reversed(range(len(TIERS))):
        for line in identifier_lines(tier):
            _, cas, formula, _, smiles, _ = line.split(b"\t", 5)
            found[cas.decode().replace("-", "")] = (formula.decode(), smiles.decode())
    return found


def by_cas(quantity: str) -> list[tuple[str, float, str]]:
    """CAS digits, value in kJ/mol, °C or g/cm³, and source; the better sources come first."""
    column, tables = _TABLES[quantity]
    rows: list[tuple[str, float, str]] = []
    for source, name in tables:
        table = _table(name).dropna(subset=column)
        if column == "rho":  # those of solids are unreliable, and a few are those of gases
            table = table[~(table["Tm"] > 293) & table["rho"].between(500, 3500)]
        values = table[column] - 273.15 if column in ("Tm", "Tb") else table[column] / 1000
        rows += zip(table["CAS"].tolist(), values.tolist(), [source] * len(table), strict=True)
    return rows


def handbook_rows(quantity: str) -> pd.DataFrame:
    """The values whose CAS number has a structure, with that structure as published."""
    known = identifiers()
    rows = [(known[cas][1], value, source) for cas, value, source in by_cas(quantity) if cas in known]
    return pd.DataFrame(rows, columns=["smiles", "value", "source"])


def handbook(quantity: str) -> pd.DataFrame:
    """The same in standard form."""
    return standardised(handbook_rows(quantity), "chemicals")

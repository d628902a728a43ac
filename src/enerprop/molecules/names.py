"""Names and CAS numbers to structures, from the identifier tables of `chemicals`.

The tables are read here because the library's own search falls back on formulas, silently takes the last
of several compounds that share a synonym, and needs seconds and 300 MB to load.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from enerprop.errors import StructureError

CAS_NUMBER = re.compile(r"0*(\d{2,7}-\d\d-\d)")
_FORMULA = re.compile(r"(?:[A-Z][a-z]?\d*|\(|\)\d*)+")
_ELEMENTS = frozenset(Chem.GetPeriodicTable().GetElementSymbol(number) for number in range(1, 104))
# Searched in this order, as the library does: its curated tables overrule the large one.
TIERS = (
    (
        "chemical identifiers pubchem small.tsv",
        "chemical identifiers example user db.tsv",
        "Inorganic db.tsv",
    ),
    ("chemical identifiers pubchem large.tsv", "Anion db.tsv", "Cation db.tsv"),
)


class UnknownNameError(StructureError):
    """The text is not in the identifier tables."""


@dataclass(frozen=True)
class Named:
    """What a name resolved to."""

    name: str
    smiles: str
    cas: str = ""


@cache
def chemicals_folder() -> Path:
    """Where `chemicals` keeps its tables, found without the cost of importing it."""
    spec = find_spec("chemicals")
    assert spec and spec.origin
    return Path(spec.origin).parent


@cache
def identifier_lines(tier: int) -> list[bytes]:
    """Rows of PubChem id, CAS, formula, mass, SMILES, InChI, InChIKey, IUPAC name, common name, synonyms."""
    lines: list[bytes] = []
    for name in TIERS[tier]:
        with (chemicals_folder() / "Identifiers" / name).open("rb") as table:
            lines += table
    return lines


@cache
def _index(tier: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The hash of each name and CAS number, sorted, and its row: a tenth of a dictionary's memory."""
    hashes: list[int] = []
    counts = []
    for line in identifier_lines(tier):
        cells = line.rstrip().lower().split(b"\t")
        hashes += map(hash, [cells[1], *cells[7:]])
        counts.append(len(cells[7:]) + 1)
    unsorted = np.array(hashes)
    order = unsorted.argsort()
    return unsorted[order], np.repeat(np.arange(len(counts)), counts)[order]


@cache
def _abbreviations() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("abbreviations.toml").read_text("utf-8"))


def is_abbreviation(text: str) -> bool:
    """Whether `text` is one of the listed bench abbreviations."""
    return any(text.lower() in table for table in _abbreviations().values())


def look_up(text: str) -> Named:
    """The one compound that a name or CAS number stands for."""
    key = " ".join(text.lower().split())
    if cas := CAS_NUMBER.fullmatch(key):
        key = _checked_cas(cas[1])
    elif key in _abbreviations()["known"]:
        return Named(*_abbreviations()["known"][key])
    elif key in _abbreviations()["ambiguous"]:
        meanings = _abbreviations()["ambiguous"][key]
        raise StructureError(f"'{text}' may mean {meanings}; give the full name, a CAS number or a SMILES")
    rows = (
        [] if _is_formula(text) else next(filter(None, (_rows(tier, key) for tier in range(len(TIERS)))), [])
    )
    if _is_formula(text) or any(row[2].lower() == key for row in rows):
        raise UnknownNameError(
            f"'{text}' looks like a formula, which fixes no structure; give a name, CAS number or SMILES"
        )
    if rows:
        return _only_one(text, key, rows)
    raise UnknownNameError(
        f"'{text}' is not a known {'CAS number' if cas else 'name'}; give a SMILES or InChI"
    )


def check_digit(digits: str) -> int:
    """The last digit of the CAS number that starts with these."""
    return sum(place * int(digit) for place, digit in enumerate(reversed(digits), 1)) % 10


def _checked_cas(cas: str) -> str:
    if check_digit(cas[:-1].replace("-", "")) != int(cas[-1]):
        raise StructureError(f"'{cas}' is not a valid CAS number: its check digit is wrong")
    return cas


def _is_formula(text: str) -> bool:
    has_count = any(character.isdigit() for character in text)
    return has_count and bool(_FORMULA.fullmatch(text)) and set(re.findall("[A-Z][a-z]?", text)) <= _ELEMENTS


def _rows(tier: int, key: str) -> list[list[str]]:
    hashes, lines = _index(tier)
    wanted = hash(key.encode())
    found = lines[hashes.searchsorted(wanted) : hashes.searchsorted(wanted, "right")]
    rows = [identifier_lines(tier)[line].decode().rstrip().split("\t") for line in sorted(set(found))]
    # Some rows list their SMILES as a synonym, which would make the name CO methanol.
    return [row for row in rows if row[4].lower() not in ("", key)]


def _only_one(text: str, key: str, rows: list[list[str]]) -> Named:
    """A compound's own name or number beats another's synonym; equal claims are refused."""
    own = [row for row in rows if key in (row[1], row[7].lower(), row[8].lower())]
    rows = own or rows
    skeletons = {row[6][:14]: row for row in rows}
    if len(skeletons) > 1:
        options = " or ".join(f"{row[8] or row[7]} (CAS {row[1]})" for row in list(skeletons.values())[:4])
        raise StructureError(f"'{text}' may mean {options}; give a CAS number or a SMILES")
    # Among stereoisomers, the entry with the fewest stereo marks claims the least.
    row = min(rows, key=lambda row: len(re.findall(r"[@/\\]", row[4])))
    return Named(row[8] or row[7], row[4], row[1])

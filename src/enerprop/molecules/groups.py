"""Find the reactive groups of a molecule. The groups themselves are data, in `groups.toml`."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from rdkit import Chem

Kind = Literal["explosive", "self_reactive", "advisory"]
Concern = Literal["severe", "sensitive", "energetic", "mild"]


@dataclass(frozen=True)
class Source:
    """Where a group or threshold comes from. Unverified means that no text could be had to check it."""

    citation: str
    verified: bool


@dataclass(frozen=True)
class Group:
    """A class of reactive group. The head of `groups.toml` explains each field."""

    key: str
    name: str
    kind: Kind
    family: str
    source: Source
    concern: Concern = "mild"
    oxidiser: bool = False
    advice: str = ""


@dataclass(frozen=True)
class GroupMatch:
    """One occurrence of a group: its own atoms, without the neighbours that identify it."""

    group: Group
    atoms: tuple[int, ...]


@dataclass(frozen=True)
class _Pattern:
    group: Group
    query: Chem.Mol
    own_atoms: tuple[int, ...]
    own_bonds: tuple[tuple[int, int], ...]
    requires: Chem.Mol | None
    unless: Chem.Mol | None


@dataclass(frozen=True)
class _Gate:
    queries: tuple[Chem.Mol, ...]
    max_heavy_atoms: int | None
    patterns: tuple[_Pattern, ...]


def find_groups(mol: Chem.Mol) -> list[GroupMatch]:
    """Every reactive group in `mol`, each once, with atom indices of `mol`.

    Patterns run in the file's order. A match whose bonds all belong to earlier matches is skipped, so
    specific groups win and the element-pair patterns catch only what is left.
    """
    found: list[GroupMatch] = []
    claimed: set[frozenset[int]] = set()
    for gate in _open_gates(mol):
        for pattern in gate.patterns:
            for hit in _hits(mol, pattern):
                atoms = tuple(sorted(hit[i] for i in pattern.own_atoms))
                bonds = {frozenset((hit[i], hit[j])) for i, j in pattern.own_bonds} or {frozenset(atoms)}
                if not bonds <= claimed:
                    claimed |= bonds
                    found.append(GroupMatch(pattern.group, atoms))
    return found


@cache
def rule_book() -> dict[str, Any]:
    """The contents of `groups.toml`: groups, thresholds and their sources."""
    return tomllib.loads(files(__package__).joinpath("groups.toml").read_text(encoding="utf-8"))


@cache
def source(key: str) -> Source:
    """The entry of that key under `[sources]`."""
    return Source(**rule_book()["sources"][key])


def spelled_out(text: str) -> str:
    """With the `{names}` under `[atoms]` replaced."""
    return text.format_map(rule_book()["atoms"])


@cache
def query(smarts: str) -> Chem.Mol:
    """Compile SMARTS that may use the `{names}` under `[atoms]`."""
    return Chem.MolFromSmarts(spelled_out(smarts))


@cache
def all_groups() -> dict[str, Group]:
    """Every known group by key, in order of precedence."""
    return {pattern.group.key: pattern.group for gate in _gates() for pattern in gate.patterns}


def every_match(mol: Chem.Mol, pattern: Chem.Mol) -> tuple[tuple[int, ...], ...]:
    """All matches. By default RDKit stops at 1,000, which would hide groups in a polymer."""
    hits: tuple[tuple[int, ...], ...] = mol.GetSubstructMatches(pattern, uniquify=False, maxMatches=2**31 - 1)
    return hits


def _open_gates(mol: Chem.Mol) -> Iterator[_Gate]:
    holds: dict[Chem.Mol, bool] = {}  # gates share patterns
    for gate in _gates():
        if gate.max_heavy_atoms is not None and mol.GetNumHeavyAtoms() > gate.max_heavy_atoms:
            continue
        for pattern in gate.queries:
            if pattern not in holds:
                holds[pattern] = mol.HasSubstructMatch(pattern)
            if not holds[pattern]:
                break
        else:
            yield gate


def _hits(mol: Chem.Mol, pattern: _Pattern) -> tuple[tuple[int, ...], ...]:
    if not mol.HasSubstructMatch(pattern.query):
        return ()
    if pattern.requires is not None and not mol.HasSubstructMatch(pattern.requires):
        return ()
    if pattern.unless is not None and mol.HasSubstructMatch(pattern.unless):
        return ()
    return every_match(mol, pattern.query)


@cache
def _gates() -> tuple[_Gate, ...]:
    return tuple(
        _Gate(
            tuple(map(query, gate["smarts"])),
            gate.get("max_heavy_atoms"),
            tuple(pattern for entry in gate["group"] for pattern in _patterns(**entry)),
        )
        for gate in rule_book()["gate"]
    )


def _patterns(smarts: list[str], requires: str = "", unless: str = "", **fields: Any) -> list[_Pattern]:
    group = Group(source=source(fields.pop("source")), **fields)
    conditions = [query(text) if text else None for text in (requires, unless)]
    return [_Pattern(group, query(text), *_own_part(query(text)), *conditions) for text in smarts]


def _own_part(pattern: Chem.Mol) -> tuple[tuple[int, ...], tuple[tuple[int, int], ...]]:
    """The mapped atoms (all atoms if none is mapped) and the bonds between them."""
    everything = range(pattern.GetNumAtoms())
    atoms = tuple(i for i in everything if pattern.GetAtomWithIdx(i).GetAtomMapNum()) or tuple(everything)
    bonds = tuple((i, j) for i in atoms for j in atoms if i < j and pattern.GetBondBetweenAtoms(i, j))
    return atoms, bonds

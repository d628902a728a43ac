"""Screens that need nothing but the structure."""

from collections.abc import Iterator
from functools import cache

from rdkit import Chem

from enerprop.hazard.compound import Compound, atoms_of
from enerprop.hazard.findings import Finding, Outcome, threshold
from enerprop.molecules.groups import Group, GroupMatch, query, rule_book, source, spelled_out

EXPLOSIVE_GROUP = "Explosive group"
SELF_REACTIVE_GROUP = "Self-reactive group"
_OXIDISER_ADVICE = "an oxidiser, so keep it from fuels, reducing agents, ammonium salts and acids"


def groups_present(compound: Compound) -> Iterator[Finding]:
    """One finding for each class of group, and one for each piece of advice."""
    by_group: dict[Group, list[GroupMatch]] = {}
    for match in compound.groups:
        by_group.setdefault(match.group, []).append(match)
    advice: dict[str, list[GroupMatch]] = {}
    for group, matches in by_group.items():
        for text in filter(None, (group.advice, _OXIDISER_ADVICE if group.oxidiser else "")):
            advice.setdefault(text, []).extend(matches)
        if group.kind == "advisory":
            continue
        screen = EXPLOSIVE_GROUP if group.kind == "explosive" else SELF_REACTIVE_GROUP
        text = group.name + (f" x{len(matches)}" if len(matches) > 1 else "")
        text += "" if group.source.verified else " (unverified listing)"
        outcome: Outcome = "high" if group.concern == "severe" else "possible"
        yield Finding(screen, outcome, text, group.source, len(matches), atoms_of(matches))
    for text, matches in advice.items():
        yield Finding("Advisory", "advisory", text, matches[0].group.source, atoms=atoms_of(matches))


def fails_rule_of_six(compound: Compound) -> bool:
    """Fewer than six carbons for each explosive group."""
    rule, _ = threshold("rule_of_six")
    return bool(compound.counts.get("C", 0) < rule["carbons_per_group"] * len(compound.explosive))


def rule_of_six(compound: Compound) -> Iterator[Finding]:
    """Carbons for each explosive group."""
    if compound.explosive and "C" in compound.counts:
        ratio = compound.counts["C"] / len(compound.explosive)
        failed = fails_rule_of_six(compound)
        text = f"{'fails' if failed else 'passes'} the rule of six ({ratio:.3g} C per group)"
        yield Finding("Rule of six", "flag" if failed else "pass", text, threshold("rule_of_six")[1], ratio)


def azide_ratio(compound: Compound) -> Iterator[Finding]:
    """(C + O) / N must reach 3, and N must not outnumber C."""
    azides = [match for match in compound.explosive if match.group.family == "azide"]
    if not azides or "C" not in compound.counts:
        return
    rule, origin = threshold("azide_ratio")
    carbon, nitrogen = compound.counts["C"], compound.counts["N"]
    ratio = (carbon + compound.counts.get("O", 0)) / nitrogen
    outcome: Outcome
    if nitrogen > carbon:
        outcome, text = "high", f"an azide with more N than C ({nitrogen} to {carbon}) should not be isolated"
    elif ratio < rule["least"]:
        outcome, text = "flag", f"azide ratio (C+O)/N is {ratio:.2f}, under {rule['least']}"
    else:
        outcome, text = "pass", f"azide ratio (C+O)/N is {ratio:.2f}, at least {rule['least']}"
    yield Finding("Azide ratio", outcome, text, origin, ratio, atoms_of(azides))


def oxygen_waiver(compound: Compound) -> Iterator[Finding]:
    """The UN waiver for oxygen-poor organics. It says nothing about a group that holds no oxygen."""
    balance = compound.oxygen_balance_pct
    if balance is None or not compound.explosive:
        return
    rule, origin = threshold("oxygen_waiver")
    outcome: Outcome = "note"
    text = f"oxygen balance {balance:.0f} %"
    if balance >= rule["below_pct"]:
        text += f" is not below {rule['below_pct']} %, so the UN waiver does not apply"
    elif not all(map(compound.carries_oxygen, compound.explosive)):
        text += ", but the UN waiver does not cover a group without oxygen"
    else:
        outcome = "waiver"
        is_peroxide = any(match.group.family == "peroxide" for match in compound.explosive)
        text += " meets a UN waiver from explosives tests, but the "
        text += "peroxide hazard stands" if is_peroxide else "alert stands"
    yield Finding("Oxygen balance", outcome, text, origin, balance)


def coverage(compound: Compound) -> Iterator[Finding]:
    """`not_assessed` for chemistry on which the group lists are silent."""
    if gap := _coverage_gap(compound):
        what, atoms = gap
        yield Finding(
            "Coverage", "not_assessed", f"the screens do not cover {what}", source("enerprop"), None, atoms
        )


def _coverage_gap(compound: Compound) -> tuple[str, tuple[int, ...]] | None:
    rules, mol = rule_book()["coverage"], compound.mol
    for what, pattern in _possible_gaps(tuple(compound.counts)):
        if atoms := mol.GetSubstructMatch(pattern):
            return f"{what} ({mol.GetAtomWithIdx(atoms[0]).GetSymbol()})", atoms
    if Chem.GetFormalCharge(mol):
        return "an ion without its counter-ion", ()
    is_water = compound.counts.keys() == {"H", "O"}
    if "C" not in compound.counts and not is_water and not mol.HasSubstructMatch(query(rules["plain_salt"])):
        return "inorganic compounds other than plain salts", ()
    return None


@cache
def _possible_gaps(elements: tuple[str, ...]) -> list[tuple[str, Chem.Mol]]:
    return [
        (gap["what"], query(smarts))
        for gap in rule_book()["coverage"]["gap"]
        if "elements" not in gap or set(spelled_out(gap["elements"]).split(",")).intersection(elements)
        for smarts in gap["smarts"]
    ]

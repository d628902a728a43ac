"""Count the hazard verdicts on ordinary compounds and on known explosives.

A useful `high` is rare in the melting-point table and universal among the explosives.
Run `python -m benchmarks.verdicts`; it prints a Markdown table.
"""

from collections import Counter

from rdkit import Chem

from enerprop.datasets.cleaning import one_per
from enerprop.datasets.crystals import bradley2014
from enerprop.datasets.energetics import mathieu2020, muravyev2022
from enerprop.hazard import VERDICTS, assess
from enerprop.molecules.groups import find_groups

TABLES = {
    "Melting points (Bradley 2014)": bradley2014,
    "Drop heights (Mathieu 2020)": mathieu2020,
    "Detonation velocities (Muravyev 2022)": lambda: muravyev2022("velocity"),
}


def main() -> None:
    print("| Table | Compounds |", " | ".join(f"`{verdict}`" for verdict in VERDICTS), "|")
    print("|---" * (len(VERDICTS) + 2) + "|")
    for name, load in TABLES.items():
        mols = [Chem.MolFromSmiles(smiles) for smiles in one_per(load())["smiles"]]
        counts = Counter(assess(mol, groups=find_groups(mol)).verdict for mol in mols)
        cells = (f"{counts[verdict]:,} ({100 * counts[verdict] / len(mols):.1f} %)" for verdict in VERDICTS)
        print(f"| {name} | {len(mols):,} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()

"""RDKit's parse of each SMILES, which any prediction needs."""

import csv
import sys
from pathlib import Path

from rdkit import Chem

with Path(sys.argv[1]).open() as table:
    for row in csv.DictReader(table):
        Chem.MolFromSmiles(row["smiles"])

"""Folds by structural cluster, in which a scored molecule's close relatives are held out with it."""

from collections.abc import Iterable

import numpy as np
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator
from rdkit.SimDivFilters.rdSimDivPickers import LeaderPicker

from enerprop.validation.folds import fold_of

_RADIUS = 0.65  # Tanimoto distance


def cluster_folds(smiles: Iterable[str]) -> dict[str, int]:
    """Sphere exclusion on Morgan fingerprints. A molecule takes the fold of its nearest centre."""
    texts = np.random.default_rng(0).permutation(sorted(set(smiles))).tolist()
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024)
    prints = [morgan.GetFingerprint(Chem.MolFromSmiles(text)) for text in texts]
    centres = list(LeaderPicker().LazyBitVectorPick(prints, len(prints), _RADIUS, numThreads=1))
    nearest = DataStructs.TanimotoSimilarityNeighbors(prints, [prints[row] for row in centres])
    return {text: fold_of(texts[centres[place]]) for text, (place, _) in zip(texts, nearest, strict=True)}

"""Measured values and the nearest measured analogues.

Those in `chemicals` are always there, and the rest once the reference data is fetched. Structures are kept
as published and standardised only when they might match, which would otherwise take a minute.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from hashlib import sha256
from itertools import chain
from pathlib import Path
from statistics import median
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator

from enerprop.datasets import crystals, energetics
from enerprop.datasets.cleaning import usable_structure
from enerprop.datasets.handbooks import handbook_rows
from enerprop.datasets.sources import source_files
from enerprop.errors import InputError
from enerprop.molecules.names import chemicals_folder
from enerprop.molecules.structures import Structure
from enerprop.storage import cache_dir, load_model_file, save_model_file

log = logging.getLogger(__name__)

Arrays = dict[str, NDArray[Any]]
_FINGERPRINTS = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024, countSimulation=True)
_LEAST_SIMILARITY = 0.2


def _drop_heights_cm(cleaner: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    table = cleaner().query("not bam and censored == 0")
    return table.assign(value=10 ** table["value"])


# For each model, the sources of measurements and how to read them, best first.
_SOURCES: dict[str, dict[str, Callable[[], pd.DataFrame]]] = {
    "density": {
        "muravyev2022": partial(energetics.muravyev2022, "density"),
        "deepcsp": crystals.deepcsp,
        "he2026": crystals.he2026_rows,
    },
    "hf_gas": {"chemicals": partial(handbook_rows, "hf_gas")},
    # Muravyev's enthalpies are left out, since some are calculated.
    "hf_solid": {"chemicals": partial(handbook_rows, "hf_solid")},
    "sublimation": {"chemicals": partial(handbook_rows, "sublimation")},
    "melting": {"chemicals": partial(handbook_rows, "melting"), "bradley2014": crystals.bradley2014_rows},
    "decomposition": {"heatresist2023": energetics.heatresist2023},
    "h50": {
        "mathieu2020": partial(_drop_heights_cm, energetics.mathieu2020),
        "marrs2023": partial(_drop_heights_cm, energetics.marrs2023),
    },
    **{
        name: {"muravyev2022": partial(energetics.muravyev2022, name)}
        for name in ("velocity", "pressure", "heat")
    },
}


@dataclass(frozen=True)
class Measurement:
    """A compound's value from its best source; the median, if that source has several."""

    smiles: str
    value: float
    source: str
    loading_density_g_cm3: float  # NaN unless the value depends on it


@lru_cache(maxsize=4096)  # each table asks in turn
def _letter_counts(smiles: str) -> int:
    """A number that all SMILES of one compound share, at a hundredth of the cost of parsing."""
    text = smiles.lower()
    return sum(text.count(letter) << 8 * place for place, letter in enumerate("cnosflr"))


def _outline(mol: Chem.Mol | None) -> bytes:
    """What all tautomers and charge forms of a compound share: its atoms' sums of distances."""
    return b"" if mol is None else np.sort(Chem.GetDistanceMatrix(mol).sum(axis=0)).tobytes()


def _published_outline(smiles: str) -> bytes:
    with rdBase.BlockLogs():
        return _outline(Chem.MolFromSmiles(smiles, sanitize=False))


@cache
def _standard_smiles(smiles: str) -> str:
    structure = usable_structure(smiles)
    return structure.smiles if structure else ""


def _fingerprint(mol: Chem.Mol | None) -> NDArray[np.uint64]:
    bits = _FINGERPRINTS.GetFingerprintAsNumPy(mol or Chem.Mol())
    return np.packbits(bits).view(np.uint64)


def _stored(name: str, stamp: str, build: Callable[[], Arrays]) -> Arrays:
    """Arrays from the user's cache, built afresh if they are missing, damaged or of other files."""
    path = cache_dir() / "references" / f"{name}-{sha256(stamp.encode()).hexdigest()[:12]}.zip"
    with suppress(InputError):
        return load_model_file(path, "references")[1]
    arrays = build()
    with suppress(OSError):  # a cache that cannot be written only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        save_model_file(path, "references", {}, arrays)
    return arrays


class References:
    """The measurements of one property."""

    def __init__(self, model: str, sources: tuple[str, ...], stamp: str) -> None:
        self._model, self._sources, self._stamp = model, sources, stamp
        self._rows = _stored(model, stamp, self._read)
        self._smiles: list[str] = self._rows["smiles"].tobytes().decode().split("\n")
        self._letters = set(self._rows["letters"].tolist())
        self._outlined: dict[int, dict[bytes, list[int]]] = {}

    def _read(self) -> Arrays:
        table = pd.concat([_SOURCES[self._model][source]() for source in self._sources])
        table = table[~table["smiles"].str.contains(r"\s")].reindex(
            columns=["smiles", "value", "source", "loading_density"]
        )
        source_numbers, source_names = pd.factorize(table["source"])
        return {
            "smiles": np.frombuffer("\n".join(table["smiles"].tolist()).encode(), np.uint8),
            "letters": np.array([_letter_counts(smiles) for smiles in table["smiles"].tolist()], np.int64),
            "value": table["value"].to_numpy(float),
            "loading_density": table["loading_density"].to_numpy(float),
            "source": source_numbers,
            "source_names": np.array(source_names.tolist(), str),
        }

    def _best(self, smiles: str, rows: list[int]) -> Measurement:
        sources, densities = self._rows["source"], self._rows["loading_density"]
        # Values at different loading densities are different quantities.
        same = (
            [row for row in rows if sources[row] == sources[rows[0]]]
            if np.isnan(densities[rows[0]])
            else rows[:1]
        )
        source = str(self._rows["source_names"][sources[rows[0]]])
        return Measurement(
            smiles, float(median(self._rows["value"][same])), source, float(densities[rows[0]])
        )

    def measured(self, structure: Structure) -> Measurement | None:
        """The measurement of this very compound, stereochemistry included."""
        if (letters := _letter_counts(structure.smiles)) not in self._letters:
            return None
        return self._among(structure.smiles, self._by_outline(letters).get(_outline(structure.mol), []))

    def _among(self, smiles: str, rows: list[int]) -> Measurement | None:
        rows = [row for row in rows if _standard_smiles(self._smiles[row]) == smiles]
        return self._best(smiles, rows) if rows else None

    def _by_outline(self, letters: int) -> dict[bytes, list[int]]:
        """The rows with those letters, sorted further when first asked for."""
        if letters not in self._outlined:
            rows = defaultdict(list)
            for row in np.flatnonzero(self._rows["letters"] == letters).tolist():
                rows[_published_outline(self._smiles[row])].append(row)
            self._outlined[letters] = rows
        return self._outlined[letters]

    @cached_property
    def index(self) -> Arrays:
        """For each measurement: a column of fingerprint words, their bits set, and its outline's checksum."""

        def build() -> Arrays:
            if len(self._smiles) > 10_000:
                log.info("indexing the %s measurements; this is done once", self._model)
            with rdBase.BlockLogs():
                found = {smiles: _fingerprint(Chem.MolFromSmiles(smiles)) for smiles in set(self._smiles)}
            words = np.column_stack([found[smiles] for smiles in self._smiles])
            outlines = np.array([crc32(_published_outline(smiles)) for smiles in self._smiles])
            return {"words": words, "bits": np.bitwise_count(words).sum(0), "outlines": outlines}

        return _stored(f"{self._model}-index", self._stamp, build)

    def analogues(self, structure: Structure, count: int = 3) -> list[tuple[Measurement, float]]:
        """The most similar other compounds that have a measurement, each with its Tanimoto similarity."""
        own, outlines = _fingerprint(structure.mol), self.index["outlines"]
        shared = np.bitwise_count(self.index["words"] & own[:, None]).sum(0, dtype=np.uint16)
        similarity = shared / (self.index["bits"] + np.bitwise_count(own).sum() - shared)
        close = np.flatnonzero(similarity >= _LEAST_SIMILARITY)
        found: dict[str, tuple[Measurement, float]] = {}
        for row in close[np.argsort(-similarity[close], kind="stable")]:
            smiles = _standard_smiles(self._smiles[row])
            twins = np.flatnonzero(outlines == outlines[row]).tolist()
            twins = [twin for twin in twins if self._rows["letters"][twin] == self._rows["letters"][row]]
            if smiles not in ("", structure.smiles, *found) and (measurement := self._among(smiles, twins)):
                found[smiles] = (measurement, float(similarity[row]))
            if len(found) == count:
                break
        return list(found.values())


def _files(source: str) -> list[Path]:
    if source == "chemicals":
        return [chemicals_folder() / "__init__.py"]
    return [file.path for file in source_files() if file.source == source]


def _stamp(paths: Iterable[Path]) -> str:
    return repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths])


_references = cache(References)


def references(model: str) -> References | None:
    """The measurements at hand for the property of that model, if there are any."""
    present = {source: paths for source in _SOURCES[model] if all(map(Path.is_file, paths := _files(source)))}
    if not present:
        return None
    return _references(model, tuple(present), _stamp(chain([Path(__file__)], *present.values())))


def index_references() -> None:
    """Fill the cache now, so that no prediction has to wait for it."""
    for found in filter(None, map(references, _SOURCES)):
        _ = found.index

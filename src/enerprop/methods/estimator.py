"""What the estimators share of scikit-learn's conventions."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from rdkit import Chem
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from enerprop.molecules.structures import read_structure
from enerprop.validation.metrics import Floats


class MatrixEstimator(BaseEstimator):  # type: ignore[misc]
    """Takes a matrix of numbers."""

    _ALLOWED: ClassVar[dict[str, str]] = {}  # further arguments of `validate_data`

    def checked_training(self, X: Any, y: ArrayLike, fewest_rows: int = 3) -> tuple[Any, Floats]:
        values, labels = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=fewest_rows, **self._ALLOWED
        )
        return values, labels.astype(float)

    def checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False, **self._ALLOWED)


class MoleculeEstimator(BaseEstimator):  # type: ignore[misc]
    """Takes SMILES or RDKit molecules."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    @staticmethod
    def mols(X: Iterable[str | Chem.Mol]) -> list[Chem.Mol]:
        return [read_structure(item, "smiles").mol for item in np.asarray(X, dtype=object).ravel()]

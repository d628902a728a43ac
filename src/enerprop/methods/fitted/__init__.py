"""What each method's fitted model does: predict, and measure its domain.

The estimators in `methods` add `fit` to these classes. A saved model is loaded as one of these alone, because
importing scikit-learn takes as long as the rest of `predict`.
"""

from typing import Any


class Fitted:
    def checked(self, X: Any) -> Any:
        """Rows to predict. Those that a saved model's own features describe need no check."""
        return X

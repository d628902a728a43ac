"""One function of enerprop on a DataFrame."""

import sys

import enerprop

if __name__ == "__main__":
    import pandas as pd

    getattr(enerprop, sys.argv[2])(pd.read_csv(sys.argv[1]), jobs=None)

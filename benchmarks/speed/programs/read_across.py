"""Read-across by enerprop or by `rasar`, on as many rows as the table has.

The ten descriptors are independent normal numbers, the hardest case for a neighbour search.
"""

import sys

import numpy as np
import pandas as pd

table = pd.DataFrame(np.random.default_rng(0).normal(size=(len(pd.read_csv(sys.argv[1])), 11)))
if sys.argv[2] == "rasar":
    from rasar import ra_pred

    ra_pred(table, table).weighted_prediction("Laplacian Kernel", ctc=10, log_outp=True)
else:
    from enerprop.methods.read_across import RasprDescriptors

    RasprDescriptors("laplacian").fit_transform(table.iloc[:, :-1], table.iloc[:, -1])

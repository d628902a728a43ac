"""phoenix-chem's batch screen."""

import sys

import pandas as pd
from phoenix import screen

screen(pd.read_csv(sys.argv[1])["smiles"].tolist()).to_csv("out.csv")

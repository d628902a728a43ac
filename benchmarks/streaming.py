"""What a large run costs beside the models: reading, passing chunks, saving them and writing.

    python -m benchmarks.streaming ROWS INPUT_SUFFIX OUTPUT_SUFFIX [PROPERTIES]

`predict` runs as the command does, but each worker answers with real results worked out beforehand.
"""

import os
import resource
import sys
import time
from dataclasses import replace
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import enerprop
from enerprop.api.predict import predict_plan
from enerprop.cli.output import deliver
from enerprop.parallel.chunks import CHUNK_ROWS, batched
from enerprop.parallel.worker import Worker
from enerprop.tables.writing import table_writer

RINGS = ("c1ccc({})cc1", "c1cnc({})nc1", "C1CCN({})CC1", "c1c(N(=O)=O)cc({})cc1N(=O)=O")
GROUPS = ("C(=O)O", "N(=O)=O", "C(=O)NC", "S(=O)(=O)C", "CCl", "CC#N", "C(=O)OO", "CCO")
SMILES = [f"{'C' * n}O{ring.format(group)}" for n in range(1, 17) for ring in RINGS for group in GROUPS]


def prepared(path: Path, rows: int, properties: str | None) -> pd.DataFrame:
    """Write the input, and give the results of one chunk."""
    records = ((f"{row:07}", smiles, f"shelf {row % 97}") for row, smiles in enumerate(cycle(SMILES)))
    blocks = batched(islice(records, rows), 10_000)
    table_writer(path)((pd.DataFrame(block, columns=["id", "smiles", "place"]) for block in blocks), path)
    return enerprop.predict(SMILES[:CHUNK_ROWS], properties=properties).drop(columns="input")


@cache
def _lines(path: Path) -> pd.DataFrame:
    return pd.read_pickle(path)


def stand_in(path: Path, rows: list[object]) -> pd.DataFrame:
    return _lines(path)[: len(rows)]


def main(rows: str, input_suffix: str, output_suffix: str, properties: str | None = None) -> None:
    with TemporaryDirectory() as folder:
        source, output = Path(folder, f"in{input_suffix}"), Path(folder, f"out{output_suffix}")
        helper = Worker()  # so that its memory is not counted
        lines = helper.call(prepared, source, int(rows), properties, time_limit_s=None)
        helper.stop()
        lines.to_pickle(answers := Path(folder, "lines"))
        before, start = os.times(), time.perf_counter()
        plan = predict_plan([source], properties, None, 1.0, "graph", None, False, {})
        task = replace(plan.task, work=partial(stand_in, answers))
        deliver(replace(plan, task=task), output, None, None, print, False)
        seconds, after = time.perf_counter() - start, os.times()
        parent_us = 1e6 * (after.user + after.system - before.user - before.system) / int(rows)
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{seconds:.1f} s; the parent took {parent_us:.0f} CPU µs a row and {peak_mb:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])

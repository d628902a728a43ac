"""Requests to a running `enerprop serve`, over loopback."""

import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import httpx
import pandas as pd
import psutil

from benchmarks.speed.timing import Timing, median_timing, timed
from benchmarks.speed.workplace import ENERPROP, Workplace

Request = Callable[[httpx.Client, list[str]], None]
_SINGLE_REQUESTS = 31


@contextmanager
def running_server(environment: dict[str, str] | None = None) -> Iterator[tuple[str, psutil.Popen]]:
    """The address of a server on a free port, and its process."""
    command = [ENERPROP, "serve", "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            said = ""
            while not (ready := re.search(r"ready at (\S+)", said)):
                said += (line := server.stderr.readline())
                if not line:
                    raise RuntimeError(f"the server did not start:\n{said}")
            yield ready[1], server
        finally:
            server.terminate()


def time_requests(request: Request, place: Workplace, molecules: str, count: int) -> Timing:
    """No molecule is sent twice in single requests, so that no cache could flatter them."""
    repeats = _SINGLE_REQUESTS if count == 1 else 1
    smiles = pd.read_csv(place.table(molecules, count * repeats))["smiles"].tolist()
    with (
        place.scratch() as (_, environment),
        running_server(environment) as (address, server),
        httpx.Client(base_url=address, timeout=600, trust_env=False) as client,
    ):
        return median_timing(
            timed(server, partial(request, client, smiles[start::repeats])) for start in range(repeats)
        )


def as_json(client: httpx.Client, smiles: list[str]) -> None:
    client.post("/api/predict", json={"structures": smiles}).raise_for_status()


def _start(client: httpx.Client, smiles: list[str]) -> str:
    # As a file, since a full job is over the limit on pasted text.
    answer = client.post("/api/jobs", files={"file": ("a.smi", "\n".join(smiles))}).raise_for_status()
    return f"/jobs/{answer.json()['id']}"


def as_page(client: httpx.Client, smiles: list[str]) -> None:
    assert 'class="sheet"' in client.get(_start(client, smiles)).raise_for_status().text


def as_job(client: httpx.Client, smiles: list[str]) -> None:
    job = _start(client, smiles)
    while client.get(f"/api{job}").raise_for_status().json()["state"] == "running":
        time.sleep(0.2)
    client.get(f"/api{job}/results.csv").raise_for_status()

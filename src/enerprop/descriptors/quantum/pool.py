"""Running calculations: the disk cache, and worker processes with a time limit."""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import closing
from pathlib import Path
from typing import Any

from enerprop.descriptors.quantum.common import CalculationError, Quantities
from enerprop.descriptors.quantum.levels import VERSION, Job
from enerprop.parallel.child import described, is_worker
from enerprop.parallel.pool import Pool
from enerprop.parallel.worker import Worker, WorkerError, own_worker
from enerprop.storage import atomic_path, cache_dir

Outcome = Quantities | CalculationError

_log = logging.getLogger(__name__)


def cache_path(job: Job) -> Path:
    digest = hashlib.sha256(f"{job.smiles}\n{job.molblock}".encode()).hexdigest()[:32]
    return cache_dir() / "quantum" / f"v{VERSION}" / job.level / digest[:2] / f"{digest}.json"


def cached(job: Job) -> Quantities | None:
    """The stored result, if any. A damaged entry counts as none and is computed again."""
    try:
        entry = json.loads(cache_path(job).read_bytes())
        return {name: float(value) for name, value in entry["quantities"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def _store(job: Job, result: dict[str, Any]) -> None:
    path = cache_path(job)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as scratch:
            scratch.write_text(json.dumps({"smiles": job.smiles, **result}), "utf-8")
    except OSError as error:
        _log.warning("the result for %s could not be cached: %s", job.smiles, error)


def _calculate(job: Job) -> dict[str, Any] | CalculationError:
    """Only a worker loads the libraries."""
    from enerprop.descriptors.quantum.worker import calculate

    try:
        result = calculate(job)
        json.dumps(result, allow_nan=False)
    except CalculationError as error:
        return error
    except Exception as error:
        return CalculationError(f"the calculation failed ({described(error)})")
    return result


def _outcome(worker: Worker, job: Job, time_limit_s: float) -> Outcome:
    # Another run may have finished this job since it was queued.
    if known := cached(job):
        return known
    try:
        result = worker.call(_calculate, job, time_limit_s=time_limit_s)
    except WorkerError as error:
        return CalculationError(str(error))
    if isinstance(result, CalculationError):
        return result
    _store(job, result)
    return {name: float(value) for name, value in result["quantities"].items()}


def run(jobs: Sequence[Job], workers: int | None, time_limit_s: float) -> Iterator[tuple[Job, Outcome]]:
    """Each job's outcome as it finishes. A result is on disk before it is yielded, so a rerun resumes."""
    if is_worker():  # which has one core, and is given one molecule after another
        yield from ((job, _outcome(own_worker(), job, time_limit_s)) for job in jobs)
        return
    with closing(Pool(workers)) as pool:
        pool.grow(len(jobs))
        futures = {pool.submit(_outcome, job, time_limit_s): job for job in jobs}
        for future in as_completed(futures):
            yield futures[future], future.result()

"""Workers on a Dask cluster. Each of its threads drives a worker process, as a local pool's threads do."""

import logging
import pickle
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any, TypeVar

from enerprop.errors import InputError, import_extra
from enerprop.parallel.worker import own_worker

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Versions = Callable[[], Mapping[str, object]]

_CONNECT_S = 15
_RECOUNT_S = 2


def differences(ours: Mapping[str, object], theirs: Mapping[str, object]) -> list[str]:
    """The names whose values are not the same in both."""
    return [name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)]


def _checked(versions: bytes, expected: Mapping[str, object], action: bytes) -> object:
    """Runs on the cluster, for every chunk, since workers may join at any time.

    The functions come pickled, so that neither the scheduler nor Dask's worker loads what they import.
    """
    worker = own_worker()
    if changed := differences(expected, worker.call(_unpickled_call, versions, time_limit_s=None)):
        raise InputError(
            f"the Dask worker on {socket.gethostname()} differs from this computer in its "
            f"{', '.join(changed)}; give them all the same environment and ENERPROP_DATA"
        )
    function, arguments = pickle.loads(action)
    return function(worker, *arguments)


def _unpickled_call(function: bytes) -> Any:
    return pickle.loads(function)()


class Cluster:
    """A connection to a scheduler. Only workers whose `versions` are ours give results."""

    def __init__(self, address: str, versions: Versions) -> None:
        self._distributed = import_extra("distributed", "cluster")
        self._address, self._versions, self._expected = address, pickle.dumps(versions), versions()
        self._threads, self._counted = 1, -float("inf")
        try:
            self._client = self._distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        self._executor = self._client.get_executor(pure=False)

    @property
    def size(self) -> int:
        """The workers' threads, which come and go."""
        if time.monotonic() - self._counted > _RECOUNT_S:
            try:
                threads = sum(self._client.nthreads().values())
            except OSError as error:  # which a caller would take for a failure to write
                raise CancelledError from error
            if self._threads and not threads:
                log.warning("the scheduler has no workers; waiting for one")
            self._threads, self._counted = threads, time.monotonic()
        return max(self._threads, 1)

    def submit(self, action: Callable[..., Result], *arguments: object) -> Future[Result]:
        """Call `action(worker, *arguments)` on the cluster. Dask repeats it if its worker is lost."""
        packed = pickle.dumps((action, arguments))
        future: Future[Result] = self._executor.submit(_checked, self._versions, self._expected, packed)
        return future

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        """Say what went wrong with the cluster, in place of Dask's traceback."""
        try:
            yield
        except (ImportError, pickle.UnpicklingError) as error:
            raise InputError(f"the cluster at {self._address} lacks this enerprop ({error})") from error
        except Exception as error:
            lost = isinstance(error, CancelledError | self._distributed.KilledWorker)
            if lost or self._client.status != "running":
                raise InputError(f"lost the scheduler at {self._address}, or too many workers") from error
            raise

    def close(self) -> None:
        """Chunks that have not begun are dropped."""
        self._client.close()

"""The inside of a worker process: calls in, answers out, and nothing left once the parent has gone."""

import ctypes
import faulthandler
import gc
import logging
import os
import pickle
import signal
import sys
import threading
from dataclasses import dataclass
from itertools import count
from queue import SimpleQueue
from typing import IO, Any, Literal

from threadpoolctl import threadpool_limits

from enerprop.errors import InputError

Kind = Literal["answer", "refusal", "fault", "log", "more time"]

# Threaded linear algebra on matrices this small costs up to thirty times more on a busy machine.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_PR_SET_PDEATHSIG, _M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = 1, -1, -3


@dataclass
class _Parent:
    pipe: IO[bytes] | None = None


_parent = _Parent()


def is_worker() -> bool:
    """Whether this process is a worker."""
    return _parent.pipe is not None


def tell_parent(kind: Kind, content: Any) -> None:
    """Send a message, if this process is a worker."""
    if _parent.pipe:
        _parent.pipe.write(pickle.dumps((kind, content), pickle.HIGHEST_PROTOCOL))
        _parent.pipe.flush()


def described(error: Exception) -> str:
    """An unforeseen exception, for a row's message."""
    return f"{type(error).__name__}: {error}"


class _Forwarder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell_parent("log", (record.name, record.levelno, record.getMessage()))


def _listen(pipe: IO[bytes], calls: SimpleQueue[bytes]) -> None:
    try:
        while True:
            calls.put(pickle.load(pipe))
    finally:
        os._exit(0)  # the parent has gone


def serve(calls_fd: int, answers_fd: int) -> None:
    """Answer pickled calls until the parent ends this process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    if sys.platform == "linux":
        # This also ends a worker whose native code hangs and never lets `_listen` run.
        (libc := ctypes.CDLL(None)).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        # Or each chunk's memory goes back to the system, only to be cleared and mapped again for the next.
        libc.mallopt(_M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**28)
    _parent.pipe, calls_pipe = os.fdopen(os.dup(answers_fd), "wb"), os.fdopen(os.dup(calls_fd), "rb")
    # What compiled libraries print must reach neither the answers nor the user's output.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nowhere, standard)
    faulthandler.disable()
    log = logging.getLogger("enerprop")
    log.handlers, log.propagate = [_Forwarder()], False
    log.setLevel(logging.INFO)
    gc.freeze()  # or the collector copies every page that a fork shares with its parent
    if not ONE_THREAD.items() <= os.environ.items():  # a fork of a program whose libraries have threads
        os.environ.update(ONE_THREAD)
        threadpool_limits(1)
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls_pipe, calls), daemon=True).start()
    for number in count():
        if number == 1:
            gc.freeze()  # the first call has loaded the models, which need not be walked through again
        try:
            function, arguments = pickle.loads(calls.get())
            tell_parent("answer", function(*arguments))
        except InputError as error:
            tell_parent("refusal", str(error))
        except Exception as error:
            tell_parent("fault", described(error))

"""One single-threaded worker process, as its parent sees it."""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

from enerprop.errors import InputError
from enerprop.parallel import child

Result = TypeVar("Result")

# A fork starts in milliseconds, with the libraries loaded. The system libraries of macOS do not survive one.
FORKS = sys.platform == "linux"
_COMMAND = [sys.executable, "-P", "-c", f"from {child.__name__} import serve; serve(0, 1)"]


class WorkerError(Exception):
    """A call crashed its process, ran out of time or raised an unforeseen exception."""


class _Fork:
    """As much of `subprocess.Popen` as a `Worker` needs."""

    def __init__(self) -> None:
        (calls_out, calls_in), (answers_out, answers_in) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                os.close(calls_in)
                os.close(answers_out)
                child.serve(calls_out, answers_in)
            finally:
                os._exit(1)
        os.close(calls_out)
        os.close(answers_in)
        self.stdin: IO[bytes] = os.fdopen(calls_in, "wb")
        self.stdout: IO[bytes] = os.fdopen(answers_out, "rb")

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> int:
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def _launch() -> "_Fork | subprocess.Popen[bytes]":
    # A lock that another thread holds would stay locked in a fork.
    if FORKS and threading.active_count() == 1:
        return _Fork()
    environment = os.environ | child.ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    return subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


class Worker:
    """The process starts when first needed, and again after it dies. It ends with the thread that began it.

    Functions, arguments and results must pickle. One thread calls at a time; any thread may `interrupt`.
    """

    def __init__(self) -> None:
        self._process: _Fork | subprocess.Popen[bytes] | None = None
        self._unanswered = 0
        self._interrupted = self._timed_out = False
        self._lock = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def start(self) -> None:
        """Launch the process, unless it is running."""
        with self._lock:
            if self._interrupted:
                raise InterruptedError("the run was stopped")
            if self._process is None:
                self._process, self._unanswered, self._timed_out = _launch(), 0, False

    def send(self, function: Callable[..., object], *arguments: object) -> None:
        """Begin a call without waiting. The next `call` lets it finish, however long it takes."""
        message = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        self.start()
        assert self._process and self._process.stdin
        self._unanswered += 1
        with suppress(OSError):  # a death shows when the answer is read
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def call(self, function: Callable[..., Result], *arguments: object, time_limit_s: float | None) -> Result:
        """The function's result. Raises its `InputError`, or a `WorkerError`."""
        if time_limit_s:
            child.tell_parent("more time", time_limit_s)
        try:
            self.send(function, *arguments)
            while self._unanswered > 1:
                self._reply(None)
            kind, content = self._reply(time_limit_s)
        except (EOFError, pickle.UnpicklingError):
            status = self.stop()
            if self._timed_out:
                raise WorkerError(f"stopped at the time limit of {time_limit_s:g} s") from None
            raise WorkerError(f"the calculation crashed (exit status {status})") from None
        except BaseException:
            self.stop()
            raise
        if self._timed_out:  # just as it answered
            self.stop()
        if kind != "answer":
            raise (InputError if kind == "refusal" else WorkerError)(content)
        result: Result = content
        return result

    def _reply(self, time_limit_s: float | None) -> tuple[child.Kind, Any]:
        assert self._process and self._process.stdout
        allowed_s = time_limit_s
        while True:
            timer = threading.Timer(min(allowed_s or 0, threading.TIMEOUT_MAX), self._time_out)
            timer.daemon = True
            if allowed_s:
                timer.start()
            try:
                while (message := pickle.load(self._process.stdout))[0] == "log":
                    name, level, text = message[1]
                    logging.getLogger(name).log(level, "%s", text)
            finally:
                timer.cancel()
            kind, content = message
            if kind != "more time":
                self._unanswered -= 1
                return kind, content
            # The worker waits for one of its own, which has its own limit.
            allowed_s = time_limit_s and time_limit_s + content

    def _time_out(self) -> None:
        self._timed_out = True
        self._kill()

    def _kill(self) -> None:
        with self._lock, suppress(ProcessLookupError):
            if self._process:
                self._process.kill()

    def interrupt(self) -> None:
        """End the call in progress, and refuse any more."""
        self._interrupted = True
        self._kill()

    def stop(self) -> int | None:
        """End the process, and give its exit status."""
        self._kill()
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return None
        for pipe in filter(None, (process.stdin, process.stdout)):
            with suppress(OSError):
                pipe.close()
        with suppress(ChildProcessError):  # the host program reaps children itself
            return process.wait()
        return None


_of_thread = threading.local()


def own_worker() -> Worker:
    """A worker that the calling thread keeps for as long as it lives."""
    worker: Worker = vars(_of_thread).setdefault("worker", Worker())
    return worker

"""Cheap work for worker processes, which import this module by name."""

import ctypes
import logging
import os

from enerprop.errors import InputError


def misbehave(how):
    if how == "crash":
        ctypes.string_at(0)
    elif how == "exit":
        os._exit(3)
    elif how == "hang":
        ctypes.PyDLL(None).sleep(600)  # native code that keeps the interpreter's lock
    elif how == "raise":
        raise KeyError("odd")
    elif how == "refuse":
        raise InputError("a wrong call")
    elif how == "chatter":
        os.write(1, b"a library prints")
        logging.getLogger("enerprop.test").warning("from the worker")


def upper(rows):
    for row in rows:
        misbehave(row)
    return [row.upper() for row in rows]


def spoil(_row, reason):
    return reason


def calculation(on_ethanol, job):
    misbehave(on_ethanol if job.smiles == "CCO" else "fine")
    return {"quantities": {"energy_hartree": -1.0}}


def thread_counts(_rows):
    import numpy  # noqa: F401
    from threadpoolctl import threadpool_info

    return [library["num_threads"] for library in threadpool_info()]


def outer(how, time_limit_s):
    from enerprop.parallel.worker import WorkerError, own_worker

    try:
        return own_worker().call(upper, [how], time_limit_s=time_limit_s)
    except WorkerError as error:
        return str(error)

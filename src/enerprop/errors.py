"""Errors whose message is meant for the user."""

import importlib
import sys
from types import ModuleType


class InputError(ValueError):
    """A wrong call or an unreadable file. The command line prints it and exits with status 2."""


class StructureError(InputError):
    """One structure could not be understood. In a batch it costs that row only."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which command installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        # Named in full, since only this Python's pip knows the installed enerprop and what its extras are.
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise InputError(
            f"this needs the '{extra}' extra ({error}). "
            f'To install it, run: {python} -m pip install "enerprop[{extra}]"'
        ) from error

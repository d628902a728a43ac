"""With this folder on PYTHONPATH, every enerprop process meets the faults that the environment names.

CRASH_ON and HANG_ON hold a structure's text. NOTE_IN names a file that gets each structure that is read.
"""

import os

from enerprop.tables import inputs
from tests.inventories.tasks import misbehave

_read_structure = inputs.read_structure


def _faulty(text, kind):
    if path := os.environ.get("NOTE_IN"):
        with open(path, "a") as notes:  # noqa: PTH123
            notes.write(f"{text}\n")
    misbehave({os.environ.get("CRASH_ON"): "crash", os.environ.get("HANG_ON"): "hang"}.get(text))
    return _read_structure(text, kind)


inputs.read_structure = _faulty

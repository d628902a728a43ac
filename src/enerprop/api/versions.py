"""All that results depend on, beside the user's input and options."""

import hashlib
import platform
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("rdkit", "chemicals", "numpy", "scipy", "pandas", "onnxruntime")
_QUANTUM_LIBRARIES = ("tblite", "dftd4", "pyscf", "pyscf-dispersion")


def versions(quantum: bool, references: bool) -> dict[str, object]:
    """By a name that tells the user what differs."""
    found = dict(_installed(quantum))
    if references:
        from enerprop.datasets.sources import data_dir, source_files

        found["reference data"] = _checksum(data_dir(), (file.path for file in source_files()))
    return found


@cache
def _installed(quantum: bool) -> dict[str, object]:
    """Once, since that is what this process has loaded, whatever is installed later."""
    files = [p for p in _PACKAGE.rglob("*") if p.parent.name != "__pycache__" and not p.name.startswith(".")]
    found: dict[str, object] = {
        "enerprop code": _checksum(_PACKAGE, (path for path in files if path.suffix == ".py")),
        "shipped models": _checksum(_PACKAGE, (path for path in files if path.suffix != ".py")),
        "Python version": ".".join(platform.python_version_tuple()[:2]),
    }
    for name in ("enerprop", *_LIBRARIES, *(_QUANTUM_LIBRARIES if quantum else ())):
        with suppress(metadata.PackageNotFoundError):
            found[f"{name} version"] = metadata.version(name)
    return found


def _checksum(folder: Path, paths: Iterable[Path]) -> str:
    found = sorted(
        (path.relative_to(folder).as_posix(), _digest(path, path.stat().st_size, path.stat().st_mtime_ns))
        for path in paths
        if path.is_file()
    )
    return hashlib.sha256(repr(found).encode()).hexdigest()


@cache
def _digest(path: Path, _size: int, _modified_ns: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

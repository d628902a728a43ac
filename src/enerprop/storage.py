"""Files that enerprop writes: atomic replacement, the user's cache, and the model file format."""

import json
import os
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from enerprop.errors import InputError

FORMAT_VERSION = 1
MAX_MODEL_BYTES = 2**31
_HEADER = "header.json"


def cache_dir() -> Path:
    """The folder for downloads and caches: `ENERPROP_CACHE`, or the platform's cache folder."""
    return Path(os.environ.get("ENERPROP_CACHE") or platformdirs.user_cache_path("enerprop"))


@contextmanager
def atomic_path(path: Path, folder: Path | None = None) -> Iterator[Path]:
    """Yield a scratch path, beside `path` or in `folder`, that replaces it only if the block succeeds."""
    path = path.resolve()
    scratch = (folder or path.parent) / f".{uuid.uuid4().hex[:8]}.{path.name}"
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            scratch.chmod(path.stat().st_mode)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def output_path(path: Path, folder: Path | None = None) -> Iterator[Path]:
    """`atomic_path` for a file that the user asked for: a failure to write it is an `InputError`."""
    try:
        with atomic_path(path, folder) as scratch:
            yield scratch
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def save_model_file(
    path: Path, kind: str, meta: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Write a zip of one JSON header and .npy arrays. Equal content gives equal bytes."""
    header = {"kind": kind, "format": FORMAT_VERSION, "meta": meta}
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_HEADER, "w") as member:
            member.write(json.dumps(header, indent=1).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def load_model_file(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Read what `save_model_file` wrote. No code in the file can run."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
                raise InputError(
                    f"{path} unpacks to more than {MAX_MODEL_BYTES // 2**30} GiB, as no model does"
                )
            header = json.loads(archive.read(_HEADER))
            if header["format"] > FORMAT_VERSION:
                raise InputError(f"{path} was saved by a newer enerprop; upgrade to open it")
            if header["kind"] != kind:
                raise InputError(f"{path} holds '{header['kind']}', not '{kind}'")
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
                if name != _HEADER
            }
            return header["meta"], arrays
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except Exception as error:  # zip, JSON and .npy each have several kinds for damage
        raise InputError(f"{path} is damaged or is not an enerprop model file ({error})") from error

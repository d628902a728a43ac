"""Fitted objects as model files: their fields in the JSON header, their arrays beside it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enerprop.errors import InputError
from enerprop.storage import load_model_file, save_model_file


def save_record(path: Path, kind: str, record: object) -> None:
    """Save an object whose `vars` hold only numbers, text, arrays, containers of those, and such objects."""
    arrays: dict[str, NDArray[Any]] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := f"array{len(arrays)}"] = value
            return {"array": name}
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list):
            return [plain(item) for item in value]
        if isinstance(value, tuple):
            return {"tuple": [plain(item) for item in value]}
        if isinstance(value, dict):
            return {"dict": {key: plain(item) for key, item in value.items()}}
        return {
            "class": type(value).__name__,
            "fields": {key: plain(item) for key, item in vars(value).items()},
        }

    save_model_file(path, kind, {"record": plain(record)}, arrays)


def load_record(
    path: Path, kind: str, classes: Iterable[type], stand_ins: Mapping[str, type] | None = None
) -> Any:
    """Rebuild what `save_record` saved, without running any code of its classes.

    Only `classes` can come out, and `stand_ins` for the classes that were saved under those names.
    """
    meta, arrays = load_model_file(path, kind)
    known = {each.__name__: each for each in classes} | dict(stand_ins or {})

    def rebuilt(value: Any) -> Any:
        if isinstance(value, list):
            return [rebuilt(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "array" in value:
            return arrays[value["array"]]
        if "tuple" in value:
            return tuple(rebuilt(value["tuple"]))
        if "dict" in value:
            return {key: rebuilt(item) for key, item in value["dict"].items()}
        instance: object = object.__new__(known[value["class"]])
        vars(instance).update({key: rebuilt(item) for key, item in value["fields"].items()})
        return instance

    try:
        return rebuilt(meta["record"])
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged or needs a newer enerprop ({error!r})") from error

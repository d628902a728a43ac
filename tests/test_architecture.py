"""Imports point one way, and pyproject.toml declares what the source imports."""

import ast
import re
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "src" / "enerprop"
# Each part may import only those before it. docs/architecture.md shows the same list.
LAYERS = (
    *("errors", "storage", "records", "parallel", "molecules", "tables", "physics", "descriptors"),
    *("validation", "methods", "datasets", "properties", "hazard", "workbench", "api"),
    *("reproduce", "report", "web", "cli"),
)
# Needed, but never imported by name.
LOADED_OTHERWISE = {
    *("chemicals", "cclib", "distributed", "onnx", "onnxscript", "python-multipart"),
    *("basis-set-exchange", "pyscf-dispersion"),
}


def imports(path):
    """The full name of all that a file imports, within functions and for type checking too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.fixture(scope="module")
def imported():
    return {path.relative_to(PACKAGE): set(imports(path)) for path in PACKAGE.rglob("*.py")}


def test_imports_point_one_way(imported):
    del (parts := dict(imported))[Path("__init__.py")]
    assert {Path(path.parts[0]).stem for path in parts} == set(LAYERS)
    backward = [
        f"{path} imports {name}"
        for path, names in parts.items()
        for name in names
        if name.startswith("enerprop.")
        and name.split(".")[1] not in LAYERS[: LAYERS.index(Path(path.parts[0]).stem) + 1]
    ]
    assert backward == []


def test_the_guide_lists_the_layers_in_order():
    guide = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    assert tuple(re.findall(r"^\| `(\w+)(?:/|\.py)` \|", guide, re.MULTILINE)) == LAYERS


def test_every_library_is_declared_with_a_lowest_version_and_used(imported):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [
        each for name, needs in project["optional-dependencies"].items() if name != "test" for each in needs
    ]
    wanted = [each for each in project["dependencies"] + extras if not each.startswith("enerprop")]
    assert [each for each in wanted if ">=" not in each] == []

    libraries = {name.split(".")[0] for names in imported.values() for name in names}
    libraries -= {*sys.stdlib_module_names, "enerprop"}
    providers = metadata.packages_distributions()
    used = {providers[library][0].lower().replace("_", "-") for library in libraries}
    assert {each.split(">=")[0] for each in wanted} == used | LOADED_OTHERWISE

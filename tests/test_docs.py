"""The examples of the README and of docs/, run as written. No predicted number is pinned."""

import re
import shlex
import shutil
import tomllib
from importlib.util import find_spec
from pathlib import Path
from textwrap import indent

import pandas as pd
import pytest
from rdkit import Chem
from typer.main import get_command
from typer.testing import CliRunner

from enerprop.cli.main import app

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# These take minutes, never end, or need a network or another program's files. They are parsed, but not run.
ONLY_PARSED = re.compile(r"serve|reproduce|data fetch|--method (qc|bondnet)|--scheduler|--level dft|\.out\b")
# A command in a block or in a table's first cell, or a Python block with what it prints.
EXAMPLE = re.compile(
    r"^(?: {4,}|\| `)(?P<command>enerprop [a-z-](?:[^`\n]|(?<=\\)\n)*)(?:$|` \|)"
    r"|^```python\n(?P<code>.*?)^```\n(?:\n```text\n(?P<printed>.*?)^```)?",
    re.MULTILINE | re.DOTALL,
)
FENCED = re.compile(r"^```(\w*)\n.*?^```", re.MULTILINE | re.DOTALL)


def examples(page):
    """Fenced shell blocks are indented first, which tells their lines from prose."""
    text = page.read_text("utf-8")
    return list(
        EXAMPLE.finditer(
            FENCED.sub(lambda block: indent(block[0], "" if block[1] in ("python", "text") else "    "), text)
        )
    )


@pytest.fixture
def _users_folder(tmp_path, monkeypatch):
    """docs/examples, and the files that the reference pages suppose a reader to have."""
    monkeypatch.chdir(shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples"))
    monkeypatch.setenv("ENERPROP_DATA", "")
    shutil.copytree(ROOT / "docs" / "examples", "docs/examples")
    pd.read_csv("inventory.csv", dtype=str).to_excel("inventory.xlsx", index=False)
    Path("compounds.csv").write_text("smiles\nCCO\nC[N+](=O)[O-]\n")
    Path("smiles_reactions.csv").write_text("reactant,product1,product2\nCO,[CH3],[OH]\n")
    Path("reactions.csv").write_text("reactant,product1,product2\n0,1,2\n")
    Path("charges.txt").write_text("0\n0\n0\n")
    with Chem.SDWriter("molecules.sdf") as writer:
        for smiles in ("CO", "[CH3]", "[OH]"):
            writer.write(Chem.AddHs(Chem.MolFromSmiles(smiles)))
    shutil.copy(ROOT / "tests" / "stored" / "0.1.0" / "bondnet.model", "my.model")


def run_command(line):
    words = shlex.split(line.replace("\\\n", " "), comments=True)[1:]
    if ONLY_PARSED.search(shlex.join(words)):
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("enerprop", words)
    else:
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"
        assert Path(words[words.index("-o") + 1]).stat().st_size if "-o" in words else result.stdout, line


@pytest.mark.usefixtures("_users_folder")
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda path: path.name)
def test_the_examples_run_in_order(page, capsys):
    for example in examples(page):
        if example["command"]:
            run_command(example["command"])
        elif "dask_jobqueue" in example["code"]:  # it needs a batch system
            compile(example["code"], page.name, "exec")
        else:
            capsys.readouterr()
            exec(example["code"], {})
            if example["printed"]:
                assert capsys.readouterr().out == example["printed"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_modules_and_extras_exist(page):
    text = page.read_text("utf-8")
    prose = re.sub(r"`[^`]*`", "", FENCED.sub("", text))
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists() and (not anchor or anchor in anchors(path)), f"{target}#{anchor}"
    for module in re.findall(r"python -m ((?:benchmarks|training)[\w.]*)", text):
        assert find_spec(module), module
    assert set(re.findall(r'pip install "[\w.]+\[(\w+)\]', text)) <= set(PROJECT["optional-dependencies"])


def test_the_readme_lists_every_page_and_the_versions_agree():
    readme, changelog, *pages = PAGES
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme.read_text("utf-8")] == []
    assert f"\nversion: {PROJECT['version']}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
    assert changelog.read_text("utf-8").startswith(f"# Changelog\n\n## {PROJECT['version']}\n")

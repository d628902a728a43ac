"""Every parser of ours, on good input that is damaged at random. It may refuse, but never break.

The rounds are seeded. FUZZ_ROUNDS=100 runs a hundred times as many.
"""

import gzip
import io
import json
import math
import os
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from rdkit import Chem

from enerprop.api.bond_inputs import read_molecules, read_reactions
from enerprop.api.descriptors import descriptors
from enerprop.api.given import LIMITS, given_rows
from enerprop.errors import InputError
from enerprop.methods.bondnet.estimator import CleavageModel
from enerprop.molecules.structures import read_structure
from enerprop.physics.composition import parse_formula
from enerprop.tables.inputs import Entry, Source
from enerprop.tables.numbers import parse_numbers
from enerprop.tables.writing import WRITERS, write_table
from enerprop.workbench.saved import load_model

SCALE = int(os.environ.get("FUZZ_ROUNDS", "1"))
STORED = Path(__file__).parent / "stored" / "0.1.0"
PIECES = [
    *(bytes([byte]) for byte in b"\"',;\t|\n\r\0<>[]()-+.:%@=/\\ 019e"),
    *(b"$$$$\n", b"M  END\n", b"> <title>\n", b"smiles", b"extra_cells", b"nan", b"1e999", b"9" * 25, b"-1"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xc2\xa0", b"\xe2\x80\xa8", b"\x81", b"\xc2\xb2"),
]
TABLE = pd.DataFrame(
    {
        "id": ["007", "8", None],
        "smiles": ["C[N+](=O)[O-]", "C/C=C/[C@H](N)O", None],
        "cas": ["75-52-5", None, "5/8/1975"],
        "dsc_energy_j_g": ["1.234,5", "12 J/g", None],
        "count": [1, 2, 3],
    }
)


def rounds(count):
    return (random.Random(seed) for seed in range(count * SCALE))


def damaged(content, chance):
    for _ in range(chance.choice((1, 1, 2, 5))):
        start = chance.randrange(len(content) + 1)
        stop = start + chance.choice((0, 0, 1, 1, 4, 40, len(content)))
        source = chance.randrange(len(content) + 1)
        new = chance.choice([b"", chance.choice(PIECES), chance.randbytes(1), content[source : source + 30]])
        content = content[:start] + new + content[stop:]
    return content


def with_damaged_member(content, chance, damage=damaged):
    """A sound zip file, so that the damage gets past its checksums."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(new := io.BytesIO(), "w") as copy:
        names = archive.namelist()
        hit = chance.choice(
            names + [name for name in names if "sheet1" in name or "json" in name] * len(names)
        )
        for name in names:
            copy.writestr(name, damage(archive.read(name), chance) if name == hit else archive.read(name))
    return new.getvalue()


def sample(folder, suffix):
    if suffix == ".smi":
        return b"SMILES Name\nCCO grain alcohol\nC[C@H](N)O |a:1| chiral\n"
    if suffix == ".csv.gz":
        return gzip.compress(sample(folder, ".csv"), mtime=0)
    table = TABLE.assign(canonical_smiles=TABLE["smiles"]) if suffix == ".sdf" else TABLE
    write_table(table, folder / f"sample{suffix}")
    return (folder / f"sample{suffix}").read_bytes()


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".csv.gz", ".smi", ".sdf", ".xlsx", ".parquet"])
def test_tables(tmp_path, suffix):
    content, path, read = sample(tmp_path, suffix), tmp_path / f"in{suffix}", 0
    for chance in rounds(25):
        is_member = suffix == ".xlsx" and chance.random() < 0.9
        path.write_bytes((with_damaged_member if is_member else damaged)(content, chance))
        with suppress(InputError):
            source = Source(path, wanted=LIMITS)
            assert len(source) == len(source.whole())
            for entry, _ in zip(source.entries(), given_rows(source, {}), strict=True):
                with suppress(InputError):
                    entry.read()
            write_table(source.whole(), tmp_path / f"out{chance.choice(list(WRITERS))}")
            read += 1
    assert read or suffix in (".csv.gz", ".parquet")


def texts(seeds, count):
    for chance in rounds(count):
        yield damaged(chance.choice(seeds).encode(), chance).decode(errors="replace")


def test_numbers():
    cells = list(texts(["1,234.5", "-1.234,5e-3", "1 234", "+.5", "−12"], 600))
    values, problems = parse_numbers(cells, -1e9, 1e9)
    for row, (cell, value) in enumerate(zip(cells, values, strict=True)):
        assert math.isnan(value) if row in problems else not abs(value) > 1e9
        if cell.isascii() and not (math.isnan(value) or set(cell) & set(",. '_")):
            assert value == float(cell.strip())


def test_structures_names_and_dates():
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("C[C@H](N)/C=C/[N+](=O)[O-]"))
    seeds = [
        "C[C@H](N)c1ccc(N(=O)=O)[nH]1",
        "InChI=1S/CH3NO2/c1-2(3)4/h1H3",
        "name:2,4-dinitrotoluene",
        block,
    ]
    for text in texts([*seeds, "75-05-8", "1975-05-08 00:00:00", "5/8/1975", "Ca(NO3)2"], 400):
        with suppress(InputError):
            found = Entry(((text, "auto"),)).read()
            assert read_structure(found.smiles, "smiles").mol.GetNumAtoms() == found.mol.GetNumAtoms()


def test_formulas():
    for text in texts(["C7H5N3O6", "ClNa"], 200):
        assert all(count >= 0 and symbol.istitle() for symbol, count in parse_formula(text).items())


@pytest.mark.parametrize(
    "name", ["molecule_graphs.json", "molecule_graphs.yaml", "charges.txt", "reactions.csv"]
)
def test_bondnets_files(shared, tmp_path, name):
    folder = shared / "reference/bondnet_inputs"
    paths = [folder / each for each in ("molecules.sdf", "charges.txt", "reactions.csv")]
    paths[{"c": 1, "r": 2}.get(name[0], 0)] = tmp_path / name
    for chance in rounds(10):
        (tmp_path / name).write_bytes(damaged((folder / name).read_bytes(), chance))
        with suppress(InputError):
            table, reactions = read_reactions(paths[2], read_molecules(paths[0], None, None, paths[1])[1])
            assert len(table) == len(reactions)
            for reaction in reactions:
                with suppress(InputError):
                    reaction.cleavage()


@pytest.mark.parametrize(
    "name", ["orca5_water_cpcm.log", "orca6_water_cpcm.log", "qchem6_water_smd.out", "orca6_dvb_ir.out"]
)
def test_quantum_outputs(shared, tmp_path, name):
    pytest.importorskip("cclib")
    for chance in rounds(3):
        lines = (shared / "reference/qc_outputs" / name).read_bytes().splitlines(keepends=True)
        for row in chance.sample(range(len(lines)), chance.choice((3, 10, 30))):
            lines[row] = damaged(lines[row], chance)
        (tmp_path / name).write_bytes(b"".join(lines))
        table = descriptors(tmp_path / name)
        assert len(table) and (table["message"][table["status"] == "error"] != "").all()


def damaged_values(content, chance):
    """For a model's header, mostly sound JSON with one wrong value."""
    if not content.startswith(b"{") or chance.random() < 0.2:
        return damaged(content[:128], chance) + content[128:]
    header = holder = json.loads(content)
    while True:
        key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        key = next((name for name in ("meta", "record", "dict", "fields") if name in holder), key)
        if not (holder[key] and isinstance(holder[key], dict | list)) or chance.random() < 0.1:
            break
        holder = holder[key]
    holder[key] = chance.choice([None, 0, -1, 1e308, "", "x", [], {}, [[]], {"array": "array0"}, math.nan])
    return json.dumps(header).encode()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "name", sorted(path.name for path in STORED.glob("*.model") if "gp" not in path.name)
)
def test_model_files(tmp_path, name):
    content, refused = (STORED / name).read_bytes(), 0
    for chance in rounds(6):
        is_member = chance.random() < 0.8
        new = with_damaged_member(content, chance, damaged_values) if is_member else damaged(content, chance)
        (tmp_path / name).write_bytes(new)
        try:
            (CleavageModel.load if "bondnet" in name else load_model)(tmp_path / name)
        except InputError:
            refused += 1
    assert refused

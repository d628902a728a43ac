import gzip
import io
import json
import re
import shlex
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest
from fastapi.testclient import TestClient
from rdkit import Chem

import enerprop
from enerprop.api.given import LIMITS
from enerprop.report.inventory import Choices
from enerprop.web import app, limits
from enerprop.web.schemas import Options

pytestmark = pytest.mark.xdist_group("server")

ROOT = Path(__file__).parents[2]
NITROBENZENE = "O=[N+]([O-])c1ccccc1"
TABLE = f"name;smiles;dsc_onset_c\n=1+1;CCO;\nnitro;{NITROBENZENE};250,5\nbad;C(;\n".encode()


def finished(client, **request):
    job = client.post("/api/jobs", **request).raise_for_status().json()
    while job["state"] == "running":
        time.sleep(0.1)
        job = client.get(f"/api/jobs/{job['id']}").json()
    assert (job["state"], job["done"]) == ("done", job["rows"])
    return f"/api/jobs/{job['id']}"


def test_json_rows_are_those_of_predict(client, monkeypatch):
    monkeypatch.delenv("ENERPROP_DATA", raising=False)
    structures = ["O=[N+]([O-])N1CN([N+](=O)[O-])CN([N+](=O)[O-])C1", "C(", "", "[Na+].[N-]=[N+]=[N-]"]
    options = {"dsc_onset_c": 210.0, "dsc_energy_j_g": 900.0, "loading_fraction": 0.9}
    rows = client.post("/api/predict", json={"structures": structures} | options).json()
    assert rows == json.loads(enerprop.predict(structures, **options).to_json(orient="records"))
    assert [row["status"] for row in rows] == ["ok", "error", "error", "partial"]


def test_the_api_takes_every_measurement():
    assert Options.model_fields.keys() == {*LIMITS, "loading_fraction"}


def test_an_upload_comes_back_in_every_format_and_can_be_forgotten(client):
    job = finished(client, files={"file": ("Stock.CSV.gz", gzip.compress(TABLE))}, data={"scale_g": "2,5"})
    table = pd.read_csv(io.BytesIO(client.get(f"{job}/results.csv").content))
    assert table["name"].tolist() == ["'=1+1", "nitro", "bad"]
    assert table["hazard"].tolist() == ["no_alert", "possible", "not_assessed"]
    assert "at 2.5 g" in table["hazard_reasons"][1]
    workbook = pd.read_excel(io.BytesIO(client.get(f"{job}/results.xlsx").content), engine="openpyxl")
    assert workbook["hazard"].tolist() == table["hazard"].tolist()
    assert client.get(f"{job}/results.sdf").text.count("$$$$") == 3
    assert client.get(f"{job}/report.html").text.count('class="sheet"') == 2
    assert "250.5 °C" in client.get(f"{job}/report.html?row=2").text
    for missing in ("results.exe", "report.html?row=0", "report.html?row=4"):
        assert client.get(f"{job}/{missing}").status_code == 404
    assert client.delete(job).status_code == 204
    assert "no longer in memory" in client.get(job).json()["detail"]


@pytest.mark.parametrize(
    ("text", "smiles"),
    [
        (" CCO \r\n\r\n1,3-dinitrobenzene\n", ["CCO", "O=[N+]([O-])c1cccc([N+](=O)[O-])c1"]),
        ("smiles:CCO\nCC", ["CCO", "CC"]),
        ("SMILES\nCCO\nCC", ["CCO", "CC"]),
        ("ID\tCAS\tShelf\r\n7\t64-17-5\tA\r\n", ["CCO"]),
        ("CCO\tspirit\nCC\tgas", ["CCO", "CC"]),
        ("id,smiles\n1,CCO", ["CCO"]),
        (Chem.MolToMolBlock(Chem.MolFromSmiles("CCO")), ["CCO"]),
    ],
    ids=["lines", "prefix", "header", "cells", "cells without header", "csv", "molfile"],
)
def test_what_users_paste(client, text, smiles):
    rows = client.get(f"{finished(client, data={'text': text})}/results.json").json()
    assert [row["canonical_smiles"] for row in rows] == smiles


def test_text_is_never_a_path(client, tmp_path):
    private = tmp_path / "private.csv"
    private.write_text("smiles\nCCCCCCCO\n")
    texts = [str(private), "-"]
    rows = client.post("/api/predict", json={"structures": texts}).json()
    for text in texts:
        rows += client.get(f"{finished(client, data={'text': text})}/results.json").json()
    assert [(row["input"], row["status"]) for row in rows] == [(text, "error") for text in texts * 2]
    finished(client, files={"file": (str(private), b"smiles\nCC\n")})
    assert private.read_text() == "smiles\nCCCCCCCO\n"


def test_bad_requests_are_told_why(client):
    def upload(name, content):
        return client.post("/api/jobs", files={"file": (name, content)})

    def predict(**body):
        return client.post("/api/predict", json=body)

    packed = gzip.compress(b"C" * 2**24) * (limits.UNPACKED_MIB // 16 + 1)
    for response, status, reason in [
        (client.post("/api/jobs", data={"text": " "}), 400, "give a structure or a file"),
        (
            client.post("/api/jobs", data={"text": "C", "scale_g": "lots"}),
            422,
            "scale_g: 'lots' is not a number",
        ),
        (upload("a.docx", b"x"), 400, "a.docx: its extension is not one of .csv"),
        (upload("a.xlsx", b"x"), 400, "cannot read a.xlsx"),
        (upload("a.csv", b"x,y\nfoo,bar\n"), 400, "choose one of 'x', 'y' as the structure column"),
        (upload("a.csv", b"smiles\n"), 400, "no rows"),
        (upload("a.smi", b"C\n" * (limits.ROWS + 1)), 400, "20,001 rows, and the limit here is 20,000"),
        (upload("a.smi.gz", packed), 400, "unpacks to more than 256 MiB"),
        (predict(structures=["C"] * 1001), 422, "at most 1000 items"),
        (predict(structures=["C"], dsc_onset=100), 422, "dsc_onset: Extra inputs"),
        (predict(structures=["C"], loading_fraction=0), 400, "loading fraction"),
        (predict(structures=["C"], dsc_onset_c=-500), 400, "dsc_onset_c must be between"),
        (client.post("/api/predict", content="{", headers={"content-type": "application/json"}), 422, "JSON"),
    ]:
        assert response.status_code == status, reason
        assert reason in response.json()["detail"]
    half_a_character = client.post(
        "/api/predict",
        content=rb'{"structures": ["\ud800", "C"]}',
        headers={"content-type": "application/json"},
    )
    assert [row["formula"] for row in half_a_character.json()] == ["", "CH4"]


def test_an_upload_over_the_limit_is_refused_with_or_without_its_length(client):
    blocks = [b" " * 2**20] * (limits.UPLOAD_MIB + 1)
    for content in (b"".join(blocks), iter(blocks)):
        response = client.post("/api/predict", content=content, headers={"content-type": "application/json"})
        assert response.status_code == 413
        assert "limit of 50 MiB" in response.json()["detail"]


def test_it_listens_on_loopback_and_answers_only_to_its_own_names(client, server):
    listening = [each.laddr for each in server[1].net_connections() if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", client.base_url.port)]
    # Only the headers vary: every request goes to the test's own server.
    for host, status in [("LOCALHOST:1", 200), ("[::1]", 200), ("localhost.example", 400), ("[", 400)]:
        assert client.get("/", headers={"host": host}).status_code == status
    for origin, status in [(server[0], 200), ("http://other.example", 403), ("null", 403)]:
        response = client.post("/api/predict", json={"structures": ["C"]}, headers={"origin": origin})
        assert response.status_code == status


def test_a_port_in_use_is_reported():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(enerprop.InputError, match="--port"):
        app.serve("127.0.0.1", taken.getsockname()[1], (), Choices())


def test_a_long_job_does_not_hold_up_a_short_request(client):
    job = client.post("/api/jobs", data={"text": "CCCCO\n" * limits.ROWS}).json()
    assert client.post("/api/predict", json={"structures": [NITROBENZENE]}).json()[0]["hazard"] == "possible"
    assert client.get(f"/api/jobs/{job['id']}/results.csv").status_code == 409
    client.delete(f"/api/jobs/{job['id']}")


def test_the_manuals_requests_work_as_written(server, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    pd.read_csv(ROOT / "docs" / "examples" / "inventory.csv").to_excel(tmp_path / "inventory.xlsx")
    calls = re.findall(r"^curl .*", (ROOT / "docs" / "web.md").read_text("utf-8"), re.MULTILINE)
    rows, job = (
        json.loads(
            subprocess.check_output(
                shlex.split(call.replace("http://127.0.0.1:8000", server[0])), cwd=tmp_path
            )
        )
        for call in calls
    )
    assert (rows[0]["hazard"], job["rows"]) == ("possible", 10)


def test_the_servers_model_is_applied_to_every_request(monkeypatch):
    monkeypatch.delenv("ENERPROP_DATA", raising=False)
    model = ROOT / "tests" / "stored" / "0.1.0" / "qspr_pls.model"
    workers = SimpleNamespace(run=lambda task, *args, **kwargs: task(*args, **kwargs))
    value = enerprop.predict("OCCCC", model=model).y_predicted[0]
    with TestClient(app.create_app(workers, Choices(model=model)), "http://localhost") as client:
        assert client.post("/api/predict", json={"structures": ["OCCCC"]}).json()[0]["y_predicted"] == value
        page = finished(client, data={"text": "OCCCC\nCCCBr"}).removeprefix("/api")
        for view in ("", "/rows/1", "/compare?row=1&row=2"):
            text = client.get(page + view).text
            assert "y, by your model" in text and str(value) in text


def test_a_wrong_level_or_model_stops_the_server_before_it_starts(tmp_path):
    for choices, message in (
        (Choices(level="mp2"), "level must be"),
        (Choices(model=tmp_path / "m"), "cannot read"),
    ):
        with pytest.raises(enerprop.InputError, match=message):
            app.serve("127.0.0.1", 0, (), choices)

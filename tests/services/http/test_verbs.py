"""HTTP gives what gRPC gives, and what the local verb gives."""

import io

import pandas as pd
import pytest

import orthocast
from orthocast.usecases.compendium import COMPENDIUM
from orthocast.usecases.models import MODEL
from orthocast_services.http.replies import TABLE_TYPES

XLSX = next(name for name, suffix in TABLE_TYPES.items() if suffix == ".xlsx")


def assert_same(answer, table):
    rows = pd.DataFrame(answer["rows"], columns=answer["columns"])
    pd.testing.assert_frame_equal(rows.astype(table.dtypes), table, check_exact=True)
    assert {name: answer[name] for name in table.attrs} == table.attrs


@pytest.mark.parametrize(
    ("verb", "options"),
    [
        ("predict", {"tissue": "colon", "flip": True}),
        ("effects", {"case": "d_1,d_2,d_3", "control": "c_1,c_2,c_3", "statistic": "ztest"}),
        ("validate", {}),
        ("pathways", {"gene_sets": "hallmark"}),
        ("cell_types", {"tissue": "liver"}),
    ],
)
def test_a_table_is_the_same_by_every_way(http, client, matrix, verb, options):
    answer = http.post(f":{verb.replace('predict', 'translate')}", file=matrix, **options).json()
    assert_same(answer, getattr(orthocast, verb)(matrix, **options))
    assert_same(answer, getattr(client, verb)(matrix, **options))


def test_a_verdict_and_an_explanation_are_the_local_ones(http, matrix):
    assert http.post(":applicability", file=matrix).json() == orthocast.applicability(matrix)
    gene = orthocast.predict(matrix)["human_symbol"][0]
    assert_same(
        http.post(":explain", gene=gene, file=matrix).json(), orthocast.explain(gene, matrix)
    )


def test_accept_picks_the_format(http, cli, matrix, tmp_path):
    cli("predict", matrix, "-o", tmp_path / "out.tsv", "--report", tmp_path / "out.html")
    for accept, name in (
        ("text/tab-separated-values", "out.tsv"),
        ("text/html,*/*;q=0.8", "out.html"),
    ):
        response = http.post(":translate", accept=accept, file=matrix)
        assert response.data == (tmp_path / name).read_bytes()
        assert response.headers["orthocast-name"].startswith(f"{http.parent}/predictions/")
    assert response.headers["content-security-policy"].startswith("sandbox")
    workbook = io.BytesIO(http.post(":translate", accept=XLSX, file=matrix).data)
    sheet = pd.read_excel(workbook, engine="openpyxl")
    assert list(sheet["human_symbol"]) == list(pd.read_table(tmp_path / "out.tsv")["human_symbol"])
    both = http.post(":translate", file=matrix, report=True).json()
    assert both["files"]["report"] == (tmp_path / "out.html").read_text()
    assert http.post(":translate", accept="image/png", file=matrix).status == 400


def test_an_error_has_the_local_reason_and_message(http, matrix):
    with pytest.raises(orthocast.OrthocastError) as caught:
        orthocast.predict(matrix, case="d_1,nobody", control="c_1")
    error = http.post(":translate", file=matrix, case="d_1,nobody", control="c_1").json()["error"]
    assert (error["code"], error["reason"], error["message"]) == (400, *caught.value.args)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"tisue": "colon"}, "did you mean `tissue`"),
        ({"flip": "perhaps"}, "true or false"),
        ({"tissue": ["colon", "liver"]}, "more than once"),
        ({"file": []}, "needs `file`"),
        ({"samples": "sheet.csv"}, "put @ before"),
    ],
)
def test_a_bad_form_is_refused_by_its_cause(http, matrix, fields, cause):
    assert cause in http.post(":translate", **{"file": matrix} | fields).json()["error"]["message"]


def test_a_result_is_stored_found_by_its_label_read_and_deleted(http, client, matrix):
    fields = {"file": matrix, "labels": "sample=S 1/é", "request_id": "run-1"}
    first, again = (http.post(":translate", **fields).json() for _ in range(2))
    assert first == again
    (found,) = http.request("GET", "/predictions", fields={"labels": "sample=S 1/é"}).json()[
        "artifacts"
    ]
    assert found == client.get(first["name"])
    path = f"/v1/{found['name']}"
    assert http.request("GET", f"{path}:read").json()["rows"] == first["rows"]
    assert http.request("GET", f"{path}:download").data == client.download(found["name"])
    assert http.request("DELETE", path, fields={"force": "true"}).status == 200
    assert http.request("GET", path).status == 404


def test_studies_are_uploaded_and_a_model_is_trained_and_used(http, matrix, studies, tmp_path):
    def finished(response):
        assert response.status == 202
        operation = response.json()
        while not operation["done"]:
            operation = http.request("POST", f"/v1/{operation['name']}:wait").json()
        return operation["response"]["name"]

    table = pd.read_table(studies[0])
    files = (studies[0].parent / name for name in table["file"])
    table["file"] = [http.post("/datasets", file=file).json()["name"] for file in files]
    table.to_csv(named := tmp_path / "studies.tsv", sep="\t", index=False)
    name = finished(http.post(":build_compendium", file=named, pairs=studies[1]))
    compendium = COMPENDIUM.unpack(http.request("GET", f"/v1/{name}:download").data)
    model = orthocast.train(compendium, method="fit")
    version = finished(http.post(":train", compendium=name, method="fit"))
    assert version.endswith(MODEL.digest(model))
    assert http.request("PUT", "/aliases/production", json={"model": version}).status == 200
    orthocast.save(model, file := tmp_path / "ours.model")
    assert http.post("/models", file=file).json()["name"] == version
    for given in "production", file:
        answer = http.post(":translate", file=matrix, model=given).json()
        assert_same(answer, orthocast.predict(matrix, model=model))

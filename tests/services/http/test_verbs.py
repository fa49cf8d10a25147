"""HTTP gives what gRPC gives, and what the local verb gives."""

import gc
import gzip
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.client.session import collection_in
from orthocast.formats.sources import Upload
from orthocast.usecases.models import MODEL
from orthocast.wire.collections import kind_in
from orthocast_services.http.replies import TABLE_TYPES
from orthocast_services.http.verbs import verb_routes
from orthocast_services.services import SERVICES, load_services
from tests.cohorts import write_cohorts
from tests.experiments import UP, log_matrix
from tests.formats.geo_server import serving
from tests.lineages import standards, tissue
from tests.records import first_pairs, orthologs, result_table, simulated_records
from tests.servers import ADMIN_KEY, Http, eventually, server_in_process

XLSX = next(name for name, suffix in TABLE_TYPES.items() if suffix == ".xlsx")


def assert_same(answer, table):
    rows = pd.DataFrame(answer["rows"], columns=answer["columns"])
    pd.testing.assert_frame_equal(rows.astype(table.dtypes), table, check_exact=True)
    assert {name: answer[name] for name in table.attrs} == table.attrs


@pytest.fixture(scope="module")
def examples(tmp_path_factory, matrix, studies):
    """Options for each verb, in which a Path is a file."""
    folder = tmp_path_factory.mktemp("examples")

    def file(name, table, index=False):
        table.to_csv(folder / name, index=index)
        return folder / name

    arms = log_matrix(5, 4, shift=0)
    arms.iloc[:UP] += np.repeat([0, 2, 1], 3)
    sheet = pd.DataFrame({"sample": arms.columns, "arm": np.repeat(["sham", "saline", "drug"], 3)})
    study = {"source": file("arms.csv", arms, True), "samples": file("sheet.csv", sheet)}
    simulated_records().to_json(records := folder / "records.jsonl", orient="records", lines=True)
    pairs = file(
        "pairs.csv", pd.concat([first_pairs(), first_pairs().replace("0", "1", regex=True)])
    )
    orthocast.save(orthocast.build_index(records, pairs=pairs), index := folder / "index")
    compendium = orthocast.build_compendium(studies[0], pairs=studies[1])
    orthocast.save(compendium, compendium_file := folder / "compendium")
    other = file("other.csv", log_matrix(seed=1), True)
    cohorts = write_cohorts(folder, {"id": "a"}, {"id": "b"})
    return {
        "predict": {"source": matrix, "tissue": "colon", "flip": True, "disease": "ibd"},
        "predict_many": {"experiments": [matrix, other], "tissue": "liver"},
        "applicability": {"source": matrix},
        "explain": {"gene": orthocast.predict(matrix)["human_symbol"][0], "source": matrix},
        "effects": {"source": matrix, "case": "d_1,d_2,d_3", "control": ["c_1", "c_2", "c_3"]},
        "contrasts": study | {"group": "arm", "control": "sham"},
        "rescue": study | {"group": "arm", "healthy": "sham", "vehicle": "saline"},
        "validate": study,
        "pathways": {"source": matrix, "gene_sets": "hallmark"},
        "cell_types": {"source": matrix, "tissue": "liver"},
        "atlas": {"name": "MASH"},
        "targets": {"source": matrix, "disease": "ibd", "only": "TREM2,nonesuch"},
        "compare": {"experiments": [study["source"], other], "human": [folder / "a.tsv"]},
        "fetch": {"accession": "GSE1"},
        "train": {"compendium": compendium_file, "method": "fit", "seed": 3},
        "evaluate": {"compendium": compendium_file},
        "match": {"source": file("colitis.csv", result_table("colitis")), "index": index, "top": 4},
        "correlated_genes": {"human_genes": list(orthologs(2)["human_symbol"]), "index": index},
        "suggest_pairs": {"index": index, "top": 5},
        "build_index": {"sources": [records], "pairs": pairs},
        "lineage": {
            "matrices": [file("tissue.csv", tissue(), True)],
            "standards": file("standards.csv", standards(range(5), range(5, 20))),
        },
        "build_compendium": {"studies": studies[0], "pairs": studies[1]},
        "build_atlas": {"studies": cohorts},
    }


@pytest.fixture(scope="module")
def front(server):
    """A process that runs none of the services, and passes each verb to a peer."""
    peers = dict.fromkeys(SERVICES, server.address)
    settings = {"admin_key": ADMIN_KEY, "http_listen": "127.0.0.1:0", "peers": peers}
    with server_in_process(server.log_file.parent, load_services([]), **settings) as running:
        yield running


@pytest.fixture
def geo(matrix, tmp_path, monkeypatch):
    table = matrix.read_text().partition("\t")[2]
    series = f"!Series_title\tColitis\n!series_matrix_table_begin\nID_REF\t{table}"
    path = "/series/GSEnnn/GSE1/matrix/GSE1_series_matrix.txt.gz"
    with serving({path: gzip.compress(f"{series}!series_matrix_table_end\n".encode())}) as ncbi:
        monkeypatch.setenv("ORTHOCAST_GEO_URL", ncbi.url)
        monkeypatch.setenv("ORTHOCAST_CACHE", str(tmp_path))
        yield


def finished(http, response):
    """The name of what the operation made."""
    assert response.status == 202, response.data
    operation = response.json()
    while not operation["done"]:
        operation = http.request("POST", f"/v1/{operation['name']}:wait").json()
    assert "error" not in operation
    return operation["response"]["name"]


def with_datasets(http, studies, folder):
    """The table of studies, with each file uploaded and replaced by its name."""
    table = pd.read_table(studies)
    files = (studies.parent / name for name in table["file"])
    table["file"] = [http.post("/datasets", file=file).json()["name"] for file in files]
    table.to_csv(folder / "studies.tsv", sep="\t", index=False)
    return folder / "studies.tsv"


@pytest.mark.parametrize("route", verb_routes(), ids=lambda route: route.verb.name)
def test_every_verb_gives_the_local_result_by_grpc_and_by_http_on_one_process_or_two(
    route, examples, http, client, front, request, tmp_path
):
    name = route.verb.name
    options = dict(examples[name])
    if name == "fetch":
        request.getfixturevalue("geo")
    local, remote = (getattr(verbs, name)(**options) for verbs in (orthocast, client))
    if "studies" in options:
        options["studies"] = with_datasets(http, options["studies"], tmp_path)
    for way in http, Http(front, client.parent, ADMIN_KEY):
        response = way.post(f":{route.action}", **options)
        if isinstance(local, dict):
            assert response.json() == remote == local
        elif isinstance(local, pd.DataFrame):
            if route.resource:
                response = way.request("GET", f"/v1/{finished(way, response)}:read")
            assert response.status == 200, response.data
            assert_same(response.json(), local)
            assert_same(response.json(), remote)
        else:
            kind = kind_in(collection_in(stored := finished(way, response)))
            made = kind.unpack(way.request("GET", f"/v1/{stored}:download").data)
            if name == "build_compendium":  # it records each `file`, here a dataset's name
                made = replace(made, studies=made.studies.assign(file=local.studies["file"]))
            assert kind.digest(made) == kind.digest(local) == kind.digest(remote)


def test_an_ambiguous_file_is_answered_with_its_choices(http, client, front, tmp_path):
    table = result_table("colitis")
    stacked = pd.concat([table.assign(contrast="day 3"), table[::-1].assign(contrast="day 7")])
    stacked.to_csv(file := tmp_path / "days.csv", index=False)
    for way in http, Http(front, client.parent, ADMIN_KEY):
        choices = way.post(":effects", file=file).json()["error"]["choices"]
        assert choices == {day: {"comparison": day} for day in ("day 3", "day 7")}


@pytest.mark.parametrize("folder", ["faults/salmon", "cells/liver_ageing_10x"])
def test_a_folder_sent_whole_is_read_as_the_folder(http, data, folder):
    files = [path for path in (data / folder).rglob("*") if path.is_file()]
    parts = [("file", (str(path.relative_to(data)), path.read_bytes())) for path in files[::-1]]
    answer = http.request("POST", ":validate", fields=parts).json()
    assert_same(answer, orthocast.validate(data / folder))


def test_files_of_one_name_are_refused_with_the_way_out(http, matrix):
    assert "filename=" in http.post(":effects", file=[matrix, matrix]).json()["error"]["message"]


@pytest.mark.parametrize("name", ["", "..", "/", "a/../../b", 'é"\\;\n<b>.tsv', "x" * 3000])
def test_a_files_name_changes_no_number(http, matrix, name):
    answer = http.request("POST", ":effects", fields={"file": (name, matrix.read_bytes())}).json()
    assert answer["rows"] == http.post(":effects", file=matrix).json()["rows"]


@pytest.mark.parametrize(("verb", "option"), [("effects", "flip"), ("validate", "nonesuch")])
def test_an_upload_is_freed_when_its_request_ends(http, matrix, verb, option):
    def uploads():
        return sum(type(each) is Upload for each in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = uploads()
        http.post(f":{verb}", file=matrix, **{option: True})
        eventually(lambda: uploads() <= before, seconds=20)
    finally:
        gc.enable()


def test_a_repeated_field_names_one_sample_each_time_commas_and_all(http, tmp_path):
    names = [f"{group}, rep {n}" for group in ("KO", "WT") for n in "123"]
    log_matrix().set_axis(names, axis=1).to_csv(file := tmp_path / "matrix.csv")
    options = {"case": names[:3], "control": names[3:]}
    assert_same(
        http.post(":effects", file=file, **options).json(), orthocast.effects(file, **options)
    )


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [("GET", ":translate", "POST"), ("PURGE", "/aliases/a", "DELETE, GET, HEAD, PUT")],
)
def test_a_wrong_method_is_told_the_right_ones(http, method, path, allowed):
    response = http.request(method, path)
    assert (response.status, response.headers["allow"]) == (405, allowed)
    assert response.json()["error"]["reason"] == "WRONG_METHOD"


def test_a_stored_prediction_has_the_report_that_came_with_it(http, matrix):
    options = {"title": "Day 7", "labels": "title=Day 7", "disease": "ibd"}
    first = http.post(":translate", accept="text/html", file=matrix, **options)
    subject = {"stored_prediction": first.headers["orthocast-name"]}
    assert http.request("POST", ":render_report", json=subject).data == first.data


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


def test_a_model_is_uploaded_and_used_by_its_alias_or_its_file(
    http, matrix, simulated_model, tmp_path
):
    orthocast.save(simulated_model, file := tmp_path / "ours.model")
    version = http.post("/models", file=file).json()["name"]
    assert version.endswith(MODEL.digest(simulated_model))
    assert http.request("PUT", "/aliases/production", json={"model": version}).status == 200
    for given in "production", file:
        answer = http.post(":translate", file=matrix, model=given).json()
        assert_same(answer, orthocast.predict(matrix, model=simulated_model))

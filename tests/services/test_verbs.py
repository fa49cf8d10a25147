"""A client's verbs give exactly what the local ones give."""

import inspect
import json

import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError, NotFoundError, OrthocastError
from orthocast.usecases.compendium import COMPENDIUM
from orthocast.usecases.effects import measure_effects, open_dataset
from orthocast.usecases.evaluate import EVALUATION
from orthocast.usecases.genes import gene_table
from orthocast.usecases.models import MODEL
from orthocast.v1.experiment_pb2 import Experiment
from orthocast.v1.prediction_pb2 import PredictRequest
from orthocast.v1.trainer_pb2 import BuildCompendiumRequest
from orthocast.verbs import predict as predict_verb
from orthocast.wire.table import frame_of, table_of
from tests.simulated import experiment

SHEET = pd.DataFrame(
    {
        "sample": list(experiment()),
        "state": np.repeat(["well", "ill"], 4),
        "batch": np.tile(["a", "b"], 4),
    }
)
BY_SHEET = {"group": "state", "case": "ill", "control": "well", "covariates": ["batch"]}


def assert_same(remote, local):
    if isinstance(local, pd.DataFrame):
        pd.testing.assert_frame_equal(remote, local, check_exact=True)
        remote, local = remote.attrs, local.attrs
    assert remote == local


@pytest.mark.parametrize(
    "verb", [verb for verb in dir(orthocast) if hasattr(orthocast.Client, verb)]
)
def test_a_verb_has_the_local_arguments(verb):
    def arguments(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    assert arguments(getattr(orthocast.Client, verb))[1:] == arguments(getattr(orthocast, verb))


@pytest.mark.parametrize("verb", ["effects", "validate", "predict", "applicability"])
@pytest.mark.parametrize("form", ["file", "frame", "dataset", "effects", "name"])
def test_any_form_of_an_experiment_gives_the_local_result(client, matrix, tmp_path, verb, form):
    SHEET.to_csv(sheet := tmp_path / "sheet.csv", index=False)
    options = BY_SHEET | {"samples": SHEET if form == "frame" else sheet, "flip": True}
    source = {
        "frame": lambda: experiment(seed=9),
        "dataset": lambda: open_dataset(matrix),
        "effects": lambda: measure_effects(matrix, **options),
    }.get(form, lambda: matrix)()
    if form == "effects":
        with pytest.raises(InputError, match="already"):
            getattr(client, verb)(source, flip=True)
        options = {}
    there = client.upload(matrix) if form == "name" else source
    assert_same(
        getattr(client, verb)(there, **options), getattr(orthocast, verb)(source, **options)
    )


def test_options_reach_the_server(client, matrix):
    options = {"tissue": "liver", "method": "fit", "statistic": "ztest", "genes": gene_table()}
    assert_same(client.predict(matrix, **options), orthocast.predict(matrix, **options))


def test_a_contrast_finds_the_samples_beside_results_on_a_server_too(client, tmp_path):
    counts = experiment().add_prefix("s")
    counts.assign(KO_log2FoldChange=0.5, KO_padj=0.5).to_csv(both := tmp_path / "both.csv")
    contrast = {"case": list(counts)[4:], "control": list(counts)[:4]}
    assert_same(client.effects(both, **contrast), orthocast.effects(both, **contrast))


def test_the_demo_is_the_local_one(remote, cli):
    assert remote("demo") == cli("demo")


@pytest.mark.parametrize(
    "options", [{"case": "d_1,nobody", "control": "c_1"}, {"species": "human"}, {"method": "magic"}]
)
def test_an_error_is_the_local_one(client, matrix, options):
    def failure(verbs):
        with pytest.raises(OrthocastError) as caught:
            verbs.predict(matrix, **options)
        return type(caught.value), caught.value.args

    assert failure(client) == failure(orthocast)


def test_a_dry_run_stores_nothing(client, matrix):
    client.validate(matrix)
    assert client.list("datasets") == client.list("effects") == []


def test_a_compendium_its_model_and_its_evaluation_have_the_local_bytes(client, studies):
    here = orthocast.build_compendium(studies[0], pairs=studies[1])
    there = client.build_compendium(studies[0], pairs=studies[1])
    assert COMPENDIUM.digest(there) == COMPENDIUM.digest(here)
    options = {"method": "fit", "seed": 3, "penalty": "minimum"}
    version = MODEL.digest(orthocast.train(here, **options))
    assert MODEL.digest(client.train(there, **options)) == version
    model = client.get(f"{client.parent}/models/{version}")
    assert model["sources"] == [f"{client.parent}/compendia/{COMPENDIUM.digest(here)}"]
    options = {"gene_sets": {"first": gene_table().orthologs["human_symbol"][:40].tolist()}}
    evaluation = client.evaluate(model["sources"][0], **options)
    assert EVALUATION.digest(evaluation) == EVALUATION.digest(orthocast.evaluate(here, **options))


def test_no_path_in_a_request_is_opened(client, matrix):
    study = {
        "id": "a",
        "species": "mouse",
        "disease": "x",
        "file": str(matrix),
        "accession": "GSE1",
    }
    request = BuildCompendiumRequest(parent=client.parent, studies=table_of(pd.DataFrame([study])))
    with pytest.raises(InputError, match="has no data"):
        client.wait(client.call(request).name)
    for fields in {"model": str(matrix)}, {}:
        fields["experiment"] = {"dataset": str(matrix)}
        with pytest.raises(InputError, match="not a name"):
            client.call(PredictRequest(parent=client.parent, **fields))
    with pytest.raises(NotFoundError, match="no model file"):
        client.predict(matrix, model="absent.orthocast")


def predict_inline(client, table):
    request = PredictRequest(parent=client.parent, experiment=Experiment(table=table_of(table)))
    return client.call(request)


def test_inline_effects_get_a_prediction_and_a_verdict_and_nothing_is_stored(client, matrix):
    effects = measure_effects(matrix)
    (response,) = predict_inline(client, effects.table)
    local = orthocast.predict(effects)
    pd.testing.assert_frame_equal(frame_of([response.table]), local, check_exact=True)
    assert response.applicability.verdict == local.attrs["applicability"]["verdict"]
    assert (response.model, client.list("predictions")) == ("starter", [])


@pytest.mark.parametrize("columns", [["log2fc", "pvalue"], ["log2fc"], []])
def test_inline_effects_with_fewer_columns_get_the_local_verdict(client, matrix, columns):
    table = orthocast.effects(matrix)[["entrez", "statistic", *columns]]
    (response,) = predict_inline(client, table)
    remote, local = json.loads(response.applicability.document_json), orthocast.applicability(table)
    assert remote["reasons"] == local["reasons"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda table: table.drop(columns="statistic"), "needs the columns"),
        (lambda table: table.astype({"entrez": "str"}), "needs the columns"),
        (lambda table: table.assign(entrez=1), "repeats"),
        (lambda table: table.assign(log2fc=np.inf), "infinite"),
        (lambda table: table.assign(qvalue=2), "outside 0 to 1"),
        (lambda table: table[:100], "3,000"),
        (lambda table: table[:0], "No gene differs"),
    ],
)
def test_bad_inline_effects_are_refused(client, matrix, change, cause):
    with pytest.raises(InputError, match=cause):
        predict_inline(client, change(orthocast.effects(matrix)))


def test_a_compendium_is_shown_the_same_by_a_server(cli, remote, simulated_compendium, tmp_path):
    orthocast.save(simulated_compendium, path := tmp_path / "compendium")
    assert remote("compendium", "show", path) == cli("compendium", "show", path)


def test_an_imported_gene_table_is_kept_on_the_server(remote, client, data, tmp_path):
    report = data / "orthologs" / "HOM_MouseHumanSequence.rpt.gz"
    name = remote("genes", "import", report, "-o", tmp_path / "genes").out.strip()
    assert client.download(name) == (tmp_path / "genes").read_bytes()


def test_what_no_request_can_carry_is_a_clear_error(client, matrix):
    with pytest.raises(InputError, match="UTF-8"):
        client.labelled(sample="caf\udce9").upload(matrix)
    with pytest.raises(InputError, match="`top` must be"):
        client.match(text="colitis", index="index", top=10**19)
    with pytest.raises(InputError, match="`seed` must"):
        client.train("compendium", seed=10**20)


def test_a_report_comes_from_the_same_work_as_its_table(client, matrix, tmp_path, monkeypatch):
    calls = []
    translate = predict_verb.translate
    monkeypatch.setattr(
        predict_verb, "translate", lambda *a, **k: calls.append(1) or translate(*a, **k)
    )
    there = client.predict(matrix, report=tmp_path / "there.html")
    assert len(calls) == 1
    assert_same(there, orthocast.predict(matrix, report=tmp_path / "here.html"))
    assert (tmp_path / "there.html").read_bytes() == (tmp_path / "here.html").read_bytes()


def test_a_generator_of_files_is_taken_as_it_is_locally(client, matrix):
    def files():
        return matrix.parent.glob(matrix.name)

    assert_same(client.effects(files()), orthocast.effects(files()))

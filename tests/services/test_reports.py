"""A server's reports, explanations, pathways and comparisons are the local ones."""

import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError, OrthocastError
from orthocast.usecases.evaluate import EVALUATION
from orthocast.usecases.models import MODEL
from orthocast.v1 import reports_pb2 as pb
from orthocast.v1.trainer_pb2 import GeneSet
from tests.experiments import UP, log_matrix, result_table, symbols
from tests.gene_sets import gene_sets, write_gmt
from tests.simulated import experiment

GENES = symbols(3200, "human")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, simulated_compendium):
    folder = tmp_path_factory.mktemp("inputs")
    matrix = log_matrix(6, 3)
    tables = {
        "mouse": matrix.reset_index(),
        "sheet": pd.DataFrame({"sample": matrix.columns, "day": np.repeat(["d3", "d7", "d0"], 3)}),
        "results": result_table(),
        "human": log_matrix(species="human", seed=1).reset_index(),
        "lineage": pd.DataFrame({"gene": GENES[:30], "precision": 0.9, "lineage": "Goblet"}),
    }
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.tsv", sep="\t", index=False)
    write_gmt(folder / "sets.gmt", gene_sets())
    studies = [
        {"id": f"s{n}", "species": "human", "title": f"study {n}", "up": GENES[n * UP :][:UP]}
        for n in range(3)
    ]
    orthocast.save(orthocast.build_index([pd.DataFrame(studies)]), folder / "index")
    orthocast.save(simulated_compendium, folder / "compendium")
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "predict mouse.tsv --report OUT/r.html --gene-sets sets.gmt --index index"
        " --lineage lineage.tsv",
        "predict results.tsv --flip --method fit --report OUT/r.html",
        f"explain {GENES[0]} mouse.tsv --tissue liver --report OUT/r.html -o OUT/gene.json",
        f"explain {experiment().index[0]} --compendium compendium --report OUT/r.html",
        "pathways mouse.tsv --gene-sets sets.gmt --seed 4 --rnk OUT/ranks -o OUT/sets.xlsx",
        "pathways results.tsv --gene-sets reactome",
        "cell-types mouse.tsv --tissue liver",
        "compare mouse.tsv results.tsv --human human.tsv --gene-sets sets.gmt --seed 4",
        "compare mouse.tsv results.tsv --disease MASH --report OUT/r.html --title Models",
        "compare mouse.tsv --samples sheet.tsv --group day --case d3,d7 --control d0"
        f" --up {','.join(GENES[:20])} --basis specific --tissue gut",
    ],
    ids=lambda command: command[:30],
)
def test_a_command_writes_the_same_on_a_server(cli, remote, inputs, tmp_path, monkeypatch, command):
    monkeypatch.chdir(inputs)

    def written(run, folder):
        outcome = run(*(word.replace("OUT/", f"{folder}/") for word in command.split()))
        assert outcome.status == 0, outcome.err
        said = outcome.out, outcome.err.replace(str(folder), "OUT")
        return said, {path.name: path.read_bytes() for path in folder.glob("*")}

    assert written(remote, tmp_path / "remote") == written(cli, tmp_path / "local")


@pytest.mark.parametrize(
    "call",
    [
        lambda verbs: verbs.explain("Nonesuch"),
        lambda verbs: verbs.pathways(log_matrix(), {"small": GENES[:3]}),
        lambda verbs: verbs.compare({"dss": log_matrix()}, log_matrix()),
        lambda verbs: verbs.compare(log_matrix(), up=GENES[:20], basis="magic"),
    ],
)
def test_an_error_is_the_local_one(client, call):
    def failure(verbs):
        with pytest.raises(OrthocastError) as caught:
            call(verbs)
        return type(caught.value), caught.value.args

    assert failure(client) == failure(orthocast)


def rendered(client, **subject):
    request = pb.RenderReportRequest(parent=client.parent, **subject)
    return b"".join(part.chunk for part in client.call(request))


def test_the_server_renders_a_genes_page(client, tmp_path):
    orthocast.explain("Il1b", report=tmp_path / "r.html")
    page = rendered(client, explanation=pb.ExplainRequest(gene="Il1b"))
    assert page == (tmp_path / "r.html").read_bytes()


def test_the_server_renders_a_stored_evaluation(client, studies, tmp_path):
    compendium = orthocast.build_compendium(studies[0], pairs=studies[1])
    evaluation = client.evaluate(compendium, report=tmp_path / "r.html")
    page = rendered(client, evaluation=client.stored(EVALUATION, evaluation))
    assert page == (tmp_path / "r.html").read_bytes()


def test_a_report_of_nothing_is_refused(client):
    with pytest.raises(InputError, match="prediction, an explanation or an evaluation"):
        rendered(client)


def test_two_sets_of_one_name_are_refused(client, matrix):
    request = pb.EnrichPathwaysRequest(
        parent=client.parent,
        experiment={"dataset": client.upload(matrix)},
        gene_sets=[GeneSet(name="a", genes=GENES[:20]), GeneSet(name="a", genes=GENES[20:40])],
    )
    with pytest.raises(InputError, match="Two gene sets are named 'a'"):
        client.call(request)


def test_a_stored_predictions_report_uses_its_model_and_outlives_it(client, simulated_model):
    model = client.stored(MODEL, simulated_model)
    client.predict(experiment(), model=model)
    (stored,) = (each["name"] for each in client.list("predictions") if model in each["tools"])
    assert b"<h2>Human diseases" in rendered(client, stored_prediction=stored)
    client.delete(model)
    assert b"needs the ensemble model" in rendered(client, stored_prediction=stored)

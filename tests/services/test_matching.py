import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError, NotFoundError, OrthocastError
from orthocast.formats.records import as_json_lines
from orthocast.usecases.effects import measure_effects
from orthocast.usecases.matching import INDEX
from orthocast.v1.matching_pb2 import CreateIndexRequest, MatchRequest, StartIndexBuildRequest
from orthocast.wire.chunks import header_of
from orthocast.wire.table import frame_of, table_of
from tests.records import first_pairs, gene_lists, orthologs, result_table, simulated_records


@pytest.fixture(scope="module")
def index():
    return orthocast.build_index(simulated_records(), pairs=first_pairs())


def test_the_server_builds_the_same_index(client):
    records = simulated_records()
    sources = [records[3:9], {"mine": measure_effects(result_table("colitis"))}, records[9:]]
    options = {"base": orthocast.build_index(records[:3]), "pairs": first_pairs()}
    built = client.build_index(sources, **options)
    assert INDEX.pack(built) == INDEX.pack(orthocast.build_index(sources, **options))


def test_every_verb_gives_the_local_result(client, index):
    more = orthocast.suggest_pairs(index=index, top=8)
    asks = [
        ("match", {"text": "DSS"}),
        ("match", {"source": result_table("colitis", "human"), "text": "colon", "top": 4}),
        ("match", {**gene_lists("fibrosis"), "opposite": True, "target": "mouse"}),
        ("match", {"source": result_table("colitis").query("abs(stat) > 1"), "flip": True}),
        ("suggest_pairs", {}),
        ("suggest_pairs", {"method": "cotraining", "pairs": more[:2]}),
        ("correlated_genes", {"human_genes": list(orthologs(2)["human_symbol"]), "pairs": more}),
    ]
    for verb, arguments in asks:
        here, there = (
            getattr(side, verb)(index=index, **arguments) for side in (orthocast, client)
        )
        pd.testing.assert_frame_equal(there, here, check_exact=True)
        assert there.attrs == here.attrs


def test_inline_effects_find_the_local_hits(client, index):
    effects = orthocast.effects(result_table("colitis"))
    experiment = {"table": table_of(effects)}
    request = MatchRequest(
        parent=client.parent, index=client.stored(INDEX, index), experiment=experiment, top=5
    )
    hits = frame_of(client.call(request))
    assert hits["id"].tolist() == orthocast.match(effects, index=index, top=5)["id"].tolist()


def test_the_datasets_of_a_project_are_indexed_and_take_the_index_with_them(
    client, remote, tmp_path
):
    names = [client.upload(result_table(disease, "human")) for disease in ("colitis", "fibrosis")]
    built = remote("index", "build", f"{client.parent}/datasets", "-o", tmp_path / "index")
    assert built.status == 0, built.err
    [stored] = client.list("indexes")
    assert (
        client.match(index=stored["name"], **gene_lists("fibrosis"))["id"].tolist() == names[::-1]
    )

    client.delete(names[0], force=True)
    with pytest.raises(NotFoundError):
        client.get(stored["name"])


def test_an_index_is_built_by_an_operation_or_within_a_call(client):
    file = as_json_lines(simulated_records())
    sources = [{"file": header_of(file.name, file.content)}]
    fields = {"parent": client.parent, "sources": sources}
    start = StartIndexBuildRequest(**fields, request_id="once")
    operation, again = (client.call(start, file.content).name for _ in range(2))
    built = client.get(client.wait(operation))
    assert operation == again
    assert built["sources"] == [each["name"] for each in client.list("records")]
    assert client.call(CreateIndexRequest(**fields), file.content).name == built["name"]


@pytest.mark.parametrize(
    ("other", "fields", "reason"),
    [
        (b"not JSON", {}, "BAD_RECORD"),
        (None, {"base": "0" * 64}, "NO_SUCH_RESOURCE"),
        (None, {"sources": [{"dataset": "0" * 64}]}, "NO_SUCH_RESOURCE"),
        (None, {}, "PROJECT_QUOTA"),
    ],
)
def test_a_build_that_is_refused_leaves_none_of_its_files(client, other, fields, reason):
    small, large = (as_json_lines(simulated_records()[:n]).content for n in (1, None))
    client.update_project(client.parent, max_bytes=len(small) + 2000)
    start = StartIndexBuildRequest(parent=client.parent, **fields)
    for content in (files := (small, other or large)):
        start.sources.add(file=header_of("records.jsonl", content))
    with pytest.raises(OrthocastError) as refusal:
        client.call(start, *files)
    assert refusal.value.reason == reason
    assert (client.get(client.parent)["size_bytes"], client.list("operations")) == (0, [])


def test_deleting_by_label_takes_a_builds_files_its_index_and_its_suggestions(client):
    labelled = client.labelled(study="A")
    labelled.suggest_pairs(index=labelled.build_index(simulated_records()))
    deleted = client.delete(labels={"study": "A"})["deleted"]
    assert [name.split("/")[2] for name in deleted] == ["indexes", "records", "suggestions"]
    assert client.get(client.parent)["size_bytes"] == 0


def test_pairs_are_suggested_by_an_operation_and_to_a_reader_without_one(server, client, index):
    name, project = client.stored(INDEX, index), client.parent.split("/")[1]
    reader = server.client(api_key=client.create_key("reader")["secret"], project=project)
    pairs = reader.suggest_pairs(index=name)
    assert client.list("operations") == []
    pd.testing.assert_frame_equal(client.suggest_pairs(index=name), pairs)
    (operation,) = client.list("operations")
    pd.testing.assert_frame_equal(client.read(operation["response"]["name"]), pairs)


def test_errors_keep_their_reason(client, index):
    with pytest.raises(InputError) as refusal:
        client.match(index=index, text="qqzzxw")
    assert refusal.value.reason == "NO_KNOWN_WORDS"


def test_a_request_cannot_name_a_file(client, index, tmp_path):
    INDEX.save(index, path := tmp_path / "index")
    with pytest.raises(OrthocastError) as refusal:
        client.call(MatchRequest(parent=client.parent, index=str(path), text="colitis"))
    assert refusal.value.reason == "BAD_NAME"

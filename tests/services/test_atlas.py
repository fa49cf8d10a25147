"""A server's atlases give the local results, and stay in their project."""

import pandas as pd
import pytest

import orthocast
from orthocast.errors import OrthocastError
from orthocast.v1.reports_pb2 import CompareRequest, NamedExperiment
from orthocast.wire.results import result_of
from tests.cohorts import write_cohorts
from tests.experiments import log_matrix

MOUSE = log_matrix()


@pytest.fixture(scope="module")
def cohorts(tmp_path_factory):
    return write_cohorts(tmp_path_factory.mktemp("cohorts"), {"id": "a"}, {"id": "b"})


def test_every_verb_of_the_atlas_gives_the_local_result(client, cohorts):
    own = client.build_atlas(cohorts)
    pd.testing.assert_frame_equal(own.consensus(0), orthocast.build_atlas(cohorts).consensus(0))
    files = [cohorts.with_name(f"{name}.tsv") for name in "ab"]
    for run in (
        lambda verbs: verbs.atlas(),
        lambda verbs: verbs.atlas("gout", atlas=own),
        lambda verbs: verbs.targets(MOUSE, disease="gout", atlas=own),
        lambda verbs: verbs.targets(MOUSE, disease="MASH", only="TREM2,nonesuch"),
        lambda verbs: verbs.predict(MOUSE, disease="gout", atlas=own),
        lambda verbs: verbs.compare(MOUSE, atlas=own),
        lambda verbs: verbs.compare(MOUSE, files),
        lambda verbs: verbs.match(text="MASH qqzzy", tissue="liver"),
    ):
        local, remote = run(orthocast), run(client)
        pd.testing.assert_frame_equal(remote, local)
        assert remote.attrs["warnings"] == local.attrs["warnings"]


def test_an_atlas_is_not_read_from_another_project(server, client, cohorts):
    client.build_atlas(cohorts)
    (stored,) = client.list("atlases")
    assert "gout" in set(client.atlas(atlas=stored["name"])["disease"])
    with server.client() as other, pytest.raises(OrthocastError, match="project"):
        other.atlas(atlas=stored["name"])


def test_the_single_human_of_a_request_is_still_the_signature(client, cohorts):
    human = cohorts.with_name("a.tsv")
    request = CompareRequest(
        parent=client.parent,
        experiments=[NamedExperiment(name="mouse", experiment={"dataset": client.upload(MOUSE)})],
        human={"dataset": client.upload(human)},
    )
    table = result_of(list(client.call(request))).value
    pd.testing.assert_frame_equal(table, orthocast.compare({"mouse": MOUSE}, human))

import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError
from orthocast.v1.lineage_pb2 import CreateRankingRequest
from tests.experiments import symbols
from tests.lineages import names, standards, tissue

KNOWN = standards(range(5), range(5, 20), [9999])


@pytest.mark.parametrize("method", ["ensemble", "nanodissection"])
def test_the_server_ranks_frames_as_the_library_does(client, method):
    matrices = [tissue(), 2 ** tissue(samples=10, seed=1)]
    options = {
        "method": method,
        "validation": pd.DataFrame({"gene": names(range(30, 90))}),
        "validation_mode": "extreme",
        "seed": 3,
    }
    remote, local = (side.lineage(matrices, KNOWN, **options) for side in (client, orthocast))
    pd.testing.assert_frame_equal(remote, local, check_exact=True)
    assert remote.attrs == local.attrs


def test_the_command_prints_the_same_with_a_server(cli, remote, tmp_path):
    tissue().to_csv(tmp_path / "matrix.csv")
    sets = {"first": range(20), "second": range(60, 80), "third": range(120, 140)}
    gmt = tmp_path / "cells.gmt"
    gmt.write_text("\n".join("\t".join([name, "", *names(genes)]) for name, genes in sets.items()))
    arguments = ["lineage", tmp_path / "matrix.csv", "--standards", gmt]
    arguments += ["--positive", "second", "--negative", "third"]
    outcome = remote(*arguments)
    assert outcome.status == 0
    assert outcome == cli(*arguments)


def test_the_server_has_the_bundled_markers_too(client):
    matrix = tissue(genes=9000).set_axis(symbols(9000, "human"))
    remote, local = (side.lineage(matrix, positive="T cells") for side in (client, orthocast))
    pd.testing.assert_frame_equal(remote, local, check_exact=True)


def test_a_stored_ranking_has_its_tiers_samples_and_dropped_standards(client):
    client.lineage(tissue(), KNOWN)
    (name,) = (ranking["name"] for ranking in client.list("rankings"))
    assert list(client.read(name, "tiers")["chosen"]) == [False, True]
    assert len(client.read(name, "samples")) == 40
    assert list(client.read(name, "dropped")["gene"]) == ["G9999"]


def test_a_bad_request_is_refused_with_its_cause(client):
    with pytest.raises(InputError, match="Too few standards"):
        client.lineage(tissue(), standards([9999]))
    with pytest.raises(InputError, match="needs a matrix"):
        client.lineage([], KNOWN)
    with pytest.raises(InputError, match="needs a matrix"):
        client.call(CreateRankingRequest(**client.creating()))

"""Many contrasts in one call, and a prediction of only some columns."""

import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError, NotFoundError
from orthocast.usecases.effects import EFFECTS, measure_effects
from orthocast.v1.experiment_pb2 import Experiment
from orthocast.v1.prediction_pb2 import PredictRequest
from orthocast.wire.table import frame_of, table_of
from orthocast_services.runtime import process
from tests.servers import ADMIN_KEY, Http, server_in_process
from tests.simulated import experiment


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    with server_in_process(folder, admin_key=ADMIN_KEY, http_listen="127.0.0.1:0") as server:
        yield server


@pytest.fixture(scope="module")
def contrasts():
    matrix = experiment()
    return {
        "whole": measure_effects(matrix),
        "reversed": measure_effects(matrix, flip=True),
        "fewer genes": measure_effects(matrix.iloc[100:]),
    }


@pytest.mark.parametrize("options", [{}, {"method": "fit"}, {"disease": "other", "tissue": "gut"}])
def test_each_column_is_that_contrasts_own_prediction(contrasts, options):
    table = orthocast.predict_many(contrasts, **options)
    assert list(table) == ["human_entrez", "human_symbol", *contrasts]
    for name, effects in contrasts.items():
        alone = orthocast.predict(effects, **options)
        column = table.set_index("human_entrez")[name].dropna()
        assert len(column) == len(alone)
        np.testing.assert_array_equal(
            column[alone["human_entrez"]], alone["prediction"].astype("float32")
        )
        for field in "verdict", "probability", "expected_r":
            assert table.attrs["verdicts"][name][field] == alone.attrs["applicability"][field]
        for warning in alone.attrs["warnings"]:
            assert warning | {"message": f"{name}: {warning['message']}"} in table.attrs["warnings"]


def test_stored_contrasts_give_the_local_table_over_grpc_and_http(server, contrasts):
    client = server.client()
    stored = {client.stored(EFFECTS, effects): effects for effects in contrasts.values()}
    names = list(stored)
    local = orthocast.predict_many({name.rpartition("/")[2]: stored[name] for name in names})
    remote = client.predict_many(names)
    pd.testing.assert_frame_equal(remote, local, check_exact=True)
    assert remote.attrs == local.attrs
    answer = Http(server, client.parent, ADMIN_KEY).post(":predict_many", file=names).json()
    rows = pd.DataFrame(answer["rows"], columns=answer["columns"]).astype(local.dtypes)
    pd.testing.assert_frame_equal(rows, local, check_exact=True)
    assert not client.list("predictions")
    with pytest.raises(NotFoundError, match="gone: "):
        client.predict_many({"here": names[0], "gone": f"{client.parent}/effects/{'0' * 64}"})


def test_a_table_of_contrasts_and_a_matrix_need_no_preparing(server):
    long = orthocast.contrasts(experiment(), control="c")
    for given in long, experiment():
        local = orthocast.predict_many([given])
        assert local.shape[1] == 3
        pd.testing.assert_frame_equal(server.client().predict_many([given]), local)


def test_a_mask_picks_columns_and_the_stored_prediction_stays_whole(server, contrasts):
    client, whole = server.client(), orthocast.predict(effects := contrasts["whole"])
    shown = ["human_entrez", "fit_high", "prediction"]
    for predict in orthocast.predict, client.predict:
        table = predict(effects, fields="fit_high,prediction")
        pd.testing.assert_frame_equal(table, whole[shown], check_exact=True)
        assert table.attrs == whole.attrs
        with pytest.raises(InputError, match="'predicton'"):
            predict(effects, fields=["predicton"])
    (stored,) = client.list("predictions")
    pd.testing.assert_frame_equal(client.read(stored["name"]), whole)

    request = PredictRequest(
        parent=client.parent,
        experiment=Experiment(effects=client.stored(EFFECTS, effects)),
        read_mask={"paths": ["prediction"]},
    )
    table = frame_of(part.table for part in client.call(request))
    pd.testing.assert_frame_equal(table, whole[["human_entrez", "prediction"]], check_exact=True)


def test_http_answers_for_each_contrast_of_a_long_table_and_opens_no_path(server, tmp_path):
    path, http = tmp_path / "long.tsv", Http(server, server.client().parent, ADMIN_KEY)
    orthocast.contrasts(experiment(), control="c").pipe(
        lambda one: pd.concat([one, one.assign(contrast="again")]).to_csv(
            path, sep="\t", index=False
        )
    )
    for verb, action in ("predict", ":translate"), ("predict_many", ":predict_many"):
        local, answer = getattr(orthocast, verb)(path), http.post(action, file=path).json()
        rows = pd.DataFrame(answer["rows"], columns=answer["columns"]).astype(local.dtypes)
        pd.testing.assert_frame_equal(rows, local, check_exact=True)
    refused = http.post(":predict_many", file=[path, str(path)])
    assert refused.json()["error"]["reason"] == "BAD_NAME"


def test_pandas_may_hold_its_text_as_python_objects(server):
    expected = orthocast.predict(experiment())
    with pd.option_context("mode.string_storage", "python"):
        for predict in orthocast.predict, server.client().predict:
            table = predict(experiment())
            assert table["human_symbol"].tolist() == expected["human_symbol"].tolist()
        assert frame_of([table_of(pd.DataFrame({"x": ["a", None]}))])["x"][0] == "a"


def test_files_sent_over_http_need_memory_for_only_one_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "LEAST_WORKING_BYTES", 64 * 2**20)
    monkeypatch.setattr(process, "RESIDENT_BYTES", 2**50)
    files = [tmp_path / f"{seed}.csv" for seed in range(4)]
    for seed, file in enumerate(files):
        copies = [experiment(seed=20 * seed + n).add_suffix(f"{n:02}") for n in range(20)]
        pd.concat(copies, axis=1).to_csv(file)
    with server_in_process(tmp_path, admin_key=ADMIN_KEY, http_listen="127.0.0.1:0") as small:
        reply = Http(small, "projects/p", ADMIN_KEY).post(":predict_many", file=files)
    assert reply.status == 200

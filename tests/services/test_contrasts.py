import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError
from orthocast.v1.effects_pb2 import MeasureContrastsRequest, MeasureRescueRequest
from tests.experiments import UP, log_matrix
from tests.services.test_verbs import assert_same

ARMS = np.repeat(["sham", "saline", "drug"], 3)


@pytest.fixture
def study(tmp_path):
    values = log_matrix(5, 4, shift=0)
    values.iloc[:UP] += np.repeat([0, 2, 1], 3)
    values.to_csv(tmp_path / "matrix.csv")
    sheet = pd.DataFrame({"sample": values.columns, "arm": ARMS, "dose": np.repeat([0, 2, 1], 3)})
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    return {"source": tmp_path / "matrix.csv", "samples": tmp_path / "sheet.csv", "group": "arm"}


def test_contrasts_and_their_predictions_equal_the_local_ones(client, study):
    options = study | {"control": "sham", "case": "drug,saline", "trend": "dose"}
    assert_same(table := client.contrasts(**options), orthocast.contrasts(**options))
    assert_same(client.predict(table), orthocast.predict(table))


def test_rescue_equals_the_local_one(client, study):
    options = study | {"healthy": "sham", "vehicle": "saline", "disease": "ibd"}
    assert_same(client.rescue(**options), orthocast.rescue(**options))


@pytest.mark.parametrize("message", [MeasureContrastsRequest, MeasureRescueRequest])
def test_the_options_of_one_contrast_are_refused_and_not_ignored(client, message):
    experiment = {"dataset": "any", "options": {"control": ["sham"], "flip": True, "group": "arm"}}
    with pytest.raises(InputError, match="takes no control, flip in experiment"):
        list(client.call(message(parent=client.parent, experiment=experiment)))

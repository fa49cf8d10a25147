import numpy as np
import pandas as pd
import pytest

from orthocast.errors import InputError
from orthocast.notes import warnings_in
from orthocast.usecases.effects import measure_effects
from tests.experiments import count_matrix, log_matrix, symbols


def cells(count, depth, genes=8000):
    """Simulated cells of one population, half of them called cases."""
    random = np.random.default_rng(0)
    shares = random.lognormal(0, 1.7, (genes, 1)) * random.gamma(3, size=(genes, count))
    names = [f"{'dc'[i % 2]}_{i}" for i in range(count)]
    return pd.DataFrame(random.poisson(depth * shares / shares.sum(axis=0)), symbols(genes), names)


def warnings(effects):
    return {warning["code"]: warning["message"] for warning in warnings_in(effects.notes)}


@pytest.mark.parametrize(("count", "depth"), [(10, 2000), (60, 10_000), (60, 40_000)])
def test_single_cells_are_refused(count, depth):
    with pytest.raises(InputError, match="look like single cells"):
        measure_effects(cells(count, depth))


def test_normalised_cells_are_refused():
    counts = cells(60, 5000)
    with pytest.raises(InputError, match="look like single cells"):
        measure_effects(np.log1p(1e4 * counts / counts.sum()))


def test_shallow_bulk_samples_are_not_taken_for_cells():
    assert measure_effects(cells(60, 300_000)).has_test


@pytest.mark.parametrize("copy", ["d_2", "c_3"])
@pytest.mark.parametrize("matrix", [count_matrix, log_matrix])
def test_a_copied_sample_is_refused_by_name(matrix, copy):
    values = matrix()
    with pytest.raises(InputError, match=f"identical: d_1 and {copy}"):
        measure_effects(values.assign(**{copy: values["d_1"]}))


def test_a_copy_that_was_shifted_and_rounded_is_named():
    values = log_matrix()
    effects = measure_effects(values.assign(d_2=(values["d_1"] + 0.1).round(1)))
    assert "d_1 and d_2" in warnings(effects)["NEAR_COPY"]


def test_lanes_of_one_animal_a_group_are_named_and_count_as_no_test():
    means = 2 ** log_matrix()
    lanes = np.random.default_rng(0).poisson(means.iloc[:, [0, 0, 0, 3, 3, 3]] * [1, 2, 1, 3, 1, 1])
    effects = measure_effects(means * 0 + lanes)
    assert "vary only as counting noise" in warnings(effects)["TECHNICAL_REPLICATES"]
    assert not effects.has_test


def test_one_library_sequenced_twice_is_named():
    counts = count_matrix(4, 4)
    half = np.random.default_rng(0).binomial(counts["c_1"].astype(int), 0.5)
    effects = measure_effects(counts.assign(c_1=counts["c_1"] - half, c_2=half))
    assert ": c_1 and c_2." in warnings(effects)["TECHNICAL_REPLICATES"]
    assert effects.has_test

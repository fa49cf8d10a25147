import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from orthocast.science.atlas.growth import contrast_values
from orthocast.science.atlas.meta_analysis import random_effects, stand_ins, standard_errors
from orthocast.science.effects.significance import z_to_p
from orthocast.usecases.effects import measure_effects
from tests.prerequisites import program

NASH = "GSE126848_nash", "GSE130970_nashigh", "GSE135251_nashigh"


def column(*values):
    return np.array(values, float)[:, None]


def test_three_studies_worked_by_hand():
    # Q = 8 on 2 degrees of freedom, so τ² = 6 / (3 − 1) = 3, and the variance is (1 + 3) / 3.
    pooled = random_effects(column(0, 2, 4, np.nan), column(1, 1, 1, np.nan))
    np.testing.assert_allclose(np.ravel(pooled), np.sqrt([4, 4 / 3, 3]))


def test_a_precise_study_weighs_at_most_three_quarters():
    assert random_effects(column(1, 0), column(1e-6, 100)).mean == pytest.approx(0.75)


def test_it_agrees_with_metafor_on_real_studies(data, tmp_path):
    files = {name: data / "studies" / f"human_nash_{name}.tsv.gz" for name in NASH}
    studies = pd.concat({name: contrast_values(measure_effects(f)) for name, f in files.items()})
    y = studies["log2fc"].unstack(0).dropna(thresh=2).sample(300, random_state=0).sort_index()
    v = (studies["standard_error"] ** 2).unstack(0).loc[y.index]
    long = pd.DataFrame({"y": y.stack(), "v": v.stack()}).dropna().rename_axis(["gene", "study"])
    long.to_csv(tmp_path / "in.tsv", sep="\t")
    script = Path(__file__).with_name("metafor.R")
    subprocess.run([program("Rscript"), script, "in.tsv", "out.csv"], cwd=tmp_path, check=True)
    expected = pd.read_csv(tmp_path / "out.csv", index_col=0)

    pooled = random_effects(y.to_numpy().T, v.to_numpy().T)
    found = np.column_stack([*pooled, z_to_p(pooled.mean / pooled.standard_error)])
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-10)
    assert 0.2 < (pooled.heterogeneity > 0).mean() < 0.9


def test_a_standard_error_gives_back_the_p_value():
    errors = standard_errors(np.array([-1.96, 0, 3.92, np.nan]), np.array([0.05, 1, 0.05, 0.5]))
    np.testing.assert_allclose(errors, [1, 1.5, 2, np.nan], rtol=1e-4)


@given(
    arrays(float, (4, 3), elements=st.floats(-5, 5)),
    arrays(float, (4, 3), elements=st.floats(0.1, 5)),
)
def test_stand_ins_pool_to_the_consensus_that_they_stand_for(values, variances):
    values[1:, 0] = variances[1:, 0] = values[2:, 1] = variances[2:, 1] = np.nan
    pooled = random_effects(values, variances)
    again = random_effects(*stand_ins(pooled, np.array([1, 2, 4])))
    np.testing.assert_allclose(again[:2], pooled[:2], atol=1e-9)

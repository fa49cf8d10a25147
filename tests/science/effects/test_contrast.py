import pandas as pd
import pytest

from orthocast.errors import InputError
from orthocast.science.effects.contrast import choose_contrast
from orthocast.science.effects.design import two_group_design

NAMES = [*"abcdef"]


def contrast(levels, case, control, **covariates):
    columns = [pd.Series(cells.split(), NAMES, name=name) for name, cells in covariates.items()]
    group = pd.Series(levels.split(), NAMES, name="group")
    return choose_contrast(NAMES, case=[case], control=[control], group=group, covariates=columns)


def test_a_level_is_the_same_in_any_letter_case():
    assert contrast("dss DSS dss water water Water", "dss", "water").case == ("a", "b", "c")


def test_levels_that_differ_only_in_case_can_be_compared():
    assert contrast("AA AA AA aa aa aa", "aa", "AA").case == ("d", "e", "f")


def test_na_in_a_covariate_is_a_missing_value():
    with pytest.raises(InputError, match="weight is empty for b"):
        two_group_design(contrast("x x x y y y", "x", "y", weight="20.1 NA 22.4 19.8 21.5 23.0"))


def test_a_word_among_a_covariates_numbers_is_named():
    with pytest.raises(InputError, match="weight of b is '#DIV/0!'"):
        two_group_design(contrast("x x x y y y", "x", "y", weight="20.1 #DIV/0! 22 19.8 21.5 23"))

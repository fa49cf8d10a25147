import pandas as pd
import pytest

from orthocast.errors import InputError
from orthocast.science.effects.contrast import choose_contrast, misspelt_levels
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


def test_a_misspelt_level_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'vehicle'"):
        contrast("drug drug drug vehicle vehicle vehicle", "drug", "vehcile")


def test_a_level_misspelt_in_the_sheet_shows_when_it_leaves_too_few_samples():
    with pytest.raises(InputError, match=r"KO \(2\), K0 \(1\)"):
        contrast("KO KO K0 WT WT WT", "KO", "WT")


@pytest.mark.parametrize(
    ("level", "warnings"), [("contol", 1), ("day_7", 1), ("day1", 0), ("x", 0)]
)
def test_a_sample_left_out_for_a_nearly_right_level_is_named(level, warnings):
    group = pd.Series([*["day7"] * 3, *["control"] * 3, level], [*NAMES, "g"], name="group")
    chosen = choose_contrast(list(group.index), case=["day7"], control=["control"], group=group)
    assert [note[:14] for note in misspelt_levels(group, chosen)] == ["g was left out"] * warnings


def test_a_spreadsheets_error_is_no_level_of_a_covariate():
    with pytest.raises(InputError, match="cage of c is '#REF!'"):
        contrast("x x x y y y", "x", "y", cage="p q #REF! p q p")

import pytest

from orthocast.errors import InputError
from orthocast.science.atlas.names import find_condition

KNOWN = ["alzheimer", "brain_aging", "ibd", "ifng", "nash", "type2_diabetes", "my_disease"]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("MASH", "nash"),
        (" nafld", "nash"),
        ("Non-alcoholic fatty liver disease", "nash"),
        ("Ulcerative Colitis", "ibd"),
        ("Crohn’s disease", "ibd"),
        ("alzheimers disease", "alzheimer"),
        ("MASLD/MASH", "nash"),
        ("ulcerative colitis (UC)", "ibd"),
        ("brain ageing", "brain_aging"),
        ("IFN-γ", "ifng"),
        ("type 2 diabetes", "type2_diabetes"),
        ("My disease", "my_disease"),
    ],
)
def test_a_condition_is_found_by_any_of_its_names(name, meant):
    assert KNOWN[find_condition(name, KNOWN)] == meant


@pytest.mark.parametrize(("name", "nearest"), [("nsah", "nash"), ("type 1 diabetes", "type2")])
def test_a_near_miss_is_refused_with_the_nearest_names_and_the_way_forward(name, nearest):
    with pytest.raises(InputError, match=f"nearest names are {nearest}.*`disease=other`"):
        find_condition(name, KNOWN)


@pytest.mark.parametrize("name", ["NASH/IBD", "colitis (microscopic)", "()"])
def test_a_name_with_a_part_that_means_something_else_is_refused(name):
    with pytest.raises(InputError, match="The atlas has no"):
        find_condition(name, KNOWN)

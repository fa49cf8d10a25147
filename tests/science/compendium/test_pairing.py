import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from orthocast.science.compendium.pairing import pair_automatically

NO_PAIRS = pd.DataFrame(columns=["disease", "animal", "human"])
LABELS = st.tuples(
    st.sampled_from(["mouse", "rat", "human"]), st.sampled_from("ab"), st.sampled_from("xy")
)


def described(rows, columns=("species", "disease", "tissue")):
    return pd.DataFrame(rows, columns=list(columns)).assign(
        id=[f"s{i:02}" for i in range(len(rows))]
    )


@given(st.lists(LABELS, min_size=2, max_size=20), st.integers(1, 20))
def test_pairs_share_their_labels_and_are_never_many_to_many_even_after_growth(rows, first):
    studies = described(rows)
    pairs = pair_automatically(studies[:first], NO_PAIRS, set(studies["id"][:first]))
    pairs = pd.concat([pairs, pair_automatically(studies, pairs, set(studies["id"][first:]))])
    labels = studies.set_index("id")[["disease", "tissue"]]
    assert (
        labels.loc[pairs["animal"]].to_numpy().tolist()
        == labels.loc[pairs["human"]].to_numpy().tolist()
    )
    assert not (
        pairs.duplicated("animal", keep=False) & pairs.duplicated("human", keep=False)
    ).any()
    both = (studies["species"] == "human").groupby(
        [studies["disease"], studies["tissue"]]
    ).transform("nunique") == 2
    assert {*pairs["animal"], *pairs["human"]} == set(studies["id"][both])


def test_a_partner_of_the_same_technology_is_preferred():
    rows = [("mouse", "rnaseq"), ("mouse", "array"), ("human", "array"), ("human", "rnaseq")]
    studies = described(rows, ("species", "technology")).assign(disease="a", tissue="x")
    pairs = pair_automatically(studies, NO_PAIRS, set(studies["id"]))
    assert pairs[["animal", "human"]].to_numpy().tolist() == [["s00", "s03"], ["s01", "s02"]]


def test_a_treatment_pairs_across_tissues_and_a_disease_does_not():
    studies = described([("rat", "a", "liver"), ("human", "a", "blood")])
    for design, count in ("treatment", 1), ("disease", 0):
        assert len(pair_automatically(studies.assign(design=design), NO_PAIRS, {"s00"})) == count

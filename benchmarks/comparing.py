"""How `compare` ranks the atlas for real animals, reads them, and covers a left-out cohort."""

import pandas as pd

import orthocast
from benchmarks.measure import DATA, print_header, print_row
from orthocast.errors import InputError
from orthocast.science.atlas.signatures import tissue_weights
from scripts.public_studies import PublicStudies

READINGS = "resembles", "not specific", "unclear", "reverses", "no signal"


def rankings(studies: PublicStudies) -> pd.DataFrame:
    """Every animal against every condition of the atlas, with the animal's own labels.

    The tissue is stated, as the model has learnt to recognise it on these same animals.
    """
    animals = studies.table.query("species != 'human'")
    conditions = orthocast.atlas().set_index("disease")[["design", "tissue"]]
    tables = []
    for name, tissue in animals["tissue"].items():
        table = orthocast.compare({name: studies.effects(name)}, tissue=tissue)
        plain = table["score"] / tissue_weights(conditions.loc[table["disease"]], tissue)
        ranks = {"by_r": table["r"], "by_plain_score": plain}
        tables.append(table.assign(**{n: by.rank(ascending=False) for n, by in ranks.items()}))
    table = pd.concat(tables, ignore_index=True)
    own = animals[["species", "disease", "tissue"]].add_prefix("own_")
    return table.join(own, on="experiment").join(conditions, on="disease")


def coverage(studies: PublicStudies) -> pd.DataFrame:
    """Whether the interval from the other studies holds the r with the one that is left out."""
    rows = []
    for disease, animal, human, atlas in studies.left_out_pairs():
        if atlas.conditions["studies"][0] > 1:
            try:
                row = orthocast.compare(studies.effects(animal), disease=disease, atlas=atlas).iloc[
                    0
                ]
                r = orthocast.compare(studies.effects(animal), studies.effects(human))["r"][0]
            except InputError as error:
                if error.reason != "TOO_FEW_SHARED_GENES":
                    raise
                continue
            rows.append((disease, row["r_low"] <= r <= row["r_high"], row["r_high"] - row["r_low"]))
    return pd.DataFrame(rows, columns=["disease", "covered", "width"])


def main() -> None:
    studies = PublicStudies(DATA)
    table = rankings(studies)
    own = table[table["disease"] == table["own_disease"]]
    mice = own[own["own_species"] == "mouse"]
    ways = "first", "top three", "without the tissue", "by r"
    print_header("animals", "number", "conditions", *ways)
    groups = {"mice, diseases": mice[mice["design"] == "disease"], "mice": mice, "all": own}
    # What the tissue alone brings: the same mice, and each other disease of their tissue.
    near = table.query("tissue == own_tissue and disease != own_disease and design == 'disease'")
    groups["mice, a wrong disease"] = near[near["experiment"].isin(mice["experiment"])]
    for label, group in groups.items():
        hits = group["rank"] == 1, *(group[by] <= 3 for by in ("rank", "by_plain_score", "by_r"))
        shares = (f"{hit.groupby(group['disease']).mean().mean():.0%}" for hit in hits)
        print_row(label, len(group), group["disease"].nunique(), *shares)

    table = table[table["design"] == "disease"]
    other = (table["disease"] != table["own_disease"]) & (table["tissue"] != table["own_tissue"])
    print_header("animal", "comparisons", "median r", *READINGS)
    groups = {"the same disease": own.query("design == 'disease'"), "another tissue": table[other]}
    for label, group in groups.items():
        shares = (f"{(group['reading'] == reading).mean():.0%}" for reading in READINGS)
        print_row(label, len(group), f"{group['r'].median():.2f}", *shares)

    pairs = coverage(studies)
    print_header("disease", "left-out cohort's r in the interval", "width")
    means = pairs.groupby("disease").mean()
    for disease, (covered, width) in [*means.iterrows(), ("mean", means.mean())]:
        print_row(disease, f"{covered:.0%}", width)


if __name__ == "__main__":
    main()

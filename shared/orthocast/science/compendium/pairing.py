"""Which animal contrast is compared with which human one."""

from typing import Any

import pandas as pd

from orthocast.errors import InputError
from orthocast.science.compendium.collection import PAIR_COLUMNS
from orthocast.wording import listing

Labels = dict[Any, str]  # a row of the studies


def pair_automatically(studies: pd.DataFrame, pairs: pd.DataFrame, new: set[str]) -> pd.DataFrame:
    """Further pairs, so that in each disease and tissue with a `new` contrast all have a partner.

    As in the paper, one contrast may have many partners, but then each of those has only that one.
    Unlike the paper, partners are not chosen by how well they correlate, which would flatter every
    later score.
    """
    partners: dict[str, list[str]] = {name: [] for name in studies["id"]}
    for animal, human in zip(pairs["animal"], pairs["human"], strict=True):
        partners[animal].append(human)
        partners[human].append(animal)
    labels = studies.reindex(
        columns=["id", "species", "disease", "design", "tissue", "technology"], fill_value=""
    )
    # A treatment does much the same to any cell, and is seldom studied in the same one twice.
    labels["tissue"] = labels["tissue"].mask(labels["design"] == "treatment", "")
    found = []
    for _, group in labels.sort_values("id").groupby(["disease", "tissue"]):
        if new.isdisjoint(group["id"]):
            continue
        members = group.to_dict("records")
        for one in members:
            if partners[one["id"]] or (chosen := _best_partner(one, members, partners)) is None:
                continue
            partners[one["id"]].append(chosen)
            partners[chosen].append(one["id"])
            sides = (chosen, one["id"]) if one["species"] == "human" else (one["id"], chosen)
            found.append((one["disease"], *sides))
    return pd.DataFrame(found, columns=list(PAIR_COLUMNS), dtype="str")


def _best_partner(one: Labels, members: list[Labels], partners: dict[str, list[str]]) -> str | None:
    """The least used wins, and then one of the same technology."""
    free = [
        (len(partners[other["id"]]), other["technology"] != one["technology"], other["id"])
        for other in members
        if (other["species"] == "human") != (one["species"] == "human")
        and all(len(partners[name]) == 1 for name in partners[other["id"]])
    ]
    return min(free)[-1] if free else None


def checked_pairs(pairs: pd.DataFrame, studies: pd.DataFrame) -> pd.DataFrame:
    """A user's `animal human` pairs with their disease."""
    diseases = {}
    for species in ("animal", "human"):
        disease = studies[(studies["species"] == "human") == (species == "human")].set_index("id")[
            "disease"
        ]
        diseases[species] = pairs[species].map(disease)
        if len(unknown := pairs[species][diseases[species].isna()]):
            raise InputError(
                "UNKNOWN_STUDY",
                f"The pairs name {listing(unknown)}: no {species} study has that id.",
            )
    if len(mixed := pairs[diseases["animal"] != diseases["human"]]):
        raise InputError(
            "MIXED_PAIR",
            f"{mixed['animal'].iloc[0]} and {mixed['human'].iloc[0]} are paired, but their "
            "diseases differ; give both the same one.",
        )
    return pairs.assign(disease=diseases["animal"])[list(PAIR_COLUMNS)].astype("str")

"""Marker standards from our table, a GMT file or a PanglaoDB export."""

from collections.abc import Callable, Sequence
from pathlib import PurePath

import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.genesets import read_gmt
from orthocast.formats.sources import as_path
from orthocast.formats.tables import Source, Upload, read_table
from orthocast.science.dataset import Species
from orthocast.wording import listing

COLUMNS = ["gene", "role", "set", "tier"]
PANGLAODB_COLUMNS = ["official_gene_symbol", "cell_type", "species", "organ"]
# It lists markers for two species. The other two take those of their nearer relative.
PANGLAODB_SPECIES: dict[Species, str] = {"human": "Hs", "macaque": "Hs", "mouse": "Mm", "rat": "Mm"}
ROLES = ["positive", "negative"]


def read_standards(
    source: Source,
    *,
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    species: Callable[[], Species] = lambda: "human",
) -> pd.DataFrame:
    """`gene role set tier`. In a collection of sets, `positive` names a set for each tier.

    `species` is asked only for a PanglaoDB export, which lists the markers of two.
    """
    name = _name(source)
    if ".gmt" in map(str.lower, name.suffixes[-2:]):
        sets = pd.Series(read_gmt(source)).explode()
        collection = pd.DataFrame({"gene": sets.to_numpy(), "set": sets.index, "organ": ""})
        return standards_from_sets(collection, positive, negative)
    table = read_table(source, optional=[*COLUMNS, *PANGLAODB_COLUMNS])
    if {"official_gene_symbol", "cell_type"} <= set(table):
        if "species" in table:
            table = table[table["species"].str.contains(PANGLAODB_SPECIES[species()], case=False)]
        genes, cell_types = table["official_gene_symbol"], table["cell_type"]
        collection = pd.DataFrame(
            {"gene": genes, "set": cell_types, "organ": table.get("organ", "")}
        )
        return standards_from_sets(collection, positive, negative)
    if not {"gene", "role"} <= set(table):
        raise InputError(
            "BAD_STANDARDS",
            "Standards need the columns gene and role, or must be a .gmt file or a PanglaoDB "
            f"export; these have {listing(table.columns)}.",
        )
    if positive or negative:
        raise InputError(
            "BAD_STANDARDS",
            "These standards have a role column; `positive` and `negative` are for a GMT file, "
            "a PanglaoDB export or the bundled markers.",
        )
    return _from_roles(table.reindex(columns=COLUMNS, fill_value=""), name.stem)


def _name(source: Source) -> PurePath:
    if isinstance(source, pd.DataFrame):
        return PurePath("markers")
    return PurePath(source.name) if isinstance(source, Upload) else as_path(source)


def _from_roles(table: pd.DataFrame, lineage: str) -> pd.DataFrame:
    """`lineage` names the positives that have no set."""
    table = table[table["gene"] != ""]
    roles = table["role"].str.lower()
    _refuse(table, ~roles.isin(ROLES), "role", "positive or negative")
    positive = roles == "positive"
    tiers = pd.to_numeric(
        table["tier"].where(positive & any(table["tier"][positive]), "1"), "coerce"
    )
    _refuse(table, ~(tiers.between(0, 1e6) & (tiers % 1 == 0)), "tier", "a whole number")
    names = table["set"].where(table["set"] != "", roles.replace("positive", lineage))
    names = names.groupby(names.str.lower()).transform("first")
    return table.assign(role=roles, set=names, tier=tiers.astype(int))


def _refuse(table: pd.DataFrame, wrong: "pd.Series[bool]", column: str, expected: str) -> None:
    if wrong.any():
        gene, found = table.loc[wrong, ["gene", column]].iloc[0].str[:80]
        raise InputError(
            "BAD_STANDARDS", f"The {column} of {gene} is {found!r}; it must be {expected}."
        )


def standards_from_sets(
    collection: pd.DataFrame, positive: Sequence[str], negative: Sequence[str]
) -> pd.DataFrame:
    """From `gene set organ`. Unless named, the negatives are the organ's other sets, less the
    positive genes."""
    collection = collection[collection["gene"] != ""]
    names = list(collection["set"].unique())
    if not positive and len(names) != 1:
        raise InputError(
            "NO_POSITIVE_SET", f"Name the lineage with `positive`; the sets are {listing(names)}."
        )
    tiers = {_find_set(name, names): tier for tier, name in enumerate(positive or names, 1)}
    positives = collection[collection["set"].isin(list(tiers))]
    if negative:
        negatives = collection[collection["set"].isin([_find_set(n, names) for n in negative])]
    else:
        shared = collection["gene"].isin(positives["gene"])
        negatives = collection[collection["organ"].isin(positives["organ"]) & ~shared]
    sides = [
        positives.assign(role="positive", tier=positives["set"].map(tiers)),
        negatives.assign(role="negative", tier=1),
    ]
    return pd.concat(sides, ignore_index=True)[COLUMNS]


def _find_set(wanted: str, names: Sequence[str]) -> str:
    key = wanted.strip().lower()
    if same := [name for name in names if name.lower() == key]:
        return wanted if wanted in same else same[0]
    similar = [name for name in names if key in name.lower()]
    raise InputError(
        "UNKNOWN_SET",
        f"The standards have no set {wanted[:80]!r}; try {listing(similar or names)}.",
    )

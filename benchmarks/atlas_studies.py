"""The public studies that the atlas's benchmarks share, and atlases that leave some out."""

from collections.abc import Iterator
from functools import cache

import pandas as pd

from benchmarks.measure import DATA
from orthocast.science.atlas import Atlas
from orthocast.science.atlas.growth import contrast_values, empty_atlas, grow
from orthocast.science.effects import Effects
from orthocast.usecases.effects import measure_effects
from scripts.build_atlas import public_studies

TABLES = [DATA / folder / "studies.tsv" for folder in ("studies", "more_studies")]


@cache
def _read():
    table, loaders = public_studies(TABLES)
    return table.set_index("id", drop=False).rename_axis(None), loaders


def studies() -> pd.DataFrame:
    return _read()[0]


@cache
def effects(name: str) -> Effects:
    return measure_effects(_read()[1][name](), species=studies()["species"][name])


@cache
def atlas_of(contrasts: tuple[str, ...]) -> Atlas:
    """As it would be bundled, unless it has one study, as a private atlas may."""
    rows = studies().loc[list(contrasts)]
    atlas = grow(empty_atlas(), rows, {name: contrast_values(effects(name)) for name in contrasts})
    return atlas.pooled_only() if rows["study"].nunique() > 1 else atlas


def left_out_pairs() -> Iterator[tuple[str, str, str, Atlas]]:
    """A disease, an animal and a human contrast of it, and its atlas without either's study."""
    table = studies()
    pairs = pd.read_csv(DATA / "scoring_pairs.tsv", sep="\t").query("design == 'disease'")
    for disease, animal, human in pairs[["condition", "animal", "human"]].to_numpy():
        alike = table[["species", "disease", "tissue"]] == (
            "human",
            disease,
            table["tissue"][human],
        )
        rest = alike.all(axis="columns") & ~table["study"].isin(table["study"][[animal, human]])
        if rest.any():
            yield disease, animal, human, atlas_of(tuple(table.index[rest]))

"""The public studies as the atlas takes them, and atlases that leave some of them out."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from orthocast.science.atlas import Atlas
from orthocast.science.atlas.growth import contrast_values, empty_atlas, grow
from orthocast.science.atlas.typical import expected_effects
from orthocast.science.effects import Effects
from orthocast.science.translate.calibration import Evidence, Example
from orthocast.science.translate.ensemble_training import learn_projection
from orthocast.science.translate.signal import tested_strength
from orthocast.science.translate.studies import view_studies
from orthocast.usecases.effects import measure_effects
from orthocast.usecases.studies import read_studies
from scripts.build_starter_model import SAME_DONORS, public_compendium


class PublicStudies:
    """`folder` has `studies/`, `more_studies/` and `scoring_pairs.tsv`."""

    def __init__(self, folder: Path) -> None:
        read = [read_studies(folder / name / "studies.tsv") for name in ("studies", "more_studies")]
        table = pd.concat(table for table, _ in read).replace({"study": SAME_DONORS})
        self.folder, self.table = folder, table.set_axis(table["id"].to_numpy())
        self.loaders = {name: load for _, loaders in read for name, load in loaders.items()}
        self.effects, self._atlas_of = cache(self._measure), cache(self._pool)

    def left_out_pairs(self) -> Iterator[tuple[str, str, str, Atlas]]:
        """A disease, an animal and a human contrast of it, and its atlas without their studies."""
        table, pairs = self.table, pd.read_table(self.folder / "scoring_pairs.tsv")
        pairs = pairs[pairs["design"] == "disease"]
        for disease, animal, human in pairs[["condition", "animal", "human"]].to_numpy():
            labels = "human", disease, table["tissue"][human]
            alike = (table[["species", "disease", "tissue"]] == labels).all(axis="columns")
            rest = table.index[alike & ~table["study"].isin(table["study"][[animal, human]])]
            if len(rest):
                yield disease, animal, human, self._atlas_of(tuple(rest))

    def left_out_examples(self) -> Iterator[tuple[Example, np.ndarray, np.ndarray, int]]:
        """Those pairs, as a model sees them that has seen no study of their disease.

        With each come the animal's and the human fold changes, and how many studies are pooled.
        """
        compendium = public_compendium(self.folder)
        studies, ids = view_studies(compendium), pd.Index(compendium.studies["id"])
        projection_without = cache(lambda disease: learn_projection(studies.without([disease])))
        for disease, *pair, atlas in self.left_out_pairs():
            projection, (animal, human) = projection_without(disease), map(ids.get_loc, pair)
            profile, tissue = studies.profile(animal), studies.tissue[animal]
            genes, specific = (
                studies.shared_genes(animal, human),
                projection.specific(profile, tissue),
            )
            typical = expected_effects(atlas, 0, projection, compendium.orthologs)
            parts = (part[genes] for part in (typical, specific.mixed, specific.own))
            evidence = Evidence(*parts, tested_strength(profile), profile.measured[genes])
            own, theirs = studies.observed(animal, human)
            sizes = projection.tissue(tissue).effect_size[genes]
            example = Example(disease, evidence, sizes, theirs.effect)
            yield example, own.log2fc, theirs.log2fc, atlas.conditions["studies"][0]

    def _measure(self, name: str) -> Effects:
        return measure_effects(self.loaders[name](), species=self.table["species"][name])

    def _pool(self, contrasts: tuple[str, ...]) -> Atlas:
        """As it would be bundled, unless it has one study, as a private atlas may."""
        rows = self.table.loc[list(contrasts)]
        atlas = grow(empty_atlas(), rows, {n: contrast_values(self.effects(n)) for n in contrasts})
        return atlas.pooled_only() if rows["study"].nunique() > 1 else atlas

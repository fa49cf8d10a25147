"""Recognising a tissue from the genes that it alone expresses."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from orthocast.science.arrays import Floats, Ints
from orthocast.science.translate.profile import Profile

if TYPE_CHECKING:
    from orthocast.science.translate.studies import Studies

MARKERS = 60
MIN_EXPRESSION = 0.6  # the mean rank that a tissue's markers must reach
MIN_LEAD = 0.1  # over the next tissue


@dataclass(frozen=True)
class TissueMarkers:
    tissues: tuple[str, ...]
    genes: Ints  # (tissues, markers)
    usual_activity: Floats  # (tissues,): how active the markers look in any animal experiment

    def recognise(self, profile: Profile) -> str | None:
        """The tissue, where one stands out."""
        if len(self.tissues) < 2:
            return None
        scores = self._scores(profile)
        second, best = np.argsort(scores)[-2:]
        is_clear = scores[best] - scores[second] >= MIN_LEAD
        is_expressed = scores[best] >= MIN_EXPRESSION or not profile.has_expression
        return self.tissues[best] if is_clear and is_expressed else None

    def contradiction(self, profile: Profile, tissue: str) -> str | None:
        """Another tissue that it clearly is. Doubting the user takes twice the lead of a guess."""
        if tissue not in self.tissues:
            return None
        scores = self._scores(profile)
        is_far = scores.max() - scores[self.tissues.index(tissue)] >= 2 * MIN_LEAD
        return self.recognise(profile) if is_far else None

    def _scores(self, profile: Profile) -> Floats:
        scores: Floats = (
            profile.expression_rank[self.genes].mean(axis=1)
            if profile.has_expression
            else profile.activity[self.genes].mean(axis=1) - self.usual_activity
        )
        return scores


def find_markers(studies: "Studies") -> TissueMarkers:
    """The genes whose expression rank in a tissue is furthest above that in most others."""
    has_levels = studies.kept & studies.has_expression & (studies.tissue != "")
    levels = {}
    for tissue in np.unique(studies.tissue[has_levels]).tolist():
        rows = studies.sample(has_levels & (studies.tissue == tissue))
        if studies.are_independent(rows):
            weights = np.where(studies.is_human[rows], 1, 2)  # it is animals that are recognised
            ranked = (studies.profile(row).expression_rank for row in rows)
            levels[tissue] = sum(map(np.multiply, ranked, weights / weights.sum()))
    if len(levels) < 2:
        return TissueMarkers((), np.zeros((0, MARKERS), dtype=np.int32), np.zeros(0))
    table = np.array(list(levels.values()))
    elsewhere = np.sort(table, axis=0)[int(0.85 * (len(table) - 1))]
    genes = np.argsort(elsewhere - table, axis=1, kind="stable")[:, :MARKERS].astype(np.int32)
    animals = studies.sample(studies.animals)
    activity = [studies.profile(row).activity[genes].mean(axis=1) for row in animals]
    return TissueMarkers(tuple(levels), genes, np.mean(activity, axis=0))

"""Nanodissection's classifier: a linear SVM with genes as examples and samples as features.

After Ju et al. (2013). Each tier is pooled with the more specific ones. The loss is the squared
hinge, and the classes are balanced.
"""

import numpy as np

from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.lineage.profiles import Profiles
from orthocast.science.lineage.standards import Standards, TierScores

COST = 0.02
FOLDS = 5


def fit_svms(profiles: Profiles, standards: Standards, *, seed: int) -> list[TierScores]:
    """An SVM per pooled tier. A standard is scored by the fold that left it out."""
    from sklearn.svm import LinearSVC  # slow to load, and the default method does without

    # Between correlation, which trusts a quiet gene's noise, and raw values, which a few loud
    # genes would rule.
    features = profiles.patterns * np.sqrt(profiles.spread, dtype=np.float32)[:, None]
    mean_gene = features.mean(axis=0)
    examples = np.concatenate([standards.positives, standards.negatives])
    is_positive = np.arange(len(examples)) < len(standards.positives)
    folds = deal_folds(standards, seed)

    def train(chosen: Mask) -> tuple[Floats, float]:
        svm = LinearSVC(C=COST, class_weight="balanced", dual=False)
        svm.fit(features[examples[chosen]], is_positive[chosen])
        return svm.coef_[0].astype(np.float32), svm.intercept_[0]

    fits = []
    for size in standards.pooled_sizes:
        pooled = (np.arange(len(examples)) < size) | ~is_positive
        weights, intercept = train(pooled)
        scores = features @ weights + intercept
        mean_score = scores.mean()
        for fold in range(FOLDS):
            held_out, kept = examples[pooled & (folds == fold)], pooled & (folds != fold)
            # Each fold has another intercept: give the mean gene one score in all.
            fold_weights = train(kept)[0] if is_positive[kept].any() else np.zeros_like(weights)
            scores[held_out] = (features[held_out] - mean_gene) @ fold_weights + mean_score
        fits.append(TierScores(scores, weights))
    return fits


def deal_folds(standards: Standards, seed: int) -> Ints:
    """A fold for each positive and then each negative, even within every tier and class."""
    generator = np.random.default_rng(seed)
    # The negatives go first, so that adding a tier leaves the earlier tiers' folds alone.
    sizes = [len(standards.negatives), *map(len, standards.tiers.values())]
    groups = np.split(np.arange(sum(sizes)) % FOLDS, np.cumsum(sizes)[:-1])
    return np.roll(np.concatenate([generator.permutation(group) for group in groups]), -sizes[0])

"""Training the ensemble. Its constants are fixed, and it is calibrated on held-out diseases."""

from collections.abc import Container
from dataclasses import replace
from functools import partial

import numpy as np

from orthocast.runner import Runner
from orthocast.science.arrays import Floats, Mask
from orthocast.science.translate.calibration import Evidence, Example, calibrate
from orthocast.science.translate.ensemble import ANY_TISSUE, Ensemble, Projection, Tissue
from orthocast.science.translate.modules import Modules, find_modules
from orthocast.science.translate.pooling import pool_responses
from orthocast.science.translate.responses import Responses
from orthocast.science.translate.signal import signal_strength
from orthocast.science.translate.studies import Pair, Studies, evenly
from orthocast.science.translate.tissue_markers import find_markers

MIN_DISEASES = 3
FOLDS = 6
PRIOR_CONTRASTS = 2  # a tissue's figures are shrunk as if this many more had shown the overall ones
MOST_PAIRS = 100  # of a fold, to calibrate on
CALIBRATION_GENES = 3000  # of a pair
MODULE_FACTORS = 512


def supports_ensemble(studies: Studies) -> bool:
    rests = (studies.without(fold) for fold in disease_folds(studies))
    return len(np.unique(studies.pair_groups())) >= MIN_DISEASES and all(
        rest.pairs and rest.are_independent(np.flatnonzero(rest.humans)) for rest in rests
    )


def disease_folds(studies: Studies, folds: int = FOLDS) -> list[list[str]]:
    """Diseases of one tissue go to different folds, so that each keeps its tissue's support."""
    tissue = {pair.disease: pair.tissue for pair in studies.pairs}
    diseases = sorted(tissue, key=lambda name: (tissue[name], name))
    return [diseases[fold::folds] for fold in range(min(folds, len(diseases)))]


def pairs_of(studies: Studies, diseases: list[str]) -> list[Pair]:
    """Enough of them to calibrate on."""
    pairs = [pair for pair in studies.pairs if pair.disease in diseases]
    return [pairs[at] for at in evenly(np.arange(len(pairs)), MOST_PAIRS)]


def train_ensemble(studies: Studies, *, seed: int, with_modules: bool, runner: Runner) -> Ensemble:
    projection = learn_projection(studies)
    modules = Modules(np.zeros((1, len(studies.compendium.orthologs)), np.uint8))
    if with_modules:
        factors = studies.covariation(studies.kept, MODULE_FACTORS)
        factors = np.vstack([factors, projection.responses.effects / 10])
        modules = find_modules(factors, np.random.default_rng(seed))
    hold_out = partial(_examples, studies=studies, modules=modules)
    folds = runner.map("Holding out diseases", hold_out, disease_folds(studies))
    examples = [example for fold in folds for example in fold]
    diseases = {pair.disease for pair in studies.pairs if pair.design == "disease"}
    return Ensemble(
        projection,
        find_markers(studies),
        modules,
        calibrate([_without_typical(example) for example in examples]),
        calibrate([example for example in examples if example.disease in diseases] or examples),
    )


def learn_projection(studies: Studies, only: Container[str] | None = None) -> Projection:
    """`only` names the tissues that will be asked for, which saves working out the others."""
    responses, sums, humans = pool_responses(studies), {}, np.flatnonzero(studies.humans)
    rows = {
        name: humans[studies.tissue[humans] == name]
        for name in np.unique(studies.tissue[humans]).tolist()
    }
    for name in rows:
        sums[name] = np.zeros((3, len(studies.compendium.orthologs)), np.float32)
        for profile in map(studies.profile, rows[name].tolist()):
            sums[name] += profile.fold_change**2, profile.effect**2, profile.measured
    overall = _mean_squares(np.sum(list(sums.values()), axis=0), studies.poolable_genes(humans), 1)

    def tissue(name: str, mean_squares: Floats, contrasts: int) -> Tissue:
        sizes = np.sqrt(mean_squares).astype(np.float16)
        return Tissue(usual_effects(responses, name), sizes[0], sizes[1], contrasts)

    tissues = {ANY_TISSUE: tissue(ANY_TISSUE, overall, len(humans))}
    for name, own in rows.items():
        if name and (only is None or name in only) and studies.are_independent(own):
            mean_squares = _mean_squares(sums[name], studies.poolable_genes(own), overall)
            tissues[name] = tissue(name, mean_squares, len(own))
    return Projection(responses, tissues)


def usual_effects(responses: Responses, tissue: str) -> Floats:
    """The mean over the tissue's diseases, plus half that over all diseases.

    It is made of the responses: a mean of the contrasts, less those, would leave one study.
    """
    response, design, site = (
        responses.members[c].to_numpy() for c in ("response", "design", "tissue")
    )
    scopes = design == "disease", (design == "disease") & (site == tissue) & bool(tissue)
    overall, local = (
        np.bincount(response, scope) / (scope.sum() + PRIOR_CONTRASTS) for scope in scopes
    )
    return responses.mix(local + overall / 2).astype(np.float16)


def _mean_squares(sums: Floats, is_pooled: Mask, prior: Floats | float) -> Floats:
    """Of fold changes and of effects. A gene that one study measured keeps the `prior`."""
    squares, count = sums[:2], sums[2]
    return np.where(
        is_pooled, (squares + PRIOR_CONTRASTS * prior) / (count + PRIOR_CONTRASTS), prior
    )


def _without_typical(example: Example) -> Example:
    evidence = example.evidence
    return replace(example, evidence=replace(evidence, typical=np.zeros_like(evidence.typical)))


def _examples(diseases: list[str], *, studies: Studies, modules: Modules) -> list[Example]:
    """Their pairs, as a model sees them that has not seen these diseases or their studies."""
    pairs, examples = pairs_of(studies, diseases), []
    projection = learn_projection(studies.without(diseases), {pair.tissue for pair in pairs})
    for pair in pairs:
        profile, tissue = studies.profile(pair.animal), projection.tissue(pair.tissue)
        specific = projection.specific(profile, pair.tissue)
        shared = np.flatnonzero(studies.shared_genes(pair.animal, pair.human))
        genes = evenly(shared, CALIBRATION_GENES)
        strength = signal_strength(profile, modules)
        usual = tissue.usual[genes].astype(float)
        evidence = Evidence(
            usual, specific.mixed[genes], specific.own[genes], strength, profile.measured[genes]
        )
        human = studies.compendium.effect[pair.human][genes]
        examples.append(Example(pair.disease, evidence, tissue.effect_size[genes], human))
    return examples

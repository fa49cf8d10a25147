"""Training the ensemble. Its constants are fixed, and it is calibrated on held-out diseases."""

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


def train_ensemble(studies: Studies, *, seed: int, runner: Runner) -> Ensemble:
    projection = learn_projection(studies)
    factors = studies.covariation(studies.kept, MODULE_FACTORS), projection.responses.effects / 10
    modules = find_modules(np.vstack(factors), np.random.default_rng(seed))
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


def learn_projection(studies: Studies) -> Projection:
    responses, genes = pool_responses(studies), len(studies.compendium.orthologs)
    members = responses.members
    sums = {}
    for name in np.unique(studies.tissue[studies.humans]).tolist():
        rows = np.flatnonzero(studies.humans & (studies.tissue == name))
        sums[name] = np.zeros((3, genes), np.float32), rows
        for profile in map(studies.profile, rows):
            sums[name][0][:] += profile.fold_change**2, profile.effect**2, profile.measured
    overall = _mean_squares(np.sum([total for total, _ in sums.values()], axis=0), 1)
    is_disease = (members["design"] == "disease").to_numpy()
    common = _mean_response(responses, is_disease)
    tissues = {ANY_TISSUE: _tissue(common / 2, overall, np.count_nonzero(studies.humans))}
    for name, (total, rows) in sums.items():
        if name and studies.are_independent(rows):
            local = _mean_response(responses, is_disease & (members["tissue"] == name).to_numpy())
            tissues[name] = _tissue(local + common / 2, _mean_squares(total, overall), len(rows))
    return Projection(responses, tissues)


def _mean_response(responses: Responses, members: Mask) -> Floats:
    """It is made of the responses: a mean of the contrasts, less those, would leave one study."""
    counts = np.bincount(responses.members["response"], members)
    return responses.mix(counts / (counts.sum() + PRIOR_CONTRASTS))


def _mean_squares(sums: Floats, prior: Floats | float) -> Floats:
    """Of fold changes and of effects. A gene that one contrast measured keeps the `prior`."""
    squares, count = sums[:2], sums[2]
    return np.where(
        count > 1, (squares + PRIOR_CONTRASTS * prior) / (count + PRIOR_CONTRASTS), prior
    )


def _tissue(usual: Floats, mean_squares: Floats, contrasts: int) -> Tissue:
    fold_change_size, effect_size = np.sqrt(mean_squares).astype(np.float16)
    return Tissue(usual.astype(np.float16), fold_change_size, effect_size, int(contrasts))


def _without_typical(example: Example) -> Example:
    evidence = example.evidence
    return replace(example, evidence=replace(evidence, typical=np.zeros_like(evidence.typical)))


def _examples(diseases: list[str], *, studies: Studies, modules: Modules) -> list[Example]:
    """Their pairs, as a model sees them that has not seen these diseases or their studies."""
    projection, examples = learn_projection(studies.without(diseases)), []
    for pair in pairs_of(studies, diseases):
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

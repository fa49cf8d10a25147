"""Adding a user's human studies to a model whose own training data they do not have."""

from dataclasses import replace

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.runner import one_blas_thread
from orthocast.science.translate.contrast import require_ensemble
from orthocast.science.translate.ensemble import Projection, Tissue
from orthocast.science.translate.ensemble_training import learn_projection, usual_effects
from orthocast.science.translate.model import Model
from orthocast.science.translate.responses import Responses
from orthocast.science.translate.studies import Studies
from orthocast.science.translate.training import study_labels
from orthocast.wording import listing


def check_growth(base: Model, studies: Studies) -> None:
    require_ensemble(base)
    compendium = studies.compendium
    if compendium.statistic != base.statistic:
        raise InputError("MIXED_STATISTICS", f"The model to grow uses {base.statistic}.")
    if not compendium.orthologs["human_entrez"].equals(base.orthologs["human_entrez"]):
        raise InputError(
            "MIXED_GENE_TABLES",
            f"The model to grow uses the gene table {base.provenance.ortholog_version}; build the "
            "compendium with that one.",
        )
    if known := sorted({*studies.study[studies.humans]} & {*base.studies["study"]}):
        raise InputError("BAD_STUDIES", f"The model to grow already has {listing(known)}.")
    if not can_grow(studies):
        raise InputError(
            "TOO_FEW_STUDIES",
            "Growing a model needs human contrasts from two independent studies, since a model "
            "never holds the values of one.",
        )


def can_grow(studies: Studies) -> bool:
    return studies.are_independent(np.flatnonzero(studies.humans))


@one_blas_thread()
def grow_model(base: Model, studies: Studies) -> Model:
    """FIT and the calibration stay those of `base`: they need its pairs, and these may be few."""
    ensemble, added = require_ensemble(base), learn_projection(studies)
    note = (
        f"Added {len(added.responses.effects):,} human responses, from "
        f"{np.count_nonzero(studies.humans):,} contrasts: {listing(added.responses.names)}."
    )
    labels = study_labels(studies)[studies.is_human[studies.kept]].assign(pairs=0)
    return replace(
        base,
        studies=pd.concat([base.studies, labels], ignore_index=True),
        ensemble=replace(ensemble, projection=_joined(ensemble.projection, added)),
        notes=(*base.notes, note),
    )


def _joined(one: Projection, other: Projection) -> Projection:
    first, second = one.responses, other.responses
    renumbered = second.members.assign(response=second.members["response"] + len(first.effects))
    responses = Responses(
        pd.concat([first.members, renumbered], ignore_index=True),
        np.vstack([first.effects, second.effects]),
        np.vstack([first.tails, second.tails]),
    )
    tissues = {}
    for name in sorted({*one.tissues, *other.tissues}):
        parts = [side.tissues[name] for side in (one, other) if name in side.tissues]
        counts = [part.contrasts for part in parts]
        squares = np.square([(p.fold_change_size, p.effect_size) for p in parts], dtype=float)
        sizes = np.sqrt(np.average(squares, axis=0, weights=counts)).astype(np.float16)
        tissues[name] = Tissue(usual_effects(responses, name), sizes[0], sizes[1], sum(counts))
    return Projection(responses, tissues)

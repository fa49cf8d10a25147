"""Each gene's change in the animal, beside the patients' consensus."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from orthocast.notes import WarningNote
from orthocast.science.atlas import Atlas
from orthocast.science.atlas.collection import MIN_STUDIES
from orthocast.science.atlas.signatures import NOT_SPECIFIC, signatures, yardstick
from orthocast.science.atlas.targets import STATUSES, animal_evidence, human_evidence, statuses
from orthocast.science.comparison import MIN_R, correlations
from orthocast.science.dataset import Species
from orthocast.science.effects import Effects
from orthocast.science.genes import GeneTable
from orthocast.science.genes.species import not_an_animal
from orthocast.science.genes.table import UNKNOWN
from orthocast.science.translate.profile import Profile, profile_of
from orthocast.usecases.atlas import condition_notes
from orthocast.usecases.gene_lists import listed_pairs, partners

_UNSTUDIED = "measured in too few human studies"


def target_table(
    effects: Effects, atlas: Atlas, row: int, genes: GeneTable, only: Sequence[str] = ()
) -> pd.DataFrame:
    """A row for each of `only`, or else for every gene, with those that carry over first."""
    animal = effects.species
    if animal == "human":
        raise not_an_animal()
    profile = profile_of(effects, effects.on_orthologs(genes.orthologs))
    measured = effects.table[effects.table["entrez"].notna()]
    consensus = atlas.consensus(row).join(atlas.study_values(row))
    if only:
        pairs = listed_pairs([*dict.fromkeys(only)], genes, animal)
    else:
        pairs = _with_partners(measured["entrez"], consensus["entrez"], genes, animal)

    in_animal = pd.Index(measured["entrez"]).get_indexer(pd.Index(pairs["animal"]))
    in_human = pd.Index(consensus["entrez"]).get_indexer(pd.Index(pairs["human"]))
    enough = min(MIN_STUDIES, atlas.conditions["studies"][row])
    animals = animal_evidence(measured)
    sides = animals.take(in_animal), human_evidence(consensus, enough).take(in_human)
    status, reason = statuses(*sides)
    own = measured.reset_index(drop=True).reindex(in_animal).reset_index(drop=True)
    theirs = consensus.reset_index(drop=True).reindex(in_human).reset_index(drop=True)
    missing = {
        "not a known gene": (pairs["animal"] == UNKNOWN) & (pairs["human"] == UNKNOWN),
        "no one-to-one human ortholog": pairs["human"] == UNKNOWN,
        f"no one-to-one {animal} ortholog": pairs["animal"] == UNKNOWN,
        f"not measured in the {animal}, or too low": in_animal < 0,
        _UNSTUDIED: ~(theirs["studies"] >= enough),
    }
    symbols = genes.genes.set_index("entrez")["symbol"]
    table = pd.DataFrame(
        {
            "human_symbol": pairs["human"].map(symbols).fillna(theirs["symbol"]),
            f"{animal}_symbol": pairs["animal"].map(symbols),
            f"{animal}_log2fc": own["log2fc"],
            f"{animal}_qvalue": own["qvalue"],
            "human_log2fc": theirs["log2fc"],
            "human_qvalue": theirs["qvalue"],
            "studies": theirs["studies"].fillna(0).astype(np.int64),
            "agreement": theirs["agreement"],
            "status": status,
            "reason": np.select(list(missing.values()), list(missing), reason),
        }
    )
    gaps = _gap_notes(table["reason"][sides[0].changed], len(consensus))
    cohorts = theirs.filter(regex="._(log2fc|qvalue)$")
    table = table.join(cohorts.rename(columns={name: f"cohort_{name}" for name in table}))

    if only:
        table["human_symbol"] = table["human_symbol"].mask(
            missing["not a known gene"], pairs["name"]
        )
        table["query"] = pairs["name"]
    else:
        size = np.nan_to_num(np.abs(sides[0].log2fc * sides[1].log2fc))
        order = np.lexsort((-size, pd.Index(STATUSES).get_indexer(pd.Index(status))))
        shown = (pairs != UNKNOWN).all(axis="columns") | sides[0].changed | sides[1].changed
        table = table.take(order[shown.to_numpy()[order]]).reset_index(drop=True)
    counts = table["status"].value_counts().reindex(STATUSES, fill_value=0)
    table.attrs["notes"] = [
        *effects.notes,
        *condition_notes(atlas, row),
        f"Targets: {'; '.join(f'{count:,} {name}' for name, count in counts.items())}.",
        *gaps,
        *_warnings(profile, atlas, row, genes, has_changes=bool(animals.changed.any())),
    ]
    return table


def _with_partners(
    own: "pd.Series[int]", human: "pd.Series[int]", genes: GeneTable, animal: Species
) -> pd.DataFrame:
    ours, theirs = own.to_numpy(np.int64), human.to_numpy(np.int64)
    pairs = {
        "animal": np.concatenate([ours, partners(theirs, genes, "human", animal)]),
        "human": np.concatenate([partners(ours, genes, animal, "human"), theirs]),
    }
    return pd.DataFrame(pairs).drop_duplicates(ignore_index=True)


def _gap_notes(reasons: "pd.Series[str]", covered: int) -> list[str]:
    """`reasons` are those of the genes that changed in the animal."""
    if not (count := (reasons == _UNSTUDIED).sum()):
        return []
    return [
        f"The consensus has {covered:,} genes, and cannot judge {count:,} that changed in the "
        "animal. The predict verb estimates those with `disease`, and a cohort of your own in "
        "`atlas` shows its values for them."
    ]


def _warnings(
    profile: Profile, atlas: Atlas, row: int, genes: GeneTable, *, has_changes: bool
) -> list[str]:
    if not has_changes:
        message = "No gene changed clearly in the animal, so none can carry over."
        return [WarningNote("NO_CHANGED_GENES", message)]
    animal = np.where(profile.measured, profile.fold_change, np.nan)[None]
    known = signatures(atlas, genes.orthologs)
    disease, _, tissue, *_ = atlas.condition(row)
    if (r := correlations(animal, known[row]).item()) <= -MIN_R:
        message = f"The experiment runs against {disease} (r = {r:.2f}): a treatment, or flipped?"
        return [WarningNote("AGAINST_DISEASE", message)]
    others = yardstick(atlas, known, animal, known[[row]], [tissue]).iloc[0]
    if r >= MIN_R and others["unrelated_closer"] < NOT_SPECIFIC:
        return []
    message = (
        f"The experiment is not close to {disease} in particular (r = {r:.2f}, and "
        f"{others['unrelated_r']:.2f} with {others['unrelated_disease']}), so what carries over "
        "may be common to many diseases."
    )
    return [WarningNote("NOT_SPECIFIC", message)]

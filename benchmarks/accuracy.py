"""The tables of docs/accuracy.md, from the real studies."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from benchmarks.measure import DATA, print_header, print_row
from orthocast.runner import EVERY_CORE
from orthocast.science.compendium import Compendium
from orthocast.science.compendium.pairing import checked_pairs
from orthocast.science.evaluation.protocol import leave_one_disease_out
from orthocast.science.evaluation.results import Evaluation
from orthocast.science.translate.studies import Pair, view_studies
from orthocast.usecases.genesets import open_pathways
from orthocast.usecases.studies import read_pairs
from scripts.build_starter_model import public_compendium

SCORES = ["r", "overlap", "specific_r", "pathway_r"]


def scoring_pairs(compendium: Compendium, data: Path) -> list[Pair]:
    pairs = checked_pairs(read_pairs(data / "scoring_pairs.tsv"), compendium.studies)
    return view_studies(replace(compendium, pairs=pairs)).pairs


def score_public_pairs(compendium: Compendium, data: Path, *, full: bool = False) -> Evaluation:
    """Models learn as the starter does, and are scored on every pair that the studies allow."""
    return leave_one_disease_out(
        view_studies(compendium),
        scoring_pairs(compendium, data),
        full=full,
        seed=0,
        pathways=open_pathways("hallmark", compendium.orthologs).members if full else None,
        runner=EVERY_CORE,
    )


def show(table: pd.DataFrame) -> None:
    print_header(*table.columns)
    for row in table.round(3).itertuples(index=False):
        print_row(*map(str, row))


def with_intervals(table: pd.DataFrame, *labels: str) -> pd.DataFrame:
    def cells(score: str) -> list[str]:
        figures = table[[score, f"{score}_low", f"{score}_high"]].to_numpy()
        return ["{:.3f} ({:.3f} to {:.3f})".format(*row) for row in figures]

    return table[list(labels)].assign(**{score: cells(score) for score in SCORES})


def main() -> None:
    evaluation = score_public_pairs(public_compendium(DATA), DATA, full=True)
    document = evaluation.document()
    show(with_intervals(evaluation.summary(), "design", "predictor"))
    show(with_intervals(evaluation.differences(), "design", "predictor", "over"))
    show(pd.DataFrame(document["species"]).query("predictor in ['animal', 'ensemble']"))
    by_disease = evaluation.frame().pivot_table("r", ["design", "disease"], "predictor").round(2)
    columns = ["animal", "ensemble", "tissue_average", "ensemble_disease_other"]
    show(by_disease[columns].sort_values(["design", "ensemble"], ascending=False).reset_index())
    rates = ["tp_fraction", "sensitivity", "specificity"]
    show(evaluation.thresholds().groupby("predictor", sort=False)[rates].mean().reset_index())
    for name in "performance_classes", "putative_genes", "same_species_ceiling":
        show(pd.DataFrame(document[name]))
    for trust in document, document["disease_other"]:
        show(pd.DataFrame(trust["direction"]["bands"]))
        show(pd.DataFrame(trust["applicability"].pop("verdicts")))
        del trust["applicability"]["pairs"]
        print(trust["intervals"], trust["applicability"])
    animals = evaluation.verdicts.drop_duplicates("animal")
    inferred = animals[animals["inferred_tissue"] != ""]
    right = (inferred["inferred_tissue"] == inferred["tissue"]).sum()
    print(f"\nTissue inferred for {len(inferred)} of {len(animals)} animals, {right} rightly.")


if __name__ == "__main__":
    main()

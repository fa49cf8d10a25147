"""The paper's hold-out test: the share of hidden known pairs in the top 5%, round by round.

python -m benchmarks.matching_holdout
"""

from dataclasses import replace

import numpy as np
import pandas as pd

import orthocast
from benchmarks.matching_accuracy import labels, signatures
from benchmarks.measure import DATA, print_header, print_row
from orthocast.runner import EVERY_CORE
from orthocast.science.matching.cotraining import MAX_ROUNDS, rounds
from orthocast.science.matching.suggestions import cotraining_problem

FOLDS = 10


def studies():
    """The contrasts with a title, described by their title and summary alone."""
    folder = DATA / "studies"
    compendium = orthocast.build_compendium(folder / "studies.tsv", pairs=folder / "pairs.tsv")
    table = pd.read_csv(folder / "studies.tsv", sep="\t", index_col="id")
    described = table.loc[compendium.studies["id"]].reset_index()
    symbols = compendium.orthologs["human_entrez"].astype(str)
    records = described[["id", "species", "title", "summary"]].assign(
        profile=[dict(zip(symbols, row.tolist(), strict=True)) for row in compendium.effect]
    )
    return orthocast.build_index(
        records, pairs=compendium.pairs.rename(columns={"animal": "mouse"})
    ), table["disease"]


def same_label_signatures():
    records = signatures()[["id", "species", "accession"]].assign(
        label=lambda r: r["id"].map(labels())
    )
    mouse, human = (records[records["species"] == species] for species in ("mouse", "human"))
    pairs = mouse.merge(human, on="label").query("accession_x != accession_y")
    pairs = pairs.rename(columns={"id_x": "mouse", "id_y": "human"})
    index = orthocast.build_index(signatures())
    return replace(index, pairs=pairs[["mouse", "human"]]), labels()


def hold_out(name, index, diseases) -> None:
    """Whole diseases are hidden, a tenth at a time. A settled run keeps its last round."""
    views, mouse, _, known = cotraining_problem(index)
    disease = pd.factorize(index.records["id"].take(mouse[known[0]]).map(diseases), sort=True)[0]
    found = np.zeros((MAX_ROUNDS, 3, known.shape[1]))
    for fold in np.unique(disease % FOLDS):
        hidden = disease % FOLDS == fold
        for number, now in enumerate(rounds(views, known[:, ~hidden], runner=EVERY_CORE)):
            judges = (now.expression, now.text, now)
            found[number:, :, hidden] = [judge.matches(known[:, hidden]) for judge in judges]
    print(f"\n{name}: {known.shape[1]} pairs, {disease.max() + 1} diseases")
    print_header("round", "expression", "text", "both")
    for number, shares in enumerate(found.mean(axis=2), 1):
        print_row(number, *(f"{share:.3f}" for share in shares))


if __name__ == "__main__":
    hold_out("Studies", *studies())
    hold_out("Signatures", *same_label_signatures())

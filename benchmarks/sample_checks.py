"""How many swapped labels the sample checks catch, and how often they speak up without one.

Every real matrix is checked as it is, and with up to twenty pairs of samples swapped in turn. The
labels as published are taken to be right, so a false alarm may yet be a mild or mislabelled case.
"""

from itertools import product

import numpy as np
import pandas as pd

from benchmarks.measure import DATA, print_header, print_row
from orthocast.notes import WarningNote
from orthocast.science.arrays import Floats, Ints
from orthocast.science.dataset import Contrast
from orthocast.science.effects.contrast import choose_contrast
from orthocast.science.effects.design import two_group_design
from orthocast.science.effects.moderated import moderated_t
from orthocast.science.effects.preparation import prepare
from orthocast.science.effects.quality import comparable_genes, sample_quality, separation
from orthocast.science.effects.significance import p_to_q
from orthocast.science.genes import resolve
from orthocast.usecases.effects import open_dataset
from orthocast.usecases.genes import gene_table

SWAPS = 20
STRONG = 100  # genes at q < 0.05


def check(genes: tuple[Floats, Floats], contrast: Contrast, order: Ints) -> pd.DataFrame:
    quality = pd.DataFrame(sample_quality(genes[0][order], genes[1][order], contrast))
    return quality.eval("nearer = distance_other < distance_own").assign(
        swapped=quality["flag"] == "swapped", warned=isinstance(separation(quality), WarningNote)
    )


def study(file: str) -> dict[str, float]:
    matrix = open_dataset(DATA / "studies" / file).values
    contrast = choose_contrast(list(matrix))
    design, _ = two_group_design(contrast)
    samples = [*contrast.case, *contrast.control]
    prepared = prepare(matrix, resolve(matrix.index, gene_table()), samples, design.groups)
    [test] = moderated_t(prepared.values, design, prepared.libraries)
    genes = comparable_genes(prepared.values, design)  # the same genes after any swap
    everyone = np.arange(len(samples))
    sound = check(genes, contrast, everyone)
    pairs = list(product(everyone[design.groups == 0], everyone[design.groups == 1]))
    found = []
    for pair in np.random.default_rng(0).permutation(pairs)[:SWAPS]:
        order = everyone.copy()
        order[pair] = pair[::-1]
        two = check(genes, contrast, order).iloc[pair]
        found.append(
            (two["nearer"].any(), two["nearer"].all(), two["swapped"].all(), two["warned"].any())
        )
    either, both, called, warned = np.mean(found, axis=0)
    return {
        "genes": np.count_nonzero(p_to_q(test.pvalue) < 0.05),
        "swaps with a sample named": either,
        "swaps with both named": both,
        "swaps called probable": called,
        "swaps with a warning": warned,
        "unswapped samples named": sound["nearer"].mean(),
        "unswapped studies with a sample named": sound["nearer"].any(),
        "unswapped studies with a warning": sound["warned"].any(),
        "unswapped studies with a probable swap": sound["swapped"].any(),
        "studies with false replicates named": len(prepared.notes) > 1,
    }


def main() -> None:
    studies = pd.read_csv(DATA / "studies" / "studies.tsv", sep="\t").query("kind == 'matrix'")
    table = pd.DataFrame(map(study, studies["file"]))
    parts = {"all": table, "strong": table[table.pop("genes") >= STRONG]}
    parts["strong mouse"] = parts["strong"][
        (studies["species"] == "mouse").to_numpy()[parts["strong"].index]
    ]
    print_header("share of", *(f"{name} ({len(part)})" for name, part in parts.items()))
    for measure in table:
        print_row(measure, *(f"{part[measure].mean():.1%}" for part in parts.values()))


if __name__ == "__main__":
    main()

"""Gene sets over the genes of `tests.experiments`, two of which are known to move."""

import numpy as np
import pandas as pd

from orthocast.science.pathways.sets import gather_sets
from tests.experiments import UP, symbols

GENES, SIZE = 1500, 30


def gene_sets(species="human"):
    genes = symbols(3200, species)
    still = {f"still {n}": genes[1000 + 50 * n :][:50] for n in range(10)}
    return {"up": genes[:40], "down": genes[UP : UP + 40], **still}


def write_gmt(path, sets):
    path.write_text("".join("\t".join([name, "", *genes]) + "\n" for name, genes in sets.items()))
    return path


def blocks(count):
    """Set n holds the nth block of `SIZE` genes."""
    names = pd.Index([f"set {n}" for n in range(count)])
    return gather_sets(names, np.full(count, SIZE), np.arange(count * SIZE), GENES)


def shifted(*shifts, seed=0):
    """Normal scores, with the first blocks moved."""
    scores = np.random.default_rng(seed).normal(size=GENES)
    scores[: SIZE * len(shifts)] += np.repeat(shifts, SIZE)
    return scores

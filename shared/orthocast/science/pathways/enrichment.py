"""The gene sets of the animal beside those of the prediction."""

import numpy as np
import pandas as pd

from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.dataset import Species
from orthocast.science.effects.significance import p_to_q
from orthocast.science.pathways.camera import PREDICTION_CORRELATION, gene_scores, set_tests
from orthocast.science.pathways.sets import Pathways
from orthocast.science.scoring.thresholds import putative_genes

QVALUE = 0.05
LEADING_GENES = 15

GAINED = "only after translation"


def enrich(
    table: pd.DataFrame,
    changed: Floats,
    pathways: Pathways,
    *,
    animal: Species,
    has_signal: bool,
) -> pd.DataFrame:
    """A row per set, the strongest in the prediction first. The sets are over the rows of `table`.

    `changed` has the experiment's `change_pvalues`. They bound the prediction's tests too, because
    a prediction made from noise is as orderly as any other.
    """
    effect, prediction = table[f"{animal}_effect"].to_numpy(), table["prediction"].to_numpy()
    scores = gene_scores(table[f"{animal}_log2fc"].to_numpy(), effect)
    before = set_tests(scores, pathways, changed)
    after = set_tests(prediction, pathways, changed, PREDICTION_CORRELATION)
    putative = putative_genes(prediction, effect)
    found, putative_pvalue = over_representation(putative, pathways)
    parts = table.filter(["typical", "specific"])
    enriched = pd.DataFrame(
        {
            "pathway": pathways.names,
            "genes": pathways.sizes,
            "status": _status(before, after, animal) if has_signal else "",
            **{f"{animal}_{name}": before[name] for name in before},
            **{f"prediction_{name}": after[name] for name in after},
            **{str(name): pathways.means(parts[name].to_numpy()) for name in parts},
            "putative": found,
            "putative_expected": pathways.sizes * putative.mean(),
            "putative_pvalue": putative_pvalue,
            # The hypergeometric test takes genes to be independent, so it cannot stand alone.
            "putative_qvalue": p_to_q(np.maximum(putative_pvalue, after["pvalue"].to_numpy())),
            "leading_genes": _leading_genes(table, pathways, after["nes"].to_numpy() >= 0),
        }
    )
    order = np.argsort(-np.abs(after["nes"].to_numpy()), kind="stable")
    return enriched.take(order).reset_index(drop=True)


def over_representation(chosen: Mask, pathways: Pathways) -> tuple[Ints, Floats]:
    """How many of each set's genes are `chosen`, and the hypergeometric chance of so many."""
    log_factorial = np.append(0, np.log(np.arange(1, len(chosen) + 1)).cumsum())

    def log_ways(n: int, k: Ints) -> Floats:
        ways = log_factorial[n] - log_factorial[k] - log_factorial[n - k]
        return np.where(k <= n, ways, -np.inf)

    found, total = pathways.sums(chosen).astype(np.int64), int(chosen.sum())
    # A set's entries stand for the counts that it could have, from 1 to its size.
    count, size = pathways.places, pathways.sizes[pathways.sets]
    ways = log_ways(total, count) + log_ways(len(chosen) - total, size - count)
    chance = np.exp(ways - log_ways(len(chosen), pathways.sizes)[pathways.sets])
    tail = np.add.reduceat(chance * (count >= found[pathways.sets]), pathways.starts)
    return found, np.where(found > 0, np.minimum(tail, 1), 1)


def _status(before: pd.DataFrame, after: pd.DataFrame, animal: Species) -> list[str]:
    old, new = (np.sign(tests["nes"]) * (tests["qvalue"] < QVALUE) for tests in (before, after))
    cases = {
        "both": old * new > 0,
        "reversed": old * new < 0,
        GAINED: new != 0,
        f"only in the {animal}": old != 0,
    }
    return list(np.select(list(cases.values()), list(cases), "").tolist())


def _leading_genes(table: pd.DataFrame, pathways: Pathways, is_up: Mask) -> list[str]:
    """The genes of each set whose predictions go furthest its way."""
    prediction = table["prediction"].to_numpy()
    steps = np.arange(LEADING_GENES)
    places = np.where(is_up[:, None], pathways.sizes[:, None] - 1 - steps, steps)
    genes = pathways.sorted_genes(prediction)[pathways.starts[:, None] + places]
    agrees = prediction[genes] * np.where(is_up, 1, -1)[:, None] > 0
    symbols = np.where(agrees, table["human_symbol"].to_numpy()[genes], "")
    return [" ".join(row).rstrip() for row in symbols.tolist()]

"""Animal-human pairs of an index's records that are not yet known."""

from functools import partial

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.runner import Runner
from orthocast.science.arrays import Floats, Ints
from orthocast.science.dataset import ANIMALS, animal_name
from orthocast.science.matching.blocks import Scorer, best_pairs, map_rows
from orthocast.science.matching.candidates import Candidates
from orthocast.science.matching.cotraining import Views, cotrain
from orthocast.science.matching.index import Index
from orthocast.science.matching.records import signatures
from orthocast.science.matching.search import joint_scores
from orthocast.science.matching.sparse import weighted_unit_rows


def suggest_by_default_score(index: Index, *, top: int, runner: Runner) -> pd.DataFrame:
    """The pairs that `search` scores highest, with the animal record as its query."""
    animal, human = _sides(index.frame(), "records")
    score = partial(_default_scores, index.select(animal), index.select(human))
    return _new_pairs(index, score, animal, human, top, runner)


def suggest_by_cotraining(index: Index, *, top: int, runner: Runner) -> pd.DataFrame:
    """The paper's matches: the pairs on which both views agree after co-training."""
    views, animal, human, known = cotraining_problem(index)
    number, last = cotrain(views, known, runner=runner)
    pairs = _new_pairs(index, last.agreed_scores, animal, human, top, runner)
    pairs.attrs["notes"] = [
        f"Co-training began with {known.shape[1]:,} known pairs and ended at round {number} with "
        f"{last.examples:,} examples and {last.dimension} text dimensions."
    ]
    return pairs


def nearest_partners(index: Index, *, runner: Runner) -> Ints:
    """(2, pairs): each animal row with expression, and the human one that it matches best."""
    records = index.frame()
    animal, human = _sides(records[records["genes"] > 0], "records with expression")
    score = partial(_default_scores, index.select(animal), index.select(human))
    best = map_rows(
        "Matching records", partial(_best_column, score), len(animal), len(human), runner
    )
    return np.array([animal, human[best]])


def _best_column(score: Scorer, block: slice) -> Ints:
    best: Ints = joint_scores(*score(block)).argmax(axis=1)
    return best


def cotraining_problem(index: Index) -> tuple[Views, Ints, Ints, Ints]:
    """Views of the records with text and expression, their rows, and the known pairs among them."""
    records = index.frame()
    complete = records[(records["terms"] > 0) & (records["genes"] > 0)]
    animal, human = _sides(complete, "records with both text and expression")
    known = index.known_rows()
    known = known[:, np.isin(known, complete.index).all(axis=0)]
    if not known.size:
        raise InputError(
            "NO_KNOWN_PAIRS",
            "Co-training needs known pairs with text and expression on both sides; give `pairs`.",
        )
    views = Views.of(index.terms.matrix, index.profiles.matrix, animal, human)
    return views, animal, human, np.array(list(map(np.searchsorted, (animal, human), known)))


def _sides(records: pd.DataFrame, what: str) -> tuple[Ints, Ints]:
    animal, human = (
        records.index[records["species"].isin(side)].to_numpy() for side in (ANIMALS, ["human"])
    )
    if not (len(animal) and len(human)):
        raise InputError(
            "ONE_SPECIES",
            f"Pairs need both sides; the index has {len(animal):,} animal and {len(human):,} "
            f"human {what}.",
        )
    return animal, human


def _default_scores(animal: Candidates, human: Candidates, block: slice) -> tuple[Floats, Floats]:
    text = human.text_scores(
        animal.weighted_terms[block], animal.topics[block], animal.sentences[block]
    )
    queries = signatures(animal.profiles.matrix[block])
    expression = human.expression_scores(weighted_unit_rows(queries, human.gene_weights))
    text[~animal.has_text[block]] = text[:, ~human.has_text] = np.nan
    expression[~animal.has_profile[block]] = expression[:, ~human.has_profile] = np.nan
    return text, expression


def _within_disease(
    score: Scorer, animal: Ints, human: Ints, block: slice
) -> tuple[Floats, Floats]:
    """A compendium refuses a pair of two diseases. An unknown disease, -1, may be any."""
    text, expression = score(block)
    own = animal[block, None]
    mixed = (own != human) & (own >= 0) & (human >= 0)
    text[mixed] = expression[mixed] = np.nan
    return text, expression


def _new_pairs(
    index: Index, score: Scorer, animal: Ints, human: Ints, top: int, runner: Runner
) -> pd.DataFrame:
    diseases = pd.factorize(index.records["disease"].replace("", None))[0]
    score = partial(_within_disease, score, diseases[animal], diseases[human])
    found = best_pairs(score, (len(animal), len(human)), top=top + len(index.pairs), runner=runner)
    a = index.records.take(animal[found["animal"]]).reset_index(drop=True)
    b = index.records.take(human[found["human"]]).reset_index(drop=True)
    pairs = found.assign(
        animal=a["id"], human=b["id"], animal_title=a["title"], human_title=b["title"]
    )
    pairs.insert(0, "disease", b["disease"].where(b["disease"] != "", a["disease"]))
    known = pd.MultiIndex.from_frame(pairs[["animal", "human"]]).isin(
        pd.MultiIndex.from_frame(index.pairs)
    )
    name = animal_name(index.records["species"].take(animal))
    pairs = pairs.rename(columns={"animal": name, "animal_title": f"{name}_title"})
    return pairs[~known].head(top).reset_index(drop=True)

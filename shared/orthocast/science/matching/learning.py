"""Learning a lexicon from titles and summaries. No label or list of diseases is used.

- A term's weight is its IDF, times the square roots of how often it passes from a summary to its
  title, and of how often it follows a phrase such as "patients with".
- Term vectors are learnt so that a title picks out its own summary from a batch, once their shared
  terms are removed. A text's topic is the weighted sum of its terms' vectors.
- A gene's vector is the mean topic of the abstracts that name it.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pandas as pd

from orthocast.provenance import Provenance
from orthocast.science.arrays import Floats, Ints
from orthocast.science.matching.lexicon import Lexicon, dampened
from orthocast.science.matching.sparse import Sparse, rows_holding, unit_rows, weighted_unit_rows
from orthocast.science.matching.words import STOP_WORDS, count_terms, count_words, plain, spellings

MIN_ABSTRACTS = 4  # that use a term, for it to have a vector
DIMENSIONS = 192
EPOCHS = 8
BATCH = 1024
TEMPERATURE = 0.09
STEP = 0.02
GENE_PRIOR = 5  # abstracts on no topic that are added to each gene's own

# Phrases that the name of a condition tends to follow.
_CONDITION = re.compile(
    r"(?:(?:patients?|subjects|individuals|children|women|diagnosed|infected) with"
    r"|models? (?:of|for)|(?:pathogenesis|pathophysiology|progression) of|suffering from)"
    r" ((?:[\w'-]+ ?){1,4})"
)


def learn_lexicon(
    titles: Sequence[str], summaries: Sequence[str], genes: "pd.Index[str]", *, seed: int = 0
) -> Lexicon:
    """Weights and vectors for the terms of the abstracts, and vectors for the `genes` they name."""
    texts = [f"{title}. {summary}" for title, summary in zip(titles, summaries, strict=True)]
    size = len(texts)
    counts = count_terms([*titles, *summaries, *map(_conditions, texts)])
    common = rows_holding(counts.matrix[:size] + counts.matrix[size : 2 * size]) >= MIN_ABSTRACTS
    terms, matrix = counts.names[common], counts.matrix[:, common]
    title, summary, condition = (matrix[at : at + size] for at in (0, size, 2 * size))

    # Each array has one more entry, for a term that no abstract uses.
    uses, in_summary, in_both, as_condition = (
        np.append(rows_holding(part), 0)
        for part in (title + summary, summary, title * summary, condition)
    )
    reaches_title = (in_both + 0.6) / (in_summary + 3)
    names_condition = (as_condition + 0.2) / (uses + 10)
    salience = np.log((size + 1) / (uses + 1)) * np.sqrt(reaches_title)
    weights = salience * np.sqrt(names_condition)

    # A title must find its summary without their shared terms, so related terms have to meet.
    halves = (title, summary - summary * (title > 0))
    left, right = (weighted_unit_rows(dampened(half), salience) for half in halves)
    vectors = _contrast(left, right, np.random.default_rng(seed))
    topics = unit_rows(weighted_unit_rows(dampened(title + summary), weights) @ vectors)

    words = count_words(texts)
    spelling = spellings(
        words.names[np.argsort(-rows_holding(words.matrix), kind="stable")].tolist()
    )
    named = words.names.str.upper().isin(genes)
    mentions = (words.matrix[:, named] > 0).T
    gene_vectors = mentions @ (topics - topics.mean(axis=0))
    return Lexicon(
        terms=pd.DataFrame({"term": terms, "word": terms.map(spelling), "weight": weights[:-1]}),
        term_vectors=_quantised(vectors),
        rare_weight=float(weights[-1]),
        genes=pd.DataFrame({"name": words.names[named].str.upper()}),
        gene_vectors=_quantised(gene_vectors / (mentions.sum(axis=1)[:, None] + GENE_PRIOR)),
        provenance=Provenance(parameters={"abstracts": size}, seed=seed),
    )


def _conditions(text: str) -> str:
    phrases = (plain(phrase).split() for phrase in _CONDITION.findall(text.lower()))
    return " ".join(word for p in phrases for word in takewhile(lambda w: w not in STOP_WORDS, p))


def _contrast(left: Sparse, right: Sparse, random: np.random.Generator) -> Floats:
    """Term vectors whose sums tell each row's other half from the other halves in its batch.

    AdaGrad minimises the cross-entropy of softmax(cosines / TEMPERATURE), in both directions.
    """
    rows, terms = left.shape
    vectors: Floats = random.standard_normal((terms, DIMENSIONS), np.float32) * (
        0.3 / DIMENSIONS**0.5
    )
    history = np.full(terms, 1e-8, np.float32)
    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(rows), max(rows // BATCH, 1)):
            a, b = left[batch], right[batch]
            x, y = a @ vectors, b @ vectors
            odds = np.exp(unit_rows(x) @ unit_rows(y).T / TEMPERATURE)
            error = odds / odds.sum(axis=0) + odds / odds.sum(axis=1, keepdims=True)
            error[np.diag_indices(len(batch))] -= 2
            gradient = a.T @ _before_scaling(error @ unit_rows(y), x)
            gradient += b.T @ _before_scaling(error.T @ unit_rows(x), y)
            history += np.mean(gradient**2, axis=1)
            vectors -= STEP * gradient / np.sqrt(history)[:, None]
    return vectors


def _before_scaling(gradient: Floats, rows: Floats) -> Floats:
    """From a gradient at `unit_rows(rows)` to the gradient at `rows`."""
    units = unit_rows(rows)
    across: Floats = gradient - units * np.sum(gradient * units, axis=1, keepdims=True)
    across /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6
    return across


def _quantised(vectors: Floats) -> Ints:
    """Only directions are compared, so the scale need not be kept."""
    scaled: Floats = np.rint(vectors * (127 / np.abs(vectors).max(initial=1e-12)))
    return scaled.astype(np.int8)

"""The paper's co-training: pairs on which the two views agree become examples for both.

After Wise et al. (2012), on the records that have both text (`lsa`) and expression (`metric`, over
the 500 genes that vary most in both species). The paper leaves the metric's details to an earlier
one, so that is our reading. With a validation split, the last round is the one before the first
that recovers fewer of the pairs set aside.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice
from operator import add
from typing import Self

import numpy as np

from orthocast.errors import InputError
from orthocast.runner import Runner
from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.matching import metric
from orthocast.science.matching.blocks import shards
from orthocast.science.matching.lsa import Lsa, latent_coordinates
from orthocast.science.matching.search import MIN_SHARED_GENES
from orthocast.science.matching.sparse import Sparse

TEACHING_SHARE = 0.01  # a pair in this top share of both views becomes an example
MATCHING_SHARE = 0.05  # and in this share, a match
MAX_ROUNDS = 10
MIN_PAIRS_TO_VALIDATE = 25  # of which a fifth are set aside
CUTOFF_PAIRS = 2**22  # past this many pairs, the shares' cutoffs come from an even sample
PAIRS_AT_ONCE = 2048


@dataclass(frozen=True)
class Views:
    """What the rounds share. A set of pairs is an array (2, pairs) of animal and human rows."""

    lsa: Lsa
    animal_ranks: Ints
    human_ranks: Ints
    all_counts: Floats

    @classmethod
    def of(cls, terms: Sparse, profiles: Sparse, animal: Ints, human: Ints) -> Self:
        """From the `animal` and `human` rows of term counts and profiles."""
        genes = metric.variable_genes(profiles[animal], profiles[human])
        if len(genes) < MIN_SHARED_GENES:
            raise InputError(
                "TOO_FEW_SHARED_GENES",
                f"{len(genes)} genes vary in both species; co-training needs {MIN_SHARED_GENES}.",
            )
        a, b = (metric.rank_genes(profiles[rows][:, genes].toarray()) for rows in (animal, human))
        coordinates = latent_coordinates(terms[np.concatenate([animal, human])])
        return cls(
            Lsa.of(*np.split(coordinates, [len(animal)])), a, b, metric.all_pair_counts(a, b)
        )


@dataclass(frozen=True)
class View:
    """A pair's score is the product of its rows. The cutoffs begin the two top shares."""

    animal: Floats
    human: Floats
    teaching_cutoff: float
    matching_cutoff: float

    @classmethod
    def of(cls, animal: Floats, human: Floats) -> Self:
        stride = -(-len(animal) * len(human) // CUTOFF_PAIRS)
        shuffled = np.random.default_rng(0).permutation(len(human))  # partners are often in step
        sample = [
            (animal[at::stride] @ human[shuffled[at::stride]].T).ravel() for at in range(stride)
        ]
        shares = np.array([TEACHING_SHARE, MATCHING_SHARE])
        cutoffs = np.quantile(np.concatenate(sample), 1 - shares, overwrite_input=True)
        return cls(animal, human, *cutoffs.tolist())

    def scores(self, block: slice) -> Floats:
        return self.animal[block] @ self.human.T

    def matches(self, pairs: Ints) -> Mask:
        scores: Floats = np.einsum("ij,ij->i", self.animal[pairs[0]], self.human[pairs[1]])
        return scores >= self.matching_cutoff


@dataclass(frozen=True)
class Round:
    """The two views, as learnt from a number of `examples`."""

    text: View
    expression: View
    dimension: int
    examples: int

    def matches(self, pairs: Ints) -> Mask:
        return self.text.matches(pairs) & self.expression.matches(pairs)

    def agreed_scores(self, block: slice) -> tuple[Floats, Floats]:
        """Each view's scores for the matches, and NaN for every other pair."""
        text, expression = self.text.scores(block), self.expression.scores(block)
        apart = (text < self.text.matching_cutoff) | (expression < self.expression.matching_cutoff)
        text[apart] = expression[apart] = np.nan
        return text, expression


@dataclass(frozen=True)
class _Examples:
    """All that the views learn from a set of pairs, in a size that does not grow with the set."""

    size: int
    rank_counts: Ints
    cosine_sums: Floats

    def __add__(self, other: "_Examples") -> "_Examples":
        return _Examples(
            self.size + other.size,
            self.rank_counts + other.rank_counts,
            self.cosine_sums + other.cosine_sums,
        )


def cotrain(views: Views, known: Ints, *, runner: Runner) -> tuple[int, Round]:
    """The last round and its number. With enough known pairs, a validation split may stop early."""
    limit = MAX_ROUNDS
    if known.shape[1] >= MIN_PAIRS_TO_VALIDATE:
        shuffled = np.random.default_rng(0).permutation(known, axis=1)
        validation, training = np.split(shuffled, [known.shape[1] // 5], axis=1)
        best = 0
        for number, trial in enumerate(rounds(views, training, runner=runner)):
            if (recovered := int(trial.matches(validation).sum())) < best:
                limit = number
                break
            best = recovered
    numbered = enumerate(islice(rounds(views, known, runner=runner), limit), 1)
    return reduce(lambda _, later: later, numbered)


def rounds(views: Views, known: Ints, *, runner: Runner) -> Iterator[Round]:
    """Rounds until the examples stop changing. The first learns from the known pairs alone."""
    examples = given = _summarise(views, known)
    work = shards(len(views.animal_ranks), len(views.human_ranks))
    for number in range(1, MAX_ROUNDS + 1):
        yield (latest := _learn(views, examples))
        if number == MAX_ROUNDS:
            return
        find = partial(_agreed_examples, views, latest, known)
        grown = sum(runner.map(f"Co-training, round {number}", find, work), given)
        if np.array_equal(grown.rank_counts, examples.rank_counts):
            return
        examples = grown


def _learn(views: Views, examples: _Examples) -> Round:
    dimension = views.lsa.best_dimension(examples.cosine_sums / examples.size)
    weights = metric.learn_weights(examples.rank_counts, views.all_counts)
    return Round(
        View.of(*views.lsa.factors(dimension)),
        View.of(*metric.factors(weights, views.animal_ranks, views.human_ranks)),
        dimension,
        examples.size,
    )


def _agreed_examples(views: Views, latest: Round, known: Ints, blocks: list[slice]) -> _Examples:
    def in_block(block: slice) -> _Examples:
        agreed = latest.text.scores(block) > latest.text.teaching_cutoff
        agreed &= latest.expression.scores(block) > latest.expression.teaching_cutoff
        animal, human = known[:, (block.start <= known[0]) & (known[0] < block.stop)]
        agreed[animal - block.start, human] = False
        animal, human = np.nonzero(agreed)
        return _summarise(views, np.array([animal + block.start, human]))

    return reduce(add, map(in_block, blocks))


def _summarise(views: Views, pairs: Ints) -> _Examples:
    parts = (
        _Examples(
            len(animal),
            metric.pair_counts(views.animal_ranks[animal], views.human_ranks[human]),
            views.lsa.cosine_sums(animal, human),
        )
        for animal, human in np.array_split(pairs, 1 + pairs.shape[1] // PAIRS_AT_ONCE, axis=1)
    )
    return reduce(add, parts)

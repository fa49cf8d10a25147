"""What words and genes say of an experiment's topic. A topic is a vector of length 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from orthocast.provenance import Provenance
from orthocast.science.arrays import Floats, Ints
from orthocast.science.matching.sparse import (
    NamedMatrix,
    Sparse,
    labels,
    realign,
    unit_rows,
    weighted_unit_rows,
    with_values,
)


@dataclass(frozen=True)
class Lexicon:
    """Parameters that `learn_lexicon` fits to unlabelled abstracts. The vectors are int8."""

    terms: pd.DataFrame  # `term word weight`; `word` is the term's usual spelling
    term_vectors: Ints  # (terms, dimensions)
    rare_weight: float  # the weight of any other term
    genes: pd.DataFrame  # `name`
    gene_vectors: Ints  # (genes, dimensions)
    provenance: Provenance

    def __post_init__(self) -> None:
        width = self.term_vectors.shape[-1]
        found = (
            list(self.terms),
            list(self.genes),
            self.term_vectors.shape,
            self.gene_vectors.shape,
        )
        columns = (["term", "word", "weight"], ["name"])
        if found != (*columns, (len(self.terms), width), (len(self.genes), width)):
            raise ValueError("the lexicon's tables and vectors disagree")

    def places(self, terms: "pd.Index[str]") -> Ints:
        """The row of each term, or -1."""
        return self._terms.get_indexer(terms)

    def weights(self, terms: "pd.Index[str]") -> Floats:
        weights: Floats = self._weights[self.places(terms)]
        return weights

    def weigh(self, counts: NamedMatrix) -> Sparse:
        """Rows of length 1, in which a term has its weight times 1 + log(count)."""
        return weighted_unit_rows(dampened(counts.matrix), self.weights(counts.names))

    def topics(self, weighted: Sparse, terms: "pd.Index[str]") -> Floats:
        """The topic of each row of weighted terms."""
        return unit_rows(weighted @ self.vectors(terms))

    def vectors(self, terms: "pd.Index[str]") -> Floats:
        """(terms, dimensions), with zeros for a term that the lexicon lacks."""
        places = self.places(terms)
        vectors: Floats = self.term_vectors[places].astype(np.float32)
        vectors[places < 0] = 0
        return vectors

    def gene_topics(self, signatures: Sparse, genes: "pd.Index[str]") -> Floats:
        """What is written about the genes of each row, whichever way they moved. Not scaled."""
        known = realign(abs(signatures), self._genes.get_indexer(genes), len(self.genes))
        topics: Floats = known @ self.gene_vectors
        return topics

    @cached_property
    def _terms(self) -> "pd.Index[str]":
        return labels(self.terms["term"])

    @cached_property
    def _genes(self) -> "pd.Index[str]":
        return labels(self.genes["name"])

    @cached_property
    def _weights(self) -> Floats:
        return np.append(self.terms["weight"].to_numpy(), self.rare_weight)  # at -1


def dampened(counts: Sparse) -> Sparse:
    return with_values(counts, 1 + np.log(counts.data))

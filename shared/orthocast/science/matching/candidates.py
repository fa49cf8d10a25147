"""The records that a search ranks, in the form in which they are compared."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.matching.lexicon import Lexicon
from orthocast.science.matching.records import signatures
from orthocast.science.matching.sparse import (
    NamedMatrix,
    Sparse,
    rows_holding,
    unit_rows,
    weighted_unit_rows,
)

TERM_SHARE = 0.25  # of the offline text score; the rest is the topics'
SENTENCE_SHARE = 0.35  # of the text score, where there is an encoder
NEIGHBOURS = 100
MIN_EXAMPLES = 30
DIRECTIONLESS_SHARE = 0.4  # which genes move, whichever way, tells the tissue


@dataclass(frozen=True)
class Candidates:
    """All but `lexicon` have a row per record. What a search needs is made on first use."""

    records: pd.DataFrame
    terms: NamedMatrix  # counts
    topics: Floats
    sentences: Floats
    profiles: NamedMatrix
    lexicon: Lexicon

    @cached_property
    def has_text(self) -> Mask:
        return np.diff(self.terms.starts) > 0

    @cached_property
    def has_profile(self) -> Mask:
        return np.diff(self.profiles.starts) > 0

    @cached_property
    def weighted_terms(self) -> Sparse:
        return self.lexicon.weigh(self.terms)

    @cached_property
    def postings(self) -> Sparse:
        """(terms, records): a query reads only the rows of its own terms."""
        return self.weighted_terms.T.tocsr()

    @cached_property
    def gene_weights(self) -> Floats:
        """A gene that is in many signatures says little of any one."""
        rarity: Floats = (self.has_profile.sum() + 2) / (rows_holding(self._unweighted) + 1)
        return np.log(rarity)

    @cached_property
    def signatures(self) -> Sparse:
        return weighted_unit_rows(self._unweighted, self.gene_weights)

    @cached_property
    def _unweighted(self) -> Sparse:
        return signatures(self.profiles.matrix)

    @cached_property
    def examples(self) -> Ints:
        """The records that show what text goes with what expression, if there are enough."""
        both = np.flatnonzero(self.has_text & self.has_profile)
        return both if len(both) >= MIN_EXAMPLES else both[:0]

    def text_scores(self, terms: Sparse, topics: Floats, sentences: Floats) -> Floats:
        """(queries, records): a weighted mean of the cosines of the three encodings."""
        scores: Floats = ((1 - TERM_SHARE) * topics) @ self.topics.T
        scores += TERM_SHARE * (terms @ self.postings).toarray()
        if self.sentences.shape[1]:
            scores += SENTENCE_SHARE * (sentences @ self.sentences.T - scores)
        return scores

    def expression_scores(self, queries: Sparse) -> Floats:
        """(queries, records): the cosines of weighted signatures."""
        scores: Floats = (self.signatures @ queries.T).T.toarray()
        return scores

    def topic_scores(self, query: Sparse) -> Floats:
        """How near each record's text is to the topic that one weighted signature suggests.

        Two guesses at that topic are added: kernel ridge regression on the most similar examples,
        and what the lexicon has read of the query's genes. Both are departures from the examples'
        mean. A record without text scores 0.
        """
        known, topics, lexicon = self._example_signatures, self._departures, self.lexicon
        likeness = _kernel(known, query)[:, 0]
        nearest = np.argsort(-likeness, kind="stable")[:NEIGHBOURS]
        gram = _kernel(known[nearest], known[nearest]) + np.eye(len(nearest))
        regressed = np.linalg.solve(gram, likeness[nearest]) @ topics[self.examples[nearest]]
        read = lexicon.gene_topics(query, self.profiles.names)[0] - self._usual_gene_topic
        guess = unit_rows(unit_rows(regressed) + unit_rows(read)).astype(np.float32)
        return np.where(self.has_text, topics @ guess, 0)

    @cached_property
    def _example_signatures(self) -> Sparse:
        return self.signatures[self.examples]

    @cached_property
    def _departures(self) -> Floats:
        return unit_rows(self.topics - self.topics[self.examples].mean(axis=0))

    @cached_property
    def _usual_gene_topic(self) -> Floats:
        known, genes = self._example_signatures, self.profiles.names
        mean: Floats = self.lexicon.gene_topics(known, genes).mean(axis=0)
        return mean


def _kernel(left: Sparse, right: Sparse) -> Floats:
    signed, directionless = left @ right.T, abs(left) @ abs(right).T
    kernel: Floats = (signed + DIRECTIONLESS_SHARE * (directionless - signed)).toarray()
    return kernel

"""The default ranking of an index's records for one query, and what explains each hit."""

from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np
import pandas as pd

from orthocast.errors import InputError
from orthocast.notes import WarningNote
from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.atlas.names import synonyms_of, usual_condition
from orthocast.science.matching.candidates import Candidates
from orthocast.science.matching.index import Encode
from orthocast.science.matching.lexicon import Lexicon
from orthocast.science.matching.records import signatures
from orthocast.science.matching.sparse import (
    NamedMatrix,
    Sparse,
    labels,
    realign,
    row_of_each_value,
    rows_holding,
    weighted_unit_rows,
    with_values,
)
from orthocast.science.matching.words import count_terms, plain, spellings, stems
from orthocast.science.tissues import usual_name
from orthocast.wording import listing

MIN_SHARED_GENES = 20
EXPRESSION_SHARE = 0.5  # of the score, when the query has both text and expression
TOPIC_SHARE = 1 / 3  # of the score, when the query has only expression
REASONS = 8  # terms or genes in each explanation


@dataclass(frozen=True)
class TextQuery:
    """Each array has one row, and `terms` has the index's columns."""

    terms: Sparse
    topics: Floats
    sentences: Floats
    spelling: dict[str, str]
    notes: list[str]


def text_query(candidates: Candidates, text: str, encode: Encode | None) -> TextQuery:
    lexicon, vocabulary = candidates.lexicon, candidates.terms.names
    if not candidates.has_text.any():
        raise InputError("NO_TEXT_IN_INDEX", "None of the records to search has text.")
    meanings = _synonyms(text, lexicon)
    notes = [f"Read {word} as {meaning}." for word, meaning in meanings.items()]
    text = " ".join([text, *meanings.values()])
    counts = count_terms([text])
    weighted = lexicon.weigh(counts)
    terms = realign(weighted, vocabulary.get_indexer(counts.names), len(vocabulary))
    topics = lexicon.topics(weighted, counts.names)
    if not topics.any() and not (terms @ candidates.postings).nnz:
        raise InputError(
            "NO_KNOWN_WORDS",
            f"The index knows no word of the text ({listing(text.split())}); "
            "describe the disease, model or tissue in English.",
        )
    sentences = encode([text]) if encode else np.empty((1, 0), np.float32)
    spelling = spellings(plain(text).split())
    listed = counts.names.isin(vocabulary[np.diff(candidates.postings.indptr) > 0])
    unknown = counts.names[~listed & (lexicon.places(counts.names) < 0)].map(spelling)
    if not encode and (dropped := [word for word in unknown if word not in meanings]):
        message = f"These words are unknown, and were dropped: {listing(dropped, 20)}."
        notes.append(WarningNote("DROPPED_WORDS", message))
    return TextQuery(terms, topics, sentences, spelling, notes)


def _synonyms(text: str, lexicon: Lexicon) -> dict[str, str]:
    """The usual names for each word that the lexicon lacks, but the atlas knows as a disease."""
    words = list(dict.fromkeys(plain(text).split()))
    unknown = compress(words, lexicon.places(labels(stems(words))) < 0)
    conditions = {word: usual_condition(word) for word in unknown}
    return {
        word: f"{condition.replace('_', ' ')}, {synonyms_of(condition)[0]}"
        for word, condition in conditions.items()
        if synonyms_of(condition)
    }


def in_tissue(candidates: Candidates, tissue: str) -> Mask:
    """The records whose text names the tissue, or has a word that means it."""
    wanted, terms, lexicon = usual_name(tissue), candidates.terms, candidates.lexicon
    known = np.flatnonzero((places := lexicon.places(terms.names)) >= 0)
    words = lexicon.terms["word"].take(places[known]).tolist()
    synonyms = known[[usual_name(word) == wanted for word in words]]
    own = count_terms([wanted]).names
    has_own = (terms.matrix[:, terms.names.isin(own)] > 0).sum(axis=1) == max(len(own), 1)
    named: Mask = has_own | (terms.matrix[:, synonyms].sum(axis=1) > 0)
    if not named.any():
        raise InputError("NO_SUCH_TISSUE", f"No record to search mentions {tissue[:80]!r}.")
    return named


def expression_query(candidates: Candidates, profile: NamedMatrix) -> Sparse:
    """The weighted signature of a profile, over the index's genes."""
    genes = candidates.profiles.names
    if not candidates.has_profile.any():
        raise InputError("NO_PROFILES_IN_INDEX", "None of the records to search has expression.")
    signature = signatures(realign(profile.matrix, genes.get_indexer(profile.names), len(genes)))
    shared = np.count_nonzero(rows_holding(candidates.signatures)[signature.indices])
    if shared < MIN_SHARED_GENES:
        raise InputError(
            "TOO_FEW_SHARED_GENES",
            f"The query shares {shared} changed genes with the records to search; "
            f"matching by expression needs {MIN_SHARED_GENES}.",
        )
    return weighted_unit_rows(signature, candidates.gene_weights)


def search(
    candidates: Candidates,
    text: TextQuery | None,
    signature: Sparse | None,
    *,
    top: int,
    opposite: bool = False,
    among: Mask | bool = True,
) -> pd.DataFrame:
    """The best `top` of the records `among` that share a view with the query."""
    nothing = np.full(len(candidates.records), np.nan, np.float32)
    by_text = by_expression = by_topic = nothing
    if text is not None:
        scores = candidates.text_scores(text.terms, text.topics, text.sentences)[0]
        score = by_text = np.where(candidates.has_text, scores, nothing)
    if signature is not None:
        by_expression = np.where(
            candidates.has_profile, candidates.expression_scores(signature)[0], nothing
        )
        score = -by_expression if opposite else by_expression
        if text is not None:
            score = joint_scores(by_text, score)
        elif len(candidates.examples) and not opposite:
            topic = candidates.topic_scores(signature)
            score = score + TOPIC_SHARE * (topic - score)
            by_topic = np.where(candidates.has_text, topic, nothing)

    hits = best_first(np.where(among, score, np.nan), top)
    records = candidates.records.take(hits)
    terms = _explain_text(candidates, hits, text) if text else ("", "")
    genes = ("", "") if signature is None else _explain_genes(candidates, hits, signature, opposite)
    return pd.DataFrame(
        {
            "id": records["id"].array,
            "score": score[hits],
            "text_score": by_text[hits],
            "expression_score": by_expression[hits],
            "title": records["title"].array,
            "species": records["species"].array,
            "accession": records["accession"].array,
            "topic_score": by_topic[hits],
            "shared_terms": terms[0],
            "related_terms": terms[1],
            "shared_up": genes[0],
            "shared_down": genes[1],
        }
    )


def joint_scores(text: Floats, expression: Floats) -> Floats:
    """A view that is missing (NaN) gives no evidence. With neither, there is no score."""
    joint = (1 - EXPRESSION_SHARE) * np.nan_to_num(text)
    joint += EXPRESSION_SHARE * np.nan_to_num(expression)
    return np.where(np.isnan(text) & np.isnan(expression), np.nan, joint)


def best_first(scores: Floats, top: int) -> Ints:
    """The positions of the `top` highest scores that are not NaN. Ties keep their order."""
    scored: Mask = ~np.isnan(scores)
    if top < scored.sum():
        scored = scores >= -np.partition(-scores, top - 1)[top - 1]
    kept = np.flatnonzero(scored)
    return kept[np.argsort(-scores[kept], kind="stable")[:top]]


def _explain_text(
    candidates: Candidates, hits: Ints, query: TextQuery
) -> tuple[list[str], list[str]]:
    """The terms that each hit shares with the query, and its others that are near the topic."""
    lexicon, terms = candidates.lexicon, candidates.weighted_terms[hits]
    used, columns = np.unique(terms.indices, return_inverse=True)
    names = candidates.terms.names[used]
    asked = query.terms.toarray()[0, used]
    nearness = np.where(asked, 0, lexicon.vectors(names) @ query.topics[0])
    usual = lexicon.terms["word"].array.take(lexicon.places(names)).tolist()
    words = np.array(list(map(query.spelling.get, names.tolist(), usual)), object)[columns]
    return _strongest(terms, asked[columns], words), _strongest(terms, nearness[columns], words)


def _explain_genes(
    candidates: Candidates, hits: Ints, query: Sparse, opposite: bool
) -> tuple[list[str], list[str]]:
    """The genes that add most to each hit's score: those up in the query, and those down."""
    genes = candidates.signatures[hits]
    names = candidates.profiles.names.to_numpy(object)[genes.indices]
    asked = query.toarray()[0, genes.indices]
    wanted = -asked if opposite else asked
    up, down = (_strongest(genes, wanted * side, names) for side in (asked > 0, asked < 0))
    return up, down


def _strongest(matrix: Sparse, factors: Floats, names: np.ndarray) -> list[str]:
    """For each row, the names of its values that give the largest positive products."""
    products = with_values(matrix, matrix.data * factors)
    kept = np.flatnonzero(products.data > 0)
    rows = row_of_each_value(products)[kept]
    ordered = names[kept[np.lexsort((-products.data[kept], rows))]]
    starts = np.searchsorted(rows, np.arange(matrix.shape[0] + 1)).tolist()
    return [", ".join(ordered[start:stop][:REASONS]) for start, stop in pairwise(starts)]

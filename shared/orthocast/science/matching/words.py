"""From English text to counts of terms, which are the stems of its content words."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer

from orthocast.science.matching.sparse import NamedMatrix, labels, realign, tally

STOP_WORDS = frozenset(
    """
    about above after again against all almost along already also although always am among an and
    another any are around as at be because been before being below between both but by can cannot
    could did do does due during each eg either etc even ever every few for from further had has
    have he her here hereby herein him his how however ie if in into is it its itself least less
    many may might more moreover most much must neither no nor not of off often on once one only
    onto or other others our out over per rather same several she should since so some still such
    than that the their them themselves then there thereby therefore these they this those though
    three through throughout thus to together too toward towards two under until up upon us very via
    was we well were what when where whereas whereby whether which while who whom whose why will
    with within without would yet you your
    """.split()  # noqa: SIM905
)

_ACCENTS = re.compile("[\u0300-\u036f]")
_LOWER_CASE_OR_SPACE = bytes(
    ord(letter.lower() if letter.isascii() and letter.isalnum() else " ")
    for letter in map(chr, range(256))
)


def plain(text: str) -> str:
    """Lower-case words without accents, with spaces for everything else."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return text.encode("ascii", "replace").translate(_LOWER_CASE_OR_SPACE).decode()


def count_words(texts: Iterable[str]) -> NamedMatrix:
    """How often each text has each word, in order of first use."""
    lists = pc.ascii_split_whitespace(pa.array(map(plain, texts), pa.large_string()))
    words = lists.flatten().dictionary_encode()
    rows, columns = np.asarray(lists.value_parent_indices()), np.asarray(words.indices)
    shape = (len(lists), len(words.dictionary))
    counts = tally(rows, columns, np.ones(len(rows), np.float32), shape)
    return NamedMatrix.of(counts, labels(words.dictionary))


def stems(words: list[str]) -> list[str]:
    """The term of each word, or "" for a stop word, a number or a single letter."""
    stemmed = Stemmer.Stemmer("english", 0).stemWords(words)  # a stemmer serves one thread
    return [
        "" if len(word) < 2 or word in STOP_WORDS or word.isdigit() else stem
        for word, stem in zip(words, stemmed, strict=True)
    ]


def count_terms(texts: Iterable[str]) -> NamedMatrix:
    words = count_words(texts)
    places = {"": -1}
    columns = np.array([places.setdefault(s, len(places) - 1) for s in stems(words.names.tolist())])
    counts = realign(words.matrix, columns, len(places) - 1)
    counts.sum_duplicates()
    return NamedMatrix.of(counts, labels(list(places)[1:]))


def spellings(words: list[str]) -> dict[str, str]:
    """For each term, the first of `words` that has it."""
    return dict(zip(stems(words[::-1]), words[::-1], strict=True))

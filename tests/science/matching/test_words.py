from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from orthocast.science.matching.words import count_terms, plain, stems


def as_counters(counts):
    return [
        {name: count for name, count in zip(counts.names, row, strict=True) if count}
        for row in counts.matrix.toarray()
    ]


def test_terms_are_stems_without_case_accents_numbers_or_stop_words():
    counts = count_terms(["The LUNGS and a lung of 12 Sjögren’s patients—IL6", ""])
    assert as_counters(counts) == [{"lung": 2, "sjogren": 1, "patient": 1, "il6": 1}, {}]


@given(st.lists(st.text("abs é-1", max_size=20), min_size=2, max_size=6))
def test_counts_do_not_depend_on_how_texts_are_batched(texts):
    expected = [Counter(filter(None, stems(plain(text).split()))) for text in texts]
    assert as_counters(count_terms(texts[:1]).stack(count_terms(texts[1:]))) == expected

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from orthocast.science.pathways.sets import MIN_GENES, gather_sets


@given(st.lists(st.lists(st.integers(-1, 59), max_size=60), max_size=6), st.integers(0, 99))
def test_sets_hold_their_distinct_measured_genes_in_any_order_of_the_axis(lists, seed):
    lists = [*lists, list(range(60))]
    measured = np.random.default_rng(seed).permutation(60)[:45]
    names, sizes = pd.Index(map(str, range(len(lists)))), np.array([*map(len, lists)])
    offered = gather_sets(names, sizes, np.concatenate(lists).astype(int), 60)
    sets = offered.testable(measured)
    expected = {str(n): sorted({*genes} & {*measured}) for n, genes in enumerate(lists)}
    expected = {name: genes for name, genes in expected.items() if len(genes) >= MIN_GENES}
    found = np.split(measured[sets.sorted_genes(measured * 1.0)], sets.starts[1:])
    assert dict(zip(sets.names, map(list, found), strict=True)) == expected
    np.testing.assert_allclose(sets.means(measured * 1.0), [*map(np.mean, expected.values())])
    np.testing.assert_allclose(sets.members @ measured, sets.sums(measured * 1.0))

import pandas as pd
import pytest

from orthocast.formats.genesets import read_gmt
from orthocast.usecases.genes import gene_table
from orthocast.usecases.genesets import open_pathways, read_gene_sets


@pytest.mark.parametrize(
    ("name", "prefix"), [("hallmark", "HALLMARK"), ("reactome", "REACTOME"), ("go", "GOBP")]
)
def test_a_bundled_collection_holds_only_its_own_sets(name, prefix):
    names = open_pathways(name.upper(), gene_table().orthologs).names
    assert len(names) >= 50
    assert names.str.startswith(f"{prefix}_").all()


def test_a_collection_gives_the_same_by_name_and_as_lists():
    named, listed = (
        open_pathways(sets, gene_table().orthologs)
        for sets in ("hallmark", read_gene_sets("hallmark"))
    )
    pd.testing.assert_index_equal(named.names, listed.names, check_names=False)
    assert (named.members != listed.members).nnz == 0


def test_the_bundled_hallmarks_are_msigdbs(data):
    (path,) = (data / "genesets").glob("h.all*")
    sources = "hallmark", dict(sorted(read_gmt(path).items()))
    ours, theirs = (open_pathways(sets, gene_table().orthologs).members for sets in sources)
    assert (ours != theirs).nnz < 0.01 * theirs.nnz

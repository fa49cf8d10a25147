import pytest

from orthocast.errors import NotFoundError
from orthocast.formats.genesets import read_gmt
from orthocast.usecases.genes import gene_table
from orthocast.usecases.genesets import open_pathways


@pytest.mark.parametrize(
    ("name", "prefix"), [("hallmark", "HALLMARK"), ("reactome", "REACTOME"), ("go", "GOBP")]
)
def test_a_bundled_collection_holds_only_its_own_sets(name, prefix):
    names = open_pathways(name.upper(), gene_table().orthologs).names
    assert len(names) >= 50
    assert names.str.startswith(f"{prefix}_").all()


def test_a_name_that_is_neither_a_file_nor_a_collection_gets_the_collections():
    with pytest.raises(NotFoundError, match="The bundled sets are hallmark, reactome, go"):
        open_pathways("kegg", gene_table().orthologs)


def test_the_bundled_hallmarks_are_msigdbs(data):
    (path,) = (data / "genesets").glob("h.all*")
    sources = "hallmark", dict(sorted(read_gmt(path).items()))
    ours, theirs = (open_pathways(sets, gene_table().orthologs).members for sets in sources)
    assert (ours != theirs).nnz < 0.01 * theirs.nnz

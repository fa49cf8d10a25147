import pandas as pd

from orthocast.science.genes import lookup
from orthocast.science.genes.building import build_gene_table


def build(rows, ensembl=None, **options):
    columns = ["mouse_entrez", "mouse_symbol", "human_entrez", "human_symbol", "support", "curated"]
    assertions = pd.DataFrame(rows, columns=columns)
    assertions = assertions.assign(mouse_ensembl=ensembl, human_ensembl=None)
    return build_gene_table(assertions, source="test", **options)


def partners(table):
    return table.orthologs.set_index("mouse_symbol")["human_symbol"].to_dict()


def test_only_mutual_best_well_supported_partners_are_paired():
    table = build(
        [
            (1, "Real", 101, "REAL", 9, 1),
            (2, "Pseudo", 101, "REAL", 4, 1),
            (5, "Tie1", 105, "TIED", 5, 1),
            (6, "Tie2", 105, "TIED", 5, 1),
            (7, "Weak", 107, "FEEBLE", 2, 1),
            (8, "Unreviewed", 108, "GUESS", 8, 0),
        ]
    )
    assert partners(table) == {"Real": "REAL"}
    assert len(table.genes) == 10


def test_a_locus_that_shares_an_ensembl_id_takes_neither_the_ortholog_nor_the_id():
    rows = [(1, "Abcc2", 101, "ABCC2", 4, 3), (2, "Gm10768", 101, "ABCC2", 8, 0)]
    table = build(rows, ensembl="ENSMUSG00000025194")
    assert partners(table) == {"Abcc2": "ABCC2"}
    assert lookup(["ENSMUSG00000025194"], table, "mouse").tolist() == [1]


def test_a_confirmed_namesake_beats_its_better_supported_duplicate():
    table = build([(1, "Il22", 101, "IL22", 7, 2), (2, "Il22b", 101, "IL22", 10, 3)])
    assert partners(table) == {"Il22": "IL22"}


def test_namesakes_pair_once_their_better_partners_are_taken():
    rows = [(1, "A1", 101, "A1", 4, 1), (2, "A2", 101, "A1", 8, 3), (2, "A2", 102, "A2", 8, 3)]
    assert partners(build(rows)) == {"A1": "A1", "A2": "A2"}


def test_a_synonym_yields_to_a_symbol_and_counts_only_if_one_gene_has_it():
    synonyms = pd.DataFrame({"entrez": [1, 1, 1, 2], "name": ["Old", "B", "Both", "Both"]})
    table = build([(1, "A", 101, "A", 9, 3), (2, "B", 102, "B", 9, 3)], synonyms=[synonyms])
    assert lookup(["old", "b", "both"], table, "mouse").tolist() == [1, 2, 0]

import pandas as pd
import pytest

from orthocast.errors import InputError
from orthocast.science.dataset import ANIMALS
from orthocast.science.genes import lookup, ortholog_pairs
from orthocast.usecases.genes import gene_table, import_genes


def partners(table, animal="mouse"):
    return ortholog_pairs(table.orthologs, animal).set_index(f"{animal}_symbol")["human_symbol"]


@pytest.mark.parametrize("animal", ANIMALS)
def test_the_bundled_orthologs_are_one_to_one_and_keep_genes_with_pseudogenes(animal):
    orthologs = ortholog_pairs(gene_table().orthologs, animal)
    assert len(orthologs) > 17_000
    assert orthologs[f"{animal}_entrez"].is_unique
    assert orthologs["human_entrez"].is_unique
    assert {"ACTB", "GAPDH", "TP53"} <= {*orthologs["human_symbol"]}


def assert_neighbours_and_duplicates_take_no_ortholog(table):
    expected = {"Acbd6": 84320, "Omg": 4974, "Klhl23": 151230, "Rflna": 144347, "Abcc2": 1244}
    expected |= {"Il22": 50616, "Aldh1a1": 216, "Csf2rb": 1439, "Vamp1": 6843, "Ccl2": 6347}
    human = table.orthologs.set_index("mouse_symbol")["human_entrez"]
    assert human[list(expected)].to_dict() == expected
    assert lookup(["ENSMUSG00000025194"], table, "mouse").tolist() == [12780]
    assert lookup(["OMG"], table, "human").tolist() == [4974]


def test_a_bundled_gene_is_paired_with_its_own_locus():
    assert_neighbours_and_duplicates_take_no_ortholog(gene_table())


def test_no_bundled_pair_contradicts_mgi_and_few_namesakes_are_lost(data):
    report = pd.read_csv(data / "orthologs" / "HOM_MouseHumanSequence.rpt.gz", sep="\t")
    mouse, human = (report[report["NCBI Taxon ID"] == taxon] for taxon in (10090, 9606))
    mgi = mouse.merge(human, on="DB Class Key")
    mgi = mgi.rename(columns={"EntrezGene ID_x": "mouse_entrez", "EntrezGene ID_y": "human_entrez"})
    ours = ortholog_pairs(gene_table().orthologs, "mouse")
    unlisted = ours.merge(mgi, how="left_anti")
    for side in "mouse_entrez", "human_entrez":
        assert not unlisted[side].isin(mgi[side]).any()

    info = pd.read_csv(data / "orthologs" / "Mus_musculus.gene_info.gz", sep="\t")
    coding = info["GeneID"][info["type_of_gene"] == "protein-coding"]
    single = mgi.drop_duplicates("mouse_entrez", keep=False)
    namesakes = single["mouse_entrez"][
        single["Symbol_x"].str.upper() == single["Symbol_y"].str.upper()
    ]
    assert len({*namesakes} & {*coding} - {*ours["mouse_entrez"]}) <= 30


@pytest.mark.parametrize(
    "report", ["HOM_MouseHumanSequence.rpt.gz", "human_mouse_hcop_fifteen_column.txt.gz"]
)
def test_a_real_report_agrees_with_the_bundled_table(data, report):
    table = import_genes(data / "orthologs" / report)
    both = pd.merge(
        *(ortholog_pairs(one.orthologs, "mouse") for one in (table, gene_table())),
        on="mouse_entrez",
    )
    assert_neighbours_and_duplicates_take_no_ortholog(table)
    assert len(both) > 16_500
    assert (both["human_entrez_x"] == both["human_entrez_y"]).mean() > 0.995
    assert lookup(["ENSMUSG00000029580", "Sept2"], table, "mouse").tolist() == [11461, 18000]


def test_imported_synonyms_are_used_through_the_genes_option(cli, data, tmp_path):
    folder, genes = data / "orthologs", tmp_path / "genes.orthocast"
    report, info = folder / "HOM_MouseHumanSequence.rpt.gz", folder / "Mus_musculus.gene_info.gz"
    assert cli("genes", "import", report, "--synonyms", info, "-o", genes).status == 0
    (tmp_path / "in.csv").write_text("gene,log2fc\nActb,1\nCd11b,-1\n")
    assert "\n16409\tItgam\t" in cli("effects", tmp_path / "in.csv", "--genes", genes).out
    assert "\n\tCd11b\t" in cli("effects", tmp_path / "in.csv").out


@pytest.mark.parametrize(("animal", "taxon"), [("rat", 10116), ("macaque", 9544)])
def test_a_report_replaces_the_orthologs_of_its_own_animal_alone(animal, taxon):
    sides = {animal: [999_999_901, "Novel", "-"], "human": [60, "ACTB", "-"]}
    hcop = {
        f"{species}_{column}": [value]
        for species, values in sides.items()
        for column, value in zip(["entrez_gene", "symbol", "ensembl_gene"], values, strict=True)
    }
    mgi = [[1, taxon, "Novel", 999_999_901], [1, 9606, "ACTB", 60]]
    report = (
        pd.DataFrame(mgi, columns=MGI.columns)
        if animal == "rat"
        else pd.DataFrame(hcop).assign(support="NCBI,OMA,Ensembl")
    )
    table = import_genes(report)
    assert partners(table, animal).to_dict() == {"Novel": "ACTB"}
    assert partners(table).equals(partners(gene_table()))


MGI = pd.DataFrame(
    {
        "DB Class Key": [1, 1],
        "NCBI Taxon ID": [10090, 9606],
        "Symbol": ["A", "A"],
        "EntrezGene ID": [1, 2],
    }
)


@pytest.mark.parametrize(
    ("report", "reason"),
    [
        (MGI.drop(columns="Symbol"), "UNKNOWN_ORTHOLOG_FORMAT"),
        (MGI[:1], "NO_ORTHOLOGS"),
        (MGI.assign(**{"EntrezGene ID": ["1", "two"]}), "NOT_A_NUMBER"),
    ],
)
def test_a_wrong_report_is_refused(report, reason):
    with pytest.raises(InputError) as refusal:
        import_genes(report)
    assert refusal.value.reason == reason

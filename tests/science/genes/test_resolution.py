import pytest

from orthocast.errors import InputError
from orthocast.notes import warnings_in
from orthocast.science.dataset import SPECIES
from orthocast.science.genes import lookup, resolve
from orthocast.usecases.genes import gene_table

ACTB, SEPTIN2 = 11461, 18000


def all_symbols(species):
    return gene_table().genes.query("species == @species")["symbol"]


@pytest.mark.parametrize(
    "name",
    [
        *("Actb", "ACTB", " actb ", "11461", "11461.0", "Actb|11461"),
        *("ENSMUSG00000029580", "ensmusg00000029580.14", "ENSMUSG00000029580_Actb"),
        *("MSTRG.2|Actb", "Actb|MSTRG.2", "XLOC_000012_Actb", "ENSMUSG99999999999|Actb"),
        *("Actb_ENSMUSG99999999999.2", "gene-Actb", "gene-Actb|Actb", "mm10___Actb", "X11461"),
    ],
)
def test_every_spelling_of_a_gene_resolves(name):
    assert lookup([name], gene_table(), "mouse").tolist() == [ACTB]


def test_names_that_r_or_seurat_rewrote_resolve_and_real_dots_stay():
    found = resolve(
        ["H2.Aa", "X1700025G04Rik", "Nkx2.3", "mt.Co1", "H2_Ab1", "H2-M10.1", "H2.M10.1"],
        gene_table(),
    )
    assert list(found.symbols) == [
        *("H2-Aa", "1700025G04Rik", "Nkx2-3", "mt-Co1", "H2-Ab1", "H2-M10.1", "H2-M10.1")
    ]


@pytest.mark.parametrize("name", ["Actb|Gapdh", "Actb,Gapdh", "MSTRG.2|Actb|Gapdh", "MSTRG.11461"])
def test_a_row_of_several_genes_or_none_names_no_gene(name):
    assert lookup([name], gene_table(), "mouse").tolist() == [0]


@pytest.mark.parametrize(
    ("species", "ids", "entrez"),
    [
        ("rat", ["ENSRNOG00000034254", "81822"], 81822),
        ("macaque", ["ENSMMUG00000011153.4", "574285"], 574285),
    ],
)
def test_an_id_alone_tells_the_species(species, ids, entrez):
    for one in ids:
        found = resolve([one], gene_table())
        assert (found.species, found.entrez[0], found.has_ortholog[0]) == (species, entrez, True)
        assert not warnings_in(found.notes)


def test_symbols_that_rat_and_mouse_share_are_assumed_to_be_mouse_with_a_warning():
    shared = [*{*all_symbols("mouse")} & {*all_symbols("rat")}]
    (note,) = resolve(shared, gene_table()).notes
    assert note.code == "SPECIES_ASSUMED"
    assert "assumed mouse, as the identifiers also fit rat;" in note
    assert resolve(shared, gene_table(), species="rat").notes == ("Species: rat.",)


def test_a_mouse_file_with_newer_symbols_is_not_taken_for_rat():
    pairs = gene_table().orthologs.query("mouse_entrez > 0 and rat_entrez > 0")
    renamed = pairs["rat_symbol"].str.upper() == pairs["human_symbol"]
    newer = [*pairs["mouse_symbol"].mask(renamed, pairs["rat_symbol"])]
    assert resolve(newer, gene_table()).notes == (
        "Species: mouse, detected from the gene identifiers.",
    )


def test_macaque_data_may_have_human_symbols_but_not_human_ids():
    found = resolve(all_symbols("human"), gene_table(), species="macaque")
    assert found.has_ortholog.sum() > 17_000
    with pytest.raises(InputError, match="human data, not macaque"):
        resolve(gene_table().orthologs["human_entrez"].astype(str), gene_table(), species="macaque")


@pytest.mark.parametrize(("real", "stated"), [("rat", "mouse"), ("mouse", "rat")])
def test_one_rodent_given_as_the_other_is_refused(real, stated):
    with pytest.raises(InputError, match=f"{real} data, not {stated}"):
        resolve(all_symbols(real), gene_table(), species=stated)


def test_a_shared_symbol_names_each_species_own_gene():
    assert lookup(["Actb", "ENSG00000075624.2", "11461"], gene_table(), "human").tolist() == [
        60,
        60,
        0,
    ]


def test_earlier_symbols_resolve():
    found = resolve(["Sept2", "March1", "Marc1", "Sep15", "Hist1h1c"], gene_table())
    assert list(found.symbols) == ["Septin2", "Marchf1", "Mtarc1", "Selenof", "H1f2"]


@pytest.mark.parametrize(
    "date", ["2-Sep", "02-SEP", "Sep-02", "2-Sep-19", "2019-09-02 00:00:00", "9/2/2019", "02.Sep"]
)
def test_a_date_that_fits_one_gene_is_repaired(date):
    found = resolve(["Actb", date], gene_table())
    assert found.entrez.tolist() == [ACTB, SEPTIN2]
    assert f"{date} → Septin2" in found.notes[1]


def test_a_date_that_fits_two_genes_is_reported():
    found = resolve(["Actb", "1-Mar", "3-Mar"], gene_table())
    assert list(found.symbols) == ["Actb", "1-Mar", "Marchf3"]
    assert found.notes[-1].endswith("several genes: 1-Mar.")


def test_the_other_species_symbol_stands_in_only_for_an_absent_gene():
    assert lookup(["TP53"], gene_table(), "mouse").tolist() == [22059]
    assert lookup(["TP53", "Trp53"], gene_table(), "mouse").tolist() == [0, 22059]


@pytest.mark.parametrize("species", SPECIES)
@pytest.mark.parametrize("recase", [str.upper, str.title, str.lower])
def test_species_is_detected_whatever_the_letter_case(species, recase):
    assert resolve(all_symbols(species).map(recase), gene_table()).species == species


def test_a_stray_identifier_does_not_outvote_the_stated_species():
    assert resolve(["Actb", "Gapdh", "Tp53"], gene_table(), species="mouse").species == "mouse"


def test_human_genes_given_as_mouse_are_refused():
    with pytest.raises(InputError, match="human data, not mouse"):
        resolve(all_symbols("human").str.title(), gene_table(), species="mouse")


@pytest.mark.parametrize("ids", [[], ["Actb", *(f"{i}_at" for i in range(50))]])
def test_hardly_any_known_genes_is_an_error(ids):
    with pytest.raises(InputError, match="known genes of mouse"):
        resolve(ids, gene_table())

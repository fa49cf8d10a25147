import pytest

import orthocast
from orthocast.errors import InputError
from orthocast.formats.datasets import read_dataset
from orthocast.formats.platforms import read_platform
from orthocast.formats.sources import Upload, load

TABLE = "ID_REF\tGSM1\tGSM2\tGSM3\tGSM4\tGSM5\nActb\t5\t6\t7\t8\t9\nIl6\t1\t2\t3\t4\t5\n"


def series_matrix(table, organism="Mus musculus"):
    lines = {
        "geo_accession": [f"GSM{number}" for number in range(1, 7)],
        "organism_ch1": [organism] * 6,
        "characteristics_ch1": ["genotype: WT"] * 3 + ["genotype: KO"] * 3,
    }
    about = "".join("\t".join([f"!Sample_{name}", *cells]) + "\n" for name, cells in lines.items())
    text = f"{about}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
    return Upload("matrix.txt", text.encode())


def test_a_sample_that_the_table_lacks_is_named_in_a_warning_and_in_the_error_it_causes():
    (warning,) = read_dataset(series_matrix(TABLE)).notes
    assert (warning.code, "GSM6" in warning) == ("SAMPLES_NOT_IN_DATA", True)
    with pytest.raises(InputError, match=r"2 case and 3 control.*GSM6"):
        orthocast.effects(series_matrix(TABLE), group="genotype", case="KO", control="WT")


@pytest.mark.parametrize("table", ["", "\n", "ID_REF\tGSM1\n"])
def test_a_whole_file_without_values_is_not_called_truncated(table):
    with pytest.raises(InputError) as refusal:
        read_dataset(series_matrix(table))
    assert refusal.value.reason == "EMPTY_SERIES"


@pytest.mark.parametrize(
    ("organism", "species"),
    [
        ("Rattus norvegicus", "rat"),
        ("Macaca mulatta", "macaque"),
        ("Mus musculus domesticus", "mouse"),
        ("Sus scrofa", None),
    ],
)
def test_the_organism_gives_the_species_or_a_warning(organism, species):
    dataset = read_dataset(series_matrix(TABLE, organism))
    assert dataset.species == species
    assert (dataset.notes[-1].code == "SPECIES_UNSUPPORTED") == (species is None)


@pytest.mark.parametrize("header", ["category\tmrna_assignment", "SPOT_ID\tSPOT_ID"])
def test_a_clariom_array_has_its_symbols_inside_its_transcripts(header):
    transcripts = [
        "NM_1 // RefSeq // Mus musculus CD74 antigen (invariant chain), (Cd74), transcript variant "
        "2, mRNA. // chr18 // 100 /// NR_2 // RefSeq // Mus musculus microRNA 5107 (Mir5107), "
        "microRNA. // chr18 /// ENSMUST1 // ENSEMBL // CD74 (antigen), [biotype:coding] // chr18",
        "NM_3 // RefSeq // Mus musculus ATPase (ATP), alpha/beta (H2-Aa), mRNA. // chr17",
        "NM_4 // RefSeq // a (Il6), mRNA. // chr5 /// NM_5 // RefSeq // b (Tnf), mRNA. // chr5",
        "--- // --- // Normgene // ---",
    ]
    rows = "".join(f"TC{n}.mm.2\tCoding\t{text}\n" for n, text in enumerate(transcripts))
    genes = read_platform(load(Upload("GPL.txt", f"ID\t{header}\n{rows}".encode())))
    assert genes.to_dict() == {"TC0.mm.2": "Cd74", "TC1.mm.2": "H2-Aa", "TC2.mm.2": "Il6///Tnf"}

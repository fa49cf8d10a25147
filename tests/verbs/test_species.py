"""Real rat and macaque contrasts through each verb."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError, PreconditionError
from orthocast.science.genes import ortholog_pairs
from orthocast.science.genes.building import build_gene_table
from orthocast.usecases.genes import gene_table
from tests.experiments import log_matrix


@dataclass(frozen=True)
class Study:
    species: str
    path: Path
    tissue: str
    induced: str  # a human gene whose ortholog the treatment is known to raise
    pathway: str


@pytest.fixture(
    scope="module",
    params=[
        ("rat", "ppara_agonist_clofibrate", "liver", "CYP4A11", "FATTY_ACID_METABOLISM"),
        ("macaque", "polyIC_innateevo_fibroblast", "fibroblast", "CXCL10", "INTERFERON_GAMMA"),
    ],
    ids=lambda facts: facts[0],
)
def study(request, data):
    species, name, *facts = request.param
    return Study(species, data / "more_studies" / f"{species}_{name}.tsv.gz", *facts)


def assert_speaks_of_no_mouse(table):
    assert not re.search("mouse|mice", f"{list(table)} {table.attrs}", re.I)


def test_every_kind_of_identifier_tells_the_species_and_gives_the_same_effects(study):
    effects = orthocast.effects(study.path)
    assert (
        f"Species: {study.species}, detected from the gene identifiers." in effects.attrs["notes"]
    )
    known = effects.dropna(subset="entrez").reset_index(drop=True)
    for column in "entrez", "symbol":
        again = orthocast.effects(pd.DataFrame({"gene": known[column], "stat": known["statistic"]}))
        assert again.attrs["notes"].count(
            f"Species: {study.species}, detected from the gene identifiers."
        )
        assert again["entrez"].isin(known["entrez"]).mean() > 0.999


def test_most_rows_are_translated_and_another_species_is_refused(study):
    assert (orthocast.validate(study.path)["reason"] == "").mean() > 0.8
    with pytest.raises(InputError, match=f"{study.species} data, not mouse"):
        orthocast.validate(study.path, species="mouse")


def test_rat_symbols_as_published_are_not_read_as_mouse(data):
    effects = orthocast.effects(data / "more_studies" / "rat_dexamethasone_GSE186104_dex.tsv.gz")
    assert effects.set_index("symbol").loc["Fkbp5", "entrez"] == 361810


@pytest.mark.parametrize("flip", [False, True])
def test_the_prediction_and_its_report_follow_the_animal(study, flip, tmp_path):
    report = tmp_path / "report.html"
    table = orthocast.predict(study.path, tissue=study.tissue, flip=flip, report=report)
    gene = table.set_index("human_symbol").loc[study.induced]
    assert (gene[f"{study.species}_log2fc"] < 0) == (gene["prediction"] < 0) == flip
    assert_speaks_of_no_mouse(table)
    text = re.sub(r"(?s)<(script|style).*?</\1>", "", report.read_text())
    assert f"{study.species} to human translation" in text
    assert "mouse" not in text.lower()


def test_the_verdict_and_the_explanation_name_the_animal(study):
    assert "mouse" not in str(orthocast.applicability(study.path, tissue=study.tissue))
    table = orthocast.explain(study.induced, study.path, tissue=study.tissue)
    assert table.set_index("item").loc[f"{study.species}_log2fc", "value"] > 3
    assert_speaks_of_no_mouse(table)


@pytest.mark.parametrize(
    ("gene", "species"), [("Cyp4a1", "rat"), ("574285", "macaque"), ("TP53", "mouse")]
)
def test_a_gene_alone_is_explained_in_the_animal_that_has_its_name(gene, species):
    assert f"say that {species} " in orthocast.explain(gene)["meaning"][0]


def test_the_known_pathway_is_enriched(study):
    table = orthocast.pathways(study.path, tissue=study.tissue)
    (found,) = table[table["pathway"].str.contains(study.pathway)].to_dict("records")
    assert found[f"{study.species}_nes"] > 0
    assert found[f"{study.species}_qvalue"] < 0.05
    assert_speaks_of_no_mouse(table)
    assert f"{study.species}_nes" in orthocast.cell_types(study.path, tissue=study.tissue)


def test_the_animal_is_set_beside_patients(study):
    targets = orthocast.targets(study.path, disease="nash", only=[study.induced])
    assert targets[f"{study.species}_log2fc"].item() > 3
    assert_speaks_of_no_mouse(targets)
    assert set(orthocast.match(study.path)["species"]) == {"human"}


def test_three_species_given_one_treatment_all_resemble_human_cells(data):
    paths = sorted((data / "more_studies").glob("*_polyIC_innateevo_fibroblast.tsv.gz"))
    (human,) = (path for path in paths if path.name.startswith("human"))
    unrelated = data / "more_studies" / "rat_ppara_agonist_clofibrate.tsv.gz"
    table = orthocast.compare([*(path for path in paths if path != human), unrelated], human=human)
    assert table["experiment"].iloc[-1].startswith("rat_ppara")
    assert (table["r"] > 0.3).tolist() == [True, True, True, False]


def test_a_batch_detects_the_species_of_a_row(study, tmp_path):
    manifest = pd.DataFrame({"id": ["one"], "file": [str(study.path)], "tissue": [study.tissue]})
    orthocast.batch(manifest, tmp_path)
    (result,) = tmp_path.glob("one-*/prediction.tsv")
    assert f"{study.species}_symbol" in pd.read_table(result)


def test_lineages_are_ranked_under_the_animals_identifiers(study, data):
    """The values are human glomeruli, since there is no such matrix of either animal."""
    (path,) = (data / "lineage").glob("*glom*")
    pairs = ortholog_pairs(gene_table().orthologs, study.species).set_index("human_symbol")
    human = pd.read_table(path, index_col=0).loc[lambda rows: rows.index.isin(pairs.index)]
    ids = pairs[f"{study.species}_entrez"].astype(str)
    best = [
        orthocast.lineage(matrix, positive="Podocytes")["gene"][:50]
        for matrix in (human, human.rename(index=ids.to_dict()))
    ]
    assert best[1].astype(str).isin(best[0].map(ids)).mean() > 0.8


def test_a_gene_table_without_the_animal_says_so(study):
    mice = ortholog_pairs(gene_table().orthologs, "mouse")[:50].drop(columns="support")
    table = build_gene_table(mice.assign(mouse_ensembl=None, human_ensembl=None), source="mice")
    with pytest.raises(PreconditionError, match="has only mouse, human genes"):
        orthocast.effects(study.path, species=study.species, genes=table)


@pytest.mark.parametrize("verb", ["predict", "targets"])
def test_macaque_data_under_human_symbols_is_told_how_to_be_read(verb):
    run, matrix = getattr(orthocast, verb), log_matrix(species="human")
    with pytest.raises(InputError, match=r"human data.*`species=macaque`"):
        run(matrix, disease="nash")
    assert "macaque_log2fc" in run(matrix, disease="nash", species="macaque")

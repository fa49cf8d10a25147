import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from orthocast import build_compendium, import_fit_compendium
from orthocast.errors import InputError, OrthocastError
from orthocast.usecases.compendium import COMPENDIUM
from orthocast.usecases.effects import measure_effects
from orthocast.usecases.genes import gene_table
from tests.experiments import count_matrix, log_matrix, result_table
from tests.formats import geo_server
from tests.prerequisites import program


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    """Simulated studies, named by their files."""
    folder = tmp_path_factory.mktemp("studies")
    sources = {
        "m1": ("mouse", count_matrix(4, 3, genes=3400).reset_index()),
        "noise": ("mouse", log_matrix(shift=0).reset_index()),
        "small": ("mouse", log_matrix(2, 3).reset_index()),
        "panel": ("mouse", log_matrix(genes=900).reset_index()),
        "h1": ("human", log_matrix(species="human").reset_index()),
        "h2": ("human", result_table(species="human")),
    }
    for name, (_, frame) in sources.items():
        frame.to_csv(folder / name, index=False)
    rows = [(name, str(folder / name), species) for name, (species, _) in sources.items()]
    table = pd.DataFrame(rows, columns=["id", "file", "species"], index=list(sources))
    return table.assign(disease="Colitis", tissue="colon", lab="ours").rename_axis(None)


def build(studies, *names, **options):
    return build_compendium(studies.loc[list(names)].reset_index(drop=True), **options)


def test_a_row_holds_what_effects_gives_for_its_study(studies):
    compendium = build(studies, "m1", "h2", statistic="ztest")
    alone = measure_effects(studies["file"]["m1"], statistic="ztest").table.set_index("entrez")
    expected = alone["effect"].reindex(compendium.orthologs["mouse_entrez"])
    np.testing.assert_allclose(compendium.effect[0], expected, rtol=1e-6)
    first = compendium.studies.iloc[0]
    assert first[["n_case", "n_control", "scale", "lab"]].tolist() == [4, 3, "counts", "ours"]
    assert compendium.pairs.to_numpy().tolist() == [["colitis", "m1", "h2"]]


def test_the_floors_always_hold_and_the_signal_filter_is_an_option(studies):
    assert build(studies, *studies.index).excluded["id"].tolist() == ["small", "panel"]
    strict = build(studies.assign(n_case=2, n_control=9), *studies.index, require_signal=True)
    reasons = strict.excluded.set_index("id")["reason"].str[:12].to_dict()
    assert reasons == {
        "noise": "Too little s",
        "small": "Too few samp",
        "panel": "Only 900 of ",
        "h2": "Too few samp",
    }


def test_given_pairs_are_kept_unless_a_side_is_left_out(studies):
    pairs = pd.DataFrame({"Mouse": ["m1", "small"], "Human": ["h2", "h1"]})
    assert build(studies, *studies.index, pairs=pairs).pairs["human"].tolist() == ["h2"]


def test_growing_gives_the_next_version_of_the_same_contents(studies):
    base = COMPENDIUM.unpack(
        COMPENDIUM.pack(build(studies, "m1", "h1", "small", statistic="ztest"))
    )
    grown = build(studies.drop(columns="lab"), "h2", "noise", base=base)
    whole = build(studies, "m1", "h1", "h2", "noise", statistic="ztest")
    np.testing.assert_array_equal(grown.effect, whole.effect)
    np.testing.assert_array_equal(grown.covariation, whole.covariation, strict=True)
    assert grown.covariation_study.tolist() == [0] * 5 + [1] * 4 + [3] * 4
    assert (grown.version, grown.provenance.inputs["base"]) == (2, COMPENDIUM.digest(base))
    assert grown.pairs[["animal", "human"]].to_numpy().tolist() == [["m1", "h1"], ["noise", "h2"]]
    assert grown.studies["lab"].tolist() == ["ours", "ours", "", ""]
    assert grown.excluded["id"].tolist() == ["small"]
    for names, options, cause in [
        (["h1"], {}, "already has h1"),
        (["h2"], {"statistic": "moderated"}, "uses ztest"),
    ]:
        with pytest.raises(InputError, match=cause):
            build(studies, *names, base=base, **options)


def test_labels_pair_however_they_are_spelled(studies):
    spelled = studies.loc[["m1", "h2"]].assign(
        disease=["Sjo\u0308gren syndrome.", "sjögren_Syndrome"]
    )
    assert build(spelled, "m1", "h2").pairs["disease"].tolist() == ["sjögren_syndrome"]


def test_covariation_finds_genes_that_move_together_within_groups(tmp_path):
    matrix = log_matrix(6, 6)
    matrix.iloc[-300:] += np.random.default_rng(1).normal(0, 1, 12)
    matrix.to_csv(tmp_path / "matrix.csv")
    study = {"file": str(tmp_path / "matrix.csv"), "species": "mouse", "disease": "any"}
    compendium = build_compendium(pd.DataFrame([study]))
    factors = pd.DataFrame(
        compendium.covariation.T, compendium.orthologs["mouse_symbol"], dtype=float
    )
    assert factors.shape[1] == 8
    assert (factors.drop(matrix.index) == 0).all(axis=None)
    loading = factors[0][matrix.index].abs()
    assert loading[-300:].mean() > 0.7
    assert loading[:400].mean() < 0.35  # these differ between the groups, not within them


def test_a_row_may_state_its_own_contrast(studies):
    stated = studies.assign(case="c_1,c_2,c_3", control="d_1,d_2,d_3", flip="Yes")
    np.testing.assert_allclose(build(stated, "h1").effect, build(studies, "h1").effect, atol=1e-6)


@pytest.mark.parametrize(
    ("change", "pairs", "cause"),
    [
        ({"species": "mouse"}, None, "Study h1: This is human data"),
        ({"species": "dog"}, None, "human as their species: m1, h1"),
        ({"id": "same"}, None, "repeat an id"),
        ({"file": "absent.tsv"}, None, "Study m1: There is no file"),
        ({"file": ""}, None, "neither a file nor an accession"),
        ({}, {"mouse": ["h1"], "human": ["m1"]}, "no animal study has that id"),
        ({"disease": ["a", "b"]}, {"mouse": ["m1"], "human": ["h1"]}, "diseases differ"),
    ],
)
def test_a_mistake_stops_the_build(studies, change, pairs, cause):
    changed = studies.loc[["m1", "h1"]].assign(**change)
    with pytest.raises(OrthocastError, match=cause):
        build(changed, "m1", "h1", pairs=pairs and pd.DataFrame(pairs))


def test_real_studies_of_each_kind_are_read_on_their_published_scale(cli, data, tmp_path):
    table = pd.read_csv(data / "studies/studies.tsv", sep="\t", keep_default_na=False)
    table = table.drop_duplicates(["species", "technology", "values"])
    table.assign(file=f"{data}/studies/" + table["file"]).to_csv(tmp_path / "some.csv", index=False)
    assert cli("compendium", "build", tmp_path / "some.csv", "-o", tmp_path / "out").status == 0
    studies = COMPENDIUM.load(tmp_path / "out").studies
    assert (
        studies["scale"].tolist()
        == table["values"].replace({"log2": "log", "tpm": "linear"}).tolist()
    )
    assert studies["summary"].tolist() == table["summary"].tolist()
    assert cli("compendium", "show", tmp_path / "out").out.count("\n") == len(table) + 1


def test_an_accession_without_a_file_is_fetched(data, monkeypatch, tmp_path):
    study = {"accession": "GSE55457", "species": "human", "disease": "osteoarthritis"}
    study |= {"group": "clinical status", "case": "osteoarthritis", "control": "normal control"}
    with geo_server.serving(geo_server.real_files(data)) as server:
        monkeypatch.setenv("ORTHOCAST_GEO_URL", server.url)
        monkeypatch.setenv("ORTHOCAST_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        [row] = build_compendium(pd.DataFrame([study])).studies.to_dict("records")
    assert (row["id"], row["n_case"], row["n_control"]) == ("GSE55457", 10, 10)
    assert "arthritis" in row["title"]


def test_the_fit_packages_data_is_imported_with_each_contrast_once(tmp_path):
    orthologs = gene_table().orthologs[:3100]
    mouse, *humans = np.random.default_rng(0).normal(size=(3, len(orthologs)))
    shared = {"Disease": "IBD", "DataType": "Microarrays", "qval.MM": 0.5, "qval.HS": 0.5}
    shared |= {"MM.Entrez": orthologs["mouse_entrez"], "HS.Entrez": orthologs["human_entrez"]}
    shared |= {"FC.MM": mouse / 2, "EffSize.MM": mouse}
    pd.concat(
        pd.DataFrame(shared | {"CSP_ID": number, "FC.HS": human / 2, "EffSize.HS": human})
        for number, human in enumerate(humans)
    ).to_csv(tmp_path / "all.csv", index=False)
    save = 'd <- read.csv("all.csv"); d$MM.Entrez <- factor(d$MM.Entrez); save(d, file = "all.rda")'
    subprocess.run([program("Rscript"), "-e", save], cwd=tmp_path, check=True)

    compendium = import_fit_compendium(tmp_path / "all.rda")
    assert compendium.studies["species"].tolist() == ["mouse", "human", "human"]
    assert (len(compendium.pairs), compendium.statistic) == (2, "ztest")
    expected = stats.zscore([mouse, *humans], axis=1, ddof=1)
    np.testing.assert_allclose(compendium.effect[:, :3100], expected, atol=1e-6)
    with pytest.raises(InputError, match="not an R data file"):
        import_fit_compendium(tmp_path / "all.csv")

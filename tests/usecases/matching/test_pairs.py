import pickle

import pandas as pd
import pytest
from scipy.stats import spearmanr

from orthocast import build_compendium, build_index, correlated_genes, match, suggest_pairs
from orthocast.errors import InputError, LimitError
from orthocast.runner import Runner
from orthocast.science.matching import blocks
from orthocast.usecases.genes import gene_table
from tests.records import diseases, first_pairs, orthologs, simulated_records


class PicklingRunner(Runner):
    """Hands work over as a cluster does."""

    def map(self, *work):
        return super().map(*pickle.loads(pickle.dumps(work)))


@pytest.mark.parametrize("method", ["default", "cotraining"])
def test_suggestions_are_new_true_pairs_however_the_work_is_split(method, monkeypatch):
    index = build_index(simulated_records(copies=6), pairs=first_pairs())
    found = suggest_pairs(index=index, method=method, top=5)
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 150)
    split = suggest_pairs(index=index, method=method, top=5, runner=PicklingRunner(threads=2))

    assert len(found) == 5
    assert diseases(found["mouse"]) == diseases(found["human"])
    assert found.merge(first_pairs()).empty
    pd.testing.assert_frame_equal(split, found, atol=1e-5)


def test_a_suggestion_has_the_score_of_a_match(index, records):
    best = suggest_pairs(index=index).iloc[0]
    mouse = records.set_index("id").loc[best["mouse"]]
    table = pd.DataFrame(mouse["profile"].items(), columns=["gene", "stat"])
    hit = match(table, text=f"{mouse['title']}. {mouse['summary']}", index=index).iloc[0]
    assert (hit["id"], hit["score"]) == (best["human"], pytest.approx(best["score"], abs=1e-5))


def test_a_compendium_is_indexed_and_reads_the_suggested_pairs(tmp_path):
    genes = gene_table().orthologs[:3100]
    studies = pd.DataFrame(
        [
            {
                "id": f"{s}-{d}-{n}",
                "species": s,
                "disease": d,
                "tissue": "lung",
                "study": f"{s}{d}{n}",
            }
            for s in ("mouse", "human")
            for d in ("asthma", "fibrosis")
            for n in range(2)
        ]
    ).assign(file=lambda table: table["species"] + ".tsv")
    for species in ("mouse", "human"):
        table = pd.DataFrame(
            {"gene": genes[f"{species}_entrez"], "stat": (genes.index - 1550) / 500}
        )
        table.to_csv(tmp_path / f"{species}.tsv", sep="\t", index=False)
    studies.to_csv(path := tmp_path / "studies.tsv", sep="\t", index=False)
    index = build_index(compendium := build_compendium(path))

    found = suggest_pairs(index=index)

    assert diseases(match(index=index, text="ovalbumin", top=2)["id"]) == ["asthma"] * 2
    assert len(found) + len(compendium.pairs) == 8
    rebuilt = build_compendium(path, pairs=found)
    assert (
        rebuilt.pairs.to_numpy().tolist()
        == found[["disease", "mouse", "human"]].to_numpy().tolist()
    )


def test_rats_are_searched_and_paired_as_mice_are(records):
    rats = records.replace({"species": {"mouse": "rat"}})
    index = build_index(rats, pairs=first_pairs().rename(columns={"mouse": "rat"}))
    found = suggest_pairs(index=index, top=3)
    assert diseases(found["rat"]) == diseases(found["human"])
    assert set(match(index=index, text="colitis", species="human")["species"]) == {"rat"}
    genes = correlated_genes(orthologs()["human_symbol"].iloc[0], index=build_index(rats))
    assert genes["rat_entrez"].dropna().isin(gene_table().orthologs["rat_entrez"]).all()


def test_gene_correlations_equal_spearman_across_the_pairs(index, records):
    pairs = suggest_pairs(index=index, top=30)
    gene = orthologs()["human_symbol"].iloc[7]
    found = correlated_genes([gene, "NOTHING"], index=index, pairs=pairs, top=900)

    profiles = pd.DataFrame(list(records["profile"]), records["id"])
    scaled = profiles.div((profiles**2).mean(axis=1) ** 0.5, axis=0)
    mouse = scaled.loc[pairs["mouse"], found["mouse_symbol"]]
    expected = spearmanr(scaled.loc[pairs["human"], gene], mouse).statistic[0, 1:]
    assert found["correlation"].tolist() == pytest.approx(expected, abs=1e-6)
    assert found["correlation"].is_monotonic_decreasing
    assert set(found["mouse_entrez"]) == set(orthologs()["mouse_entrez"])
    assert "NOTHING" in found.attrs["notes"][1]


def test_without_known_pairs_each_mouse_record_takes_its_best_match(index):
    found = correlated_genes(orthologs()["human_symbol"].iloc[0], index=index)
    assert len(found) == 10
    assert found.attrs["notes"] == ["Correlated across 12 best-matching pairs."]


def test_what_is_missing_is_named(index, records):
    refusals = {
        "NO_KNOWN_PAIRS": lambda: suggest_pairs(index=index, method="cotraining"),
        "BAD_OPTION": lambda: suggest_pairs(index=index, method="guess"),
        "ONE_SPECIES": lambda: suggest_pairs(index=build_index(records[:3])),
        "EMPTY_QUERY": lambda: correlated_genes("", index=index),
        "UNKNOWN_GENES": lambda: correlated_genes("NOTHING", index=index),
        "TOO_FEW_PAIRS": lambda: correlated_genes("IL6", index=index, pairs=first_pairs()),
    }
    for reason, ask in refusals.items():
        with pytest.raises(InputError) as refusal:
            ask()
        assert refusal.value.reason == reason
    with pytest.raises(LimitError, match="ORTHOCAST_MAX_SUGGESTED_PAIRS"):
        suggest_pairs(index=index, top=10**6)

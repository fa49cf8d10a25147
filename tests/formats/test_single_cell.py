"""Simulated cells from eight animals, saved in each way that cells are saved."""

import gzip
import io

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

import orthocast
from orthocast.errors import InputError
from orthocast.formats.datasets import read_dataset
from orthocast.formats.single_cell import matrix
from orthocast.formats.tables import Upload
from tests.experiments import log_matrix, symbols

ANIMALS = [f"m{i}" for i in range(8)]
GROUPS = {"group": "group", "case": "KO", "control": "WT"}


def simulated(shift=0.0, seed=0, genes=600, cells=800):
    """Animals differ from one another. In the KO's T cells, the first genes rise by `shift`."""
    random = np.random.default_rng(seed)
    animal, is_t = random.integers(8, size=cells), random.random(cells) < 0.5
    logs = (random.normal(-1, 1, genes) + random.normal(0, 0.3, (8, genes)))[animal]
    logs[(animal < 4) & is_t, :50] += shift
    obs = pd.DataFrame(
        {
            "mouse": np.take(ANIMALS, animal),
            "group": np.where(animal < 4, "KO", "WT"),
            "type": np.where(is_t, "T cell", "B cell"),
            "depth": random.random(cells),
        },
        index=[f"cell{i}" for i in range(cells)],
    )
    counts = sparse.csr_matrix(random.poisson(2**logs).astype(np.float32))
    return anndata.AnnData(counts, obs, pd.DataFrame(index=symbols(genes)))


CELLS = simulated()


def plain_sum(data, *by):
    frame = pd.DataFrame(data.X.toarray(), data.obs_names, data.var_names, dtype=float)
    sums = frame.groupby(data.obs[list(by)].astype(str).agg(" | ".join, axis=1)).sum().T
    return sums.rename_axis(index="gene")


def assert_sums(dataset, *by):
    pd.testing.assert_frame_equal(dataset.values, plain_sum(CELLS, *by or ["mouse"]))


def saved(data, path):
    with anndata.settings.override(allow_write_nullable_strings=True):
        data = data.copy()
        for frame in (data.obs, data.var):
            frame.index = frame.index.astype(object)
            for name in frame.select_dtypes("str"):
                frame[name] = pd.Categorical(frame[name], pd.Index(frame[name].unique(), object))
        data.write_h5ad(path)
    return path


def write_10x(data, folder, prefix=""):
    folder.mkdir(parents=True, exist_ok=True)
    scipy.io.mmwrite(buffer := io.BytesIO(), data.X.T.astype(int))
    (folder / f"{prefix}matrix.mtx.gz").write_bytes(gzip.compress(buffer.getvalue(), 1))
    (folder / f"{prefix}barcodes.tsv").write_text("\n".join(data.obs_names) + "\n")
    features = (f"{gene}\t{gene}\tGene Expression\n" for gene in data.var_names)
    (folder / f"{prefix}features.tsv").write_text("".join(features))
    return folder


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix, lambda x: x.toarray()])
def test_pseudobulk_is_a_plain_sum_in_memory_and_from_a_file(layout, tmp_path, monkeypatch):
    monkeypatch.setattr(matrix, "BLOCK_VALUES", 20_000)
    data = anndata.AnnData(layout(CELLS.X), CELLS.obs, CELLS.var)
    path = saved(data, tmp_path / "cells.h5ad")
    for source in (data, path, anndata.read_h5ad(path, backed="r")):
        assert_sums(read_dataset(source))
        assert_sums(read_dataset(source, columns={"cell_type": "type"}), "mouse", "type")


def test_an_upload_is_read_like_its_file(tmp_path):
    content = saved(CELLS, tmp_path / "cells.h5ad").read_bytes()
    assert_sums(read_dataset(Upload("upload", content)))
    with pytest.raises(InputError, match="truncated"):
        read_dataset(Upload("upload", content[: len(content) // 2]))


def test_a_10x_folder_takes_its_cells_from_a_sheet_given_or_beside_it(tmp_path):
    folder = write_10x(CELLS, tmp_path / "run")
    with pytest.raises(InputError, match="each cell's barcode"):
        read_dataset(folder)
    assert_sums(read_dataset(folder, samples=CELLS.obs[::-1]))
    CELLS.obs.to_csv(folder / "cells.csv")
    assert_sums(read_dataset(folder))


@pytest.mark.parametrize("place", ["{}/outs/filtered_feature_bc_matrix/", "{}/", "{}_"])
def test_10x_files_of_one_animal_each_are_named_after_it(place, tmp_path):
    for animal in ANIMALS:
        folder, _, prefix = place.format(animal).rpartition("/")
        write_10x(CELLS[CELLS.obs["mouse"] == animal], tmp_path / folder, prefix)
    dataset = read_dataset(tmp_path, samples=pd.DataFrame({"id": ANIMALS, "dose": range(8)}))
    assert_sums(dataset)
    assert dataset.samples["dose"]["m7"] == "7"


def test_cell_rangers_h5_is_read_without_its_antibodies(tmp_path):
    for animal in ANIMALS:
        data = CELLS[CELLS.obs["mouse"] == animal]
        counts = sparse.hstack([data.X, data.X[:, :1]], format="csr")
        with h5py.File(tmp_path / f"{animal}_filtered_feature_bc_matrix.h5", "w") as file:
            for name in ("data", "indices", "indptr"):
                file[f"matrix/{name}"] = getattr(counts, name)
            file["matrix/barcodes"] = np.array(data.obs_names, "S")
            for name in ("id", "name"):
                file[f"matrix/features/{name}"] = np.array([*data.var_names, "CD4"], "S")
            kinds = ["Gene Expression"] * data.n_vars + ["Antibody Capture"]
            file["matrix/features/feature_type"] = np.array(kinds, "S")
    assert_sums(read_dataset(tmp_path))


def test_raw_counts_are_found_where_they_are_kept_and_are_needed(tmp_path):
    logged = anndata.AnnData(CELLS.X.log1p(), CELLS.obs, CELLS.var)
    with pytest.raises(InputError, match="needs raw counts"):
        read_dataset(logged)
    logged.layers.update(spliced=CELLS.X * 2, counts=CELLS.X)
    assert_sums(read_dataset(saved(logged, tmp_path / "layers.h5ad")))
    assert (
        read_dataset(logged, columns={"layer": "spliced"}).values.sum().sum() == 2 * CELLS.X.sum()
    )
    variable = CELLS.copy()
    variable.raw = CELLS
    assert_sums(read_dataset(variable[:, :100]))


@pytest.mark.parametrize(("depth", "is_kept"), [(1, False), (100, True)])
def test_a_sum_of_few_cells_is_kept_only_if_they_are_deep(depth, is_kept):
    obs = CELLS.obs.copy()
    obs.loc[obs.index[obs["mouse"] == "m0"][:4], "type"] = "rare"
    data = anndata.AnnData(CELLS.X * depth, obs, CELLS.var)
    assert ("m0 | rare" in read_dataset(data, columns={"cell_type": "type"}).values) == is_kept


def test_animals_keep_what_their_cells_share():
    samples = read_dataset(CELLS).samples
    assert samples.loc["m0"].to_dict() == {"mouse": "m0", "group": "KO", "type": "(mixed)"}


def test_cells_of_both_groups_under_one_animals_name_are_refused():
    with pytest.raises(InputError, match=r"cells of m0, .* differ in type"):
        orthocast.effects(CELLS, group="type", case="a", control="b")


@pytest.mark.parametrize(
    ("obs", "columns", "reason", "words"),
    [
        ({"donor": CELLS.obs["type"]}, {}, "NO_SAMPLE_COLUMN", "mouse, donor"),
        ({}, {"sample": "group"}, "TOO_FEW_SAMPLES", "3 animals"),
        ({}, {"sample": "animal"}, "MISSING_COLUMN", "mouse, group"),
        ({}, {"layer": "counts"}, "MISSING_LAYER", "it has X"),
        ({}, {"cell_type": "type", "comparison": "NK"}, "UNKNOWN_COMPARISON", "T cell"),
    ],
)
def test_a_refusal_says_what_to_give(obs, columns, reason, words):
    with pytest.raises(InputError, match=words) as caught:
        read_dataset(anndata.AnnData(CELLS.X, CELLS.obs.assign(**obs), CELLS.var), columns=columns)
    assert caught.value.reason == reason


def test_a_damaged_index_is_refused(tmp_path):
    with h5py.File(path := saved(CELLS, tmp_path / "cells.h5ad"), "r+") as file:
        file["X/indices"][5] = 10**9
    with pytest.raises(InputError, match="damaged"):
        read_dataset(path)


def test_a_file_that_points_into_another_is_refused(tmp_path):
    other = saved(CELLS, tmp_path / "other.h5ad")
    with h5py.File(path := saved(CELLS, tmp_path / "cells.h5ad"), "r+") as file:
        del file["X"]
        file["X"] = h5py.ExternalLink(str(other), "X")
    with pytest.raises(InputError, match="another file"):
        read_dataset(path)


def test_bulk_samples_in_anndata_give_the_effects_of_their_matrix():
    logs = log_matrix(genes=500)
    obs = pd.DataFrame({"group": ["KO"] * 3 + ["WT"] * 3}, index=logs.columns)
    data = anndata.AnnData(logs.T.to_numpy(), obs, pd.DataFrame(index=logs.index))
    pd.testing.assert_frame_equal(orthocast.effects(data, **GROUPS), orthocast.effects(logs))


def effects_in(data, kind, **groups):
    columns = {"cell_type": "type", "comparison": kind}
    return orthocast.effects(data, columns=columns, **GROUPS | groups).set_index("symbol")


def test_a_change_is_found_in_its_own_cell_type_and_reverses_with_the_contrast():
    data = simulated(shift=2)
    risen = data.var_names[:50]
    found = effects_in(data, "T cell").reindex(risen)
    assert (found["qvalue"] < 0.05).mean() > 0.9
    assert found["log2fc"].median() == pytest.approx(2, abs=0.3)
    reverse = effects_in(data, "T cell", case="WT", control="KO").reindex(risen)
    np.testing.assert_allclose(reverse["statistic"], -found["statistic"])
    assert (effects_in(data, "B cell")["qvalue"] < 0.05).sum() <= 1


def test_cells_with_no_difference_between_groups_give_no_signal():
    tables = pd.concat(orthocast.effects(simulated(seed=seed), **GROUPS) for seed in range(5))
    assert (tables["qvalue"] < 0.05).sum() <= 1
    assert (tables["pvalue"] < 0.05).mean() == pytest.approx(0.05, abs=0.02)


def test_real_cells_are_summed_as_scipy_reads_them(data):
    folder = data / "cells" / "liver_ageing_10x"
    cells = pd.read_csv(folder / "cells.tsv.gz", sep="\t", index_col=0)
    barcodes = pd.read_csv(folder / "barcodes.tsv.gz", header=None)[0]
    counts = pd.DataFrame(scipy.io.mmread(folder / "matrix.mtx.gz").toarray().T, barcodes)
    np.testing.assert_array_equal(
        read_dataset(folder).values.T, counts.groupby(cells["sample"]).sum()
    )


def test_cell_types_are_never_taken_for_replicates():
    with pytest.raises(InputError, match="B cell, T cell"):
        orthocast.effects(CELLS, columns={"cell_type": "type"}, **GROUPS)

import numpy as np
import pandas as pd
import pytest

from orthocast.errors import InputError
from orthocast.science.pathways.camera import camera
from orthocast.usecases.genes import gene_table
from orthocast.usecases.genesets import bundled_collection
from orthocast.usecases.markers import MARKERS, marker_standards, tissue_markers


def test_no_gene_marks_two_cell_types_of_a_tissue():
    for tissue in bundled_collection(MARKERS).sets["tissue"].unique():
        assert tissue_markers(tissue).genes["entrez"].is_unique


def test_a_tissue_has_its_own_cell_types_beside_the_immune_and_stromal_ones():
    brain, liver, unknown = (
        {*tissue_markers(name).sets["name"]} for name in ("hippocampus", "Liver", "thymus")
    )
    assert {"Microglia", "Astrocytes"} <= brain - liver
    assert {"Hepatocytes", "Hepatic stellate cells"} <= liver - brain
    assert {"T cells", "Endothelial cells"} <= brain & liver & unknown
    assert "Macrophages" in unknown - brain


@pytest.mark.parametrize(
    ("tissue", "expected"),
    [
        ("Brain", {"Astrocyte": "Astro", "Microglia": "Microglia", "Neuron": "Neurons"}),
        ("Kidney", {"Proximal tubule": "Proximal", "Stromal": "Fibro", "T": "T cells"}),
        ("Liver", {"Hepatocyte": "Hepatocytes", "Kupffer": "Macro", "Epithelial": "Cholangio"}),
        ("Lung", {"AT1": "Alveolar type 1", "AT2": "Alveolar type 2", "Neutrophil": "Neutro"}),
        ("Pancreas", {"Acinar": "Acinar", "Beta": "Islet", "Endothelial": "Endothelial"}),
    ],
)
def test_markers_name_the_cells_of_a_mouse_atlas_that_they_were_not_made_from(
    data, tissue, expected
):
    orthologs = gene_table().orthologs
    cpm = pd.read_table(data / "cells/mouse_celltype_means_cpm.tsv.gz", index_col=0)
    levels = np.log2(cpm.filter(like=f"{tissue}_MCA").reindex(orthologs["mouse_symbol"]) + 10)
    measured = np.flatnonzero(levels.notna().all(axis=1))
    excess = levels.sub(levels.mean(axis=1), axis=0).iloc[measured]
    sets = tissue_markers(tissue).on(orthologs).testable(measured)
    for group, name in expected.items():
        scores, _ = camera(excess[f"{tissue}_MCA:{group}"].to_numpy(), sets)
        assert sets.names[scores.argmax()].startswith(name)


@pytest.mark.parametrize(
    ("name", "marker", "of_another_type"),
    [
        ("Podocytes", "NPHS2", "LRP2"),
        ("kupffer cell", "TREM2", "CFTR"),
        ("Macrophages", "CD163", "CD3E"),
        ("T cells", "CD3E", "CD163"),
    ],
)
def test_a_named_cell_type_is_set_against_the_others_of_its_tissue(name, marker, of_another_type):
    roles = marker_standards([name], [], gene_table()).set_index("gene")["role"]
    assert roles[[marker, of_another_type]].tolist() == ["positive", "negative"]


def test_named_negatives_may_come_from_another_tissue():
    standards = marker_standards(["Podocytes"], ["Hepatocytes"], gene_table())
    assert standards.groupby("role")["set"].agg(set).tolist() == [{"Hepatocytes"}, {"Podocytes"}]


@pytest.mark.parametrize(
    ("names", "words"),
    [([], "Name a cell type"), (["Podocites"], "of: Podocytes"), (["alveolar"], "type 1.*type 2")],
)
def test_a_cell_type_that_is_not_one_of_ours_is_refused_with_the_nearest(names, words):
    with pytest.raises(InputError, match=words):
        marker_standards(names, [], gene_table())

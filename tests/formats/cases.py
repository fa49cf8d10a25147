"""What each real file in ../shared/data/formats must give, through any interface.

`check(case, command, cli, data, *extra)` runs one command; `extra` may be `--server ADDRESS`.
"""

import io
from dataclasses import dataclass, field

import pandas as pd

COMMANDS = ("validate", "effects", "predict")


@dataclass(frozen=True)
class Case:
    """`errors` has the words of the first command that fails; those after it fail alike."""

    name: str
    files: tuple[str, ...]
    options: tuple[str, ...] = ()
    errors: dict[str, str] = field(default_factory=dict)
    rows: int = 0  # of the file, each of which `validate` accounts for
    signs: dict[str, int] = field(default_factory=dict)  # of well-known genes' effects

    def arguments(self, data):
        folder = data / "formats"
        options = [folder / o if (folder / o).is_file() else o for o in self.options]
        return [*(folder / name for name in self.files), *options]

    def error(self, command):
        failing = [c for c in COMMANDS[: COMMANDS.index(command) + 1] if c in self.errors]
        return self.errors[failing[-1]] if failing else None


def _groups(column, case, control, sheet=None):
    return ("--samples", sheet) * bool(sheet) + (
        "--group",
        column,
        "--case",
        case,
        "--control",
        control,
    )


HUMAN = {"predict": "human"}
HTSEQ = tuple(f"htseq_{name}_counts" for name in ("H18", "H23", "HE46", "HATX3", "HATX8", "HATX12"))

CASES = (
    Case(
        "series matrix",
        ("GSE55457_series_matrix.txt.gz",),
        (
            "--platform",
            "GPL96_probes.tsv",
            *_groups("clinical status", "rheumatoid arthritis", "normal control"),
        ),
        HUMAN,
        22283,
        {"CXCL13": 1},
    ),
    Case(
        "series matrix without its platform",
        ("GSE55457_series_matrix.txt.gz",),
        errors={"validate": "GPL96"},
    ),
    Case("two-colour series", ("GSE25302.soft",), errors={"validate": "GPL11202"}),
    Case("RNA-seq series", ("GSE60450_series_matrix.txt",), errors={"validate": "empty table"}),
    Case(
        "counts without a contrast",
        ("GSE60450_Lactation-GenewiseCounts.txt",),
        errors={"effects": "--case"},
        rows=27179,
    ),
    Case(
        "counts described by their series matrix",
        ("GSE60450_Lactation-GenewiseCounts.txt",),
        _groups("developmental stage", "2 day lactation", "virgin", "GSE60450_series_matrix.txt"),
        rows=27179,
        signs={"Csn2": 1},
    ),
    Case("methylation", ("GSE128172_family.soft.gz",), errors={"validate": "methylation"}),
    Case("tiny family SOFT", ("soft_ex_family.txt",), (), {"effects": "--case"}, 20),
    Case(
        "GDS",
        ("GDS507.soft.gz",),
        ("--platform", "GPL97.annot.gz", *_groups("disease state", "RCC", "normal")),
        HUMAN,
        22645,
        {"EGLN3": 1},
    ),
    Case(
        "featureCounts",
        ("featureCounts.txt",),
        ("--case", "UHR_1,UHR_2,UHR_3", "--control", "HBR_1,HBR_2,HBR_3"),
        HUMAN,
        1378,
        {"SYNGR1": -1, "PRAME": 1},
    ),
    Case(
        "sheet with formulas",
        ("kallisto_counts_mouse.csv",),
        _groups("Group", "day07", "day00", "metadata_mouse.xlsx"),
        rows=30246,
        signs={"Lcn2": 1},
    ),
    Case(
        "spaces and a short header",
        ("Il10KO_gene_counts.tsv",),
        _groups("genotype", "BALB/c Il10KO", "BALB/c WT", "Il10KO_metadata.csv"),
        rows=16321,
        signs={"Nos2": 1},
    ),
    Case(
        "sheet of another study",
        ("Il10KO_gene_counts.tsv",),
        _groups("Group", "day07", "day00", "metadata_mouse.xlsx"),
        {"validate": "does not match"},
    ),
    Case(
        "nf-core",
        ("SRP254919.salmon.merged.gene_counts.top1000cov.tsv",),
        _groups("treatment", "hND6", "mCherry", "SRP254919.samplesheet.csv"),
        {"predict": "3,000"},
        1000,
        {"Rho": 1},
    ),
    Case("HTSeq", HTSEQ, ("--case", "H18,H23,HE46", "--control", "HATX3,HATX8,HATX12"), rows=24426),
    Case(
        "tiny GCT",
        ("counts_versioned_ids.gct",),
        _groups("condition", "LPS", "Ctrl"),
        {"validate": "genes"},
    ),
    Case("DESeq2", ("Ruhland2016.DESeq2.results.csv",), rows=18012),
    Case(
        "DESeq2 with versions", ("GSE67294_DESeq2_ko_vs_wt.tsv",), rows=17729, signs={"Mecp2": -1}
    ),
    Case("edgeR with dates", ("EdgeR FSHD vs. fast.csv",), (), HUMAN, 9231, {"HSPA1B": 1}),
    Case(
        "edgeR with many contrasts",
        ("edgeR_DSS_DEgenes.csv",),
        errors={"validate": "several fold-change"},
    ),
    Case(
        "edgeR cut short",
        ("edgeR_DSS_DEgenes.csv",),
        ("--columns", "log2fc=logFC.d07"),
        {"validate": "significant"},
    ),
    Case("limma", ("limma_GSE55235allDiff.csv",), (), HUMAN, 13237, {"MMP1": 1}),
    Case("limma under a title", ("supplemental table 1.xlsx",), (), HUMAN, 11768, {"DUSP1": -1}),
    Case(
        "GEO2R cut short",
        ("geo2r_tT009.txt",),
        # Both are true, and a server checks the species first.
        errors={"validate": "significant", "predict": "significant|human"},
    ),
    Case("Cuffdiff", ("gene_exp.diff",), rows=23356),
    Case("sleuth", ("sleuth_results.tsv",), errors={"validate": "no direction"}),
    Case("platform as input", ("GPL97.annot.gz",), errors={"validate": "--platform"}),
    Case(
        "contrasts as input",
        ("SRP254919.contrasts.csv",),
        errors={"validate": "no column of measurements"},
    ),
)


def check(case, command, cli, data, *extra):
    outcome = cli(command, *case.arguments(data), *extra)
    if (words := case.error(command)) is not None:
        assert (outcome.status, outcome.out) == (1, "")
        assert len(outcome.err.splitlines()) == 1
        assert any(each in outcome.err for each in words.split("|"))
        return
    assert outcome.status == 0, outcome.err
    table = pd.read_csv(io.StringIO(outcome.out), sep="\t")
    if command == "validate":
        assert len(table) == case.rows
        return
    symbol, effect = (
        ("symbol", "effect") if command == "effects" else ("mouse_symbol", "mouse_effect")
    )
    assert len(table) >= (3000 if command == "predict" else case.rows / 5)
    effects = table.set_index(symbol)[effect]
    for gene, sign in case.signs.items():
        assert effects[gene] * sign > 0.5, gene

import csv
import json

import openpyxl
import pandas as pd
import pytest

from tests.experiments import log_matrix

NAMES = ["=1+1", "<script>alert(1)</script>", "<r><t>rich</t></r>"]


@pytest.mark.parametrize("extension", ["tsv", "csv", "xlsx", "json"])
def test_a_name_that_looks_like_code_stays_text(cli, tmp_path, extension):
    matrix, output = log_matrix(9, 3), tmp_path / f"out.{extension}"
    matrix.columns = [*NAMES, *matrix.columns[3:]]
    groups = [name for name in [*NAMES, "well"] for _ in range(3)]
    matrix.to_csv(source := tmp_path / "mouse.tsv", sep="\t")
    pd.DataFrame({"sample": matrix.columns, "group": groups}).to_csv(
        tmp_path / "s.csv", index=False
    )
    log_matrix(species="human").to_csv(human := tmp_path / "human.tsv", sep="\t")
    contrast = "--group", "group", "--case", ",".join(NAMES), "--control", "well"
    outcome = cli(
        "compare",
        source,
        "--human",
        human,
        "--samples",
        tmp_path / "s.csv",
        *contrast,
        "-o",
        output,
    )
    assert outcome.status == 0, outcome.err

    if extension == "json":
        assert {row["experiment"] for row in json.loads(output.read_text())} == set(NAMES)
    elif extension == "xlsx":
        cells = openpyxl.load_workbook(output).active["A"][1:]
        assert {(cell.value, cell.data_type) for cell in cells} == {(name, "s") for name in NAMES}
    else:
        separator = "," if extension == "csv" else "\t"
        rows = csv.DictReader(output.read_text().splitlines(), delimiter=separator)
        assert {row["experiment"] for row in rows} == {"'=1+1", *NAMES[1:]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--report report.tsv", "must end in .html"),
        ("--gene-sets sets.gmt", "give --report"),
        ("--report r.html -o table.pdf", "Cannot tell the format"),
        ("--report r.html --gene-sets missing.gmt -o t.tsv", "missing.gmt"),
        ("--report r.html --index mouse.tsv -o t.tsv", "not an Orthocast index"),
    ],
)
def test_a_bad_report_option_gets_one_line_and_no_file(
    cli, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    log_matrix().to_csv("mouse.tsv", sep="\t")
    outcome = cli("predict", "mouse.tsv", *arguments.split())
    (line,) = outcome.err.splitlines()
    assert (outcome.status, outcome.out) == (1, "")
    assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["mouse.tsv"]


@pytest.mark.parametrize(("output", "lines"), [([], 0), (["-o", "-"], 3201)])
def test_a_report_is_announced_and_its_table_printed_only_on_request(cli, tmp_path, output, lines):
    log_matrix().to_csv(source := tmp_path / "mouse.tsv", sep="\t")
    outcome = cli("predict", source, "--report", tmp_path / "r.html", *output)
    assert len(outcome.out.splitlines()) == lines
    assert outcome.err.endswith(f"Wrote the report to {tmp_path / 'r.html'}.\n")
    assert "Verdict: " in outcome.err

import gzip
import io
import json

import pandas as pd
import pytest

from tests.simulated import experiment


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiment().to_csv("in.csv")
    (tmp_path / "link.csv").symlink_to("in.csv")
    (tmp_path / "results").mkdir()
    return tmp_path


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("predict in.csv -o in.csv", "is an input"),
        ("predict in.csv -o link.csv", "is an input"),
        ("effects x.csv --samples in.csv -o ./in.csv", "is an input"),
        ("train in.csv -o in.csv", "is an input"),
        ("compendium build in.csv -o in.csv", "is an input"),
        ("predict in.csv -o results --report report.html", "is a folder"),
        ("lineage in.csv --standards x.csv -o out.json --details out.json", "two outputs"),
        ("applicability in.csv -o out.xlsx", "is JSON"),
    ],
)
def test_a_harmful_output_is_refused_and_no_file_changes(cli, folder, command, cause):
    def files():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before, outcome = files(), cli(*command.split())
    assert (outcome.status, files()) == (1, before)
    assert cause in outcome.err


def test_a_dash_is_standard_output(cli):
    assert cli("effects", "in.csv", "-o", "-").out == cli("effects", "in.csv").out != ""


def test_workbooks_and_documents_can_be_compressed(cli, folder):
    cli("effects", "in.csv", "-o", "out.xlsx.gz")
    cli("applicability", "in.csv", "-o", "out.json.gz")
    book, document = (
        gzip.decompress((folder / f"out.{end}.gz").read_bytes()) for end in ("xlsx", "json")
    )
    assert len(pd.read_excel(io.BytesIO(book), engine="openpyxl")) == len(experiment())
    assert "verdict" in json.loads(document)


def test_a_second_value_does_not_silently_replace_the_first(cli):
    outcome = cli("compare", "a.tsv", "--disease", "ibd", "--disease", "nash")
    assert (outcome.status, "--disease takes one value" in outcome.err) == (1, True)

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from orthocast.errors import InputError
from orthocast.formats.tables import read_table
from orthocast.formats.writing import write_table

TEXTS = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =1", "SEPT2", "https://example.org", "007"]


@pytest.mark.parametrize("name", ["t.tsv", "t.txt.gz", "t.CSV", "t.csv.gz", "t.parquet", "t.json"])
def test_numbers_and_awkward_text_read_back_exactly(name, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "a,\tb": ['say "x"', "a,b", "a\tb", "a\nb", "é"] * 20,
            "x": [np.nan, *rng.normal(size=99) * 10.0 ** rng.integers(-300, 300, 99)],
            "n": range(100),
        }
    )
    write_table(frame, path := tmp_path / name)
    if name.endswith("parquet"):
        back = pd.read_parquet(path)
    elif name.endswith("json"):
        back = pd.DataFrame(json.loads(path.read_text()))
    else:
        separator = "," if "csv" in name.lower() else "\t"
        back = pd.read_csv(path, sep=separator)
    pd.testing.assert_frame_equal(back, frame, check_exact=True)


def test_standard_output_gets_tsv_without_needless_quotes(capfd):
    write_table(pd.DataFrame({"gene": ["Il6, long", None], "x": [-1.5, np.nan]}), None)
    assert capfd.readouterr().out == "gene\tx\nIl6, long\t-1.5\n\t\n"


def test_text_cannot_become_a_formula_in_csv(tmp_path):
    write_table(pd.DataFrame({"=name": [*TEXTS, "-1.5", "-"]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines() == [
        *(f"'{text}" for text in ["=name", *TEXTS[:5]]),
        *TEXTS[5:],
        "-1.5",
        "-",
    ]


def test_guarded_text_reads_back_as_it_was(tmp_path):
    sheet = pd.DataFrame({"sample": ["=1+1", "'a"], "genotype": ["-/-", "+/+"]})
    write_table(sheet, tmp_path / "t.tsv")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.tsv"), sheet)


def test_text_stays_text_in_xlsx(tmp_path):
    numbers = [np.nan, np.inf, *range(6)]
    write_table(pd.DataFrame({"=name": TEXTS, "x": numbers}), tmp_path / "t.xlsx")
    text, x = openpyxl.load_workbook(tmp_path / "t.xlsx").active.columns
    assert [cell.value for cell in text] == ["=name", *TEXTS]
    assert {(cell.data_type, cell.number_format, cell.hyperlink) for cell in text} == {
        ("s", "@", None)
    }
    assert [cell.value for cell in x] == ["x", None, None, *range(6)]


def test_an_empty_table_keeps_its_header(tmp_path):
    write_table(pd.DataFrame(columns=["a", "b"]), tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text() == "a\tb\n"


def test_an_unknown_extension_writes_nothing(tmp_path):
    with pytest.raises(InputError, match="xlsx"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.pdf")
    assert list(tmp_path.iterdir()) == []


def test_a_table_of_many_batches_keeps_its_rows_in_order(tmp_path):
    rows = 500_000
    table = pd.DataFrame({"row": np.arange(rows), "text": "plain"})
    table.loc[[rows // 2, rows - 1], "text"] = 'a "quoted"\ttab'
    for name, read in ("t.tsv", pd.read_table), ("t.json", pd.read_json):
        write_table(table, tmp_path / name)
        pd.testing.assert_frame_equal(read(tmp_path / name), table)

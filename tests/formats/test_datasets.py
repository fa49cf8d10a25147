"""A small invented experiment, saved in every way that people save one."""

import bz2
import datetime
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from orthocast import limits
from orthocast.errors import InputError
from orthocast.formats import parquet, sources
from orthocast.formats.datasets import read_dataset
from orthocast.formats.tables import Upload
from tests.experiments import count_matrix, log_matrix

CLEAN = "gene\tc_1\tc_2\td_1\nActb\t1.5\t2\t3\nIl6\t4\t-5.25\t6\nTnf\t7\t8\t1200.5\n"
EXPECTED = pd.DataFrame(
    [[1.5, 2, 3], [4, -5.25, 6], [7, 8, 1200.5]],
    index=pd.Index(["Actb", "Il6", "Tnf"], name="gene"),
    columns=["c_1", "c_2", "d_1"],
)
LINES = CLEAN.splitlines(keepends=True)
BODY = "".join(LINES[1:])


def upload(content, name="file"):
    return Upload(name, content.encode() if isinstance(content, str) else content)


def read(content, **options):
    return read_dataset(upload(content), **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def with_column(name, *cells, at=1):
    rows = [line.split("\t") for line in CLEAN.splitlines()]
    return "".join(
        "\t".join([*row[:at], cell, *row[at:]]) + "\n"
        for row, cell in zip(rows, (name, *cells), strict=True)
    )


ROWS = [["gene", *EXPECTED.columns], *map(list, EXPECTED.itertuples())]
SAVED = {
    "commas": CLEAN.replace("\t", ","),
    "commas and spaces": CLEAN.replace("\t", ", "),
    "semicolons": CLEAN.replace("\t", ";"),
    "spaces": CLEAN.replace("\t", " "),
    "aligned with spaces": CLEAN.replace("\t", "    ").replace("\n", " \n "),
    "decimal commas": CLEAN.replace("\t", ";").replace(".", ","),
    "decimal commas and tabs": CLEAN.replace(".", ","),
    "decimal commas and spaces": CLEAN.replace("\t", " ").replace(".", ","),
    "thousands commas": CLEAN.replace("1200", "1,200"),
    "thousands points": CLEAN.replace(".", ",").replace("1200", "1.200"),
    "typographic minus": CLEAN.replace("-", "−"),
    "header one field short": CLEAN.removeprefix("gene\t"),
    "blank corner": CLEAN.removeprefix("gene"),
    "commented header": "#" + CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "title": "Colitis, day 7\n\n" + CLEAN,
    "padded title": "Table 1,,,\n" + CLEAN.replace("\t", ","),
    "groups above the header": "\tcontrol\tcontrol\tdisease\n" + CLEAN,
    "comments": "# made by a tool\n" + LINES[0] + "# note\n" + BODY,
    "empty rows": CLEAN.replace("\n", "\n\n\t\t\t\n"),
    "closing remark": CLEAN + "\nValues are log2 intensities\n",
    "trailing separators": LINES[0] + BODY.replace("\n", "\t\n"),
    "row numbers": with_column("", "1", "2", "3", at=0),
    "length among the samples": with_column("Length", "900", "800", "700", at=2),
    "description": with_column("about", "actin, beta", "5' end", "a b", at=4),
    "summary rows": CLEAN + "__no_feature\t9\t9\t9\nTotal\t9\t9\t9\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "bzip2 at level 1": bz2.compress(CLEAN.encode(), 1),
    "xlsx": workbook(data=ROWS),
    "xlsx with margins": workbook(
        cover=[["Read me"]], data=[["Title"], [], *([None, *r] for r in ROWS)]
    ),
    "Parquet with an index": EXPECTED.to_parquet(),
    "Parquet with a column": EXPECTED.reset_index().to_parquet(),
    "Parquet with delta encoding": EXPECTED.to_parquet(
        use_dictionary=False, column_encoding={"gene": "DELTA_BYTE_ARRAY"}
    ),
    "GCT 1.2": "#1.2\n3\t3\n"
    + with_column("Description", "na", "na", "na").replace("gene", "Name"),
    "GCT 1.3": "#1.3\n3\t3\t0\t1\n" + LINES[0] + "dose\t0\t0\t5\n" + BODY,
    "series matrix": '!Series_title\t"T"\n!series_matrix_table_begin\n'
    + CLEAN.replace("gene", "ID_REF")
    + "!series_matrix_table_end\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_form_gives_the_clean_result(form):
    pd.testing.assert_frame_equal(read(SAVED[form]).values, EXPECTED)


@pytest.mark.parametrize(
    "frame",
    [
        EXPECTED,
        EXPECTED.rename_axis(None),
        EXPECTED.reset_index(),
        EXPECTED.reset_index().set_axis([7, 3, 9]),
        EXPECTED.reset_index().iloc[:, [1, 2, 3, 0]].astype({"gene": "category"}),
        EXPECTED.astype(object).replace(1.5, "1.5"),
        EXPECTED.astype("Float64"),
    ],
)
def test_a_frame_may_hold_its_genes_anywhere(frame):
    pd.testing.assert_frame_equal(read_dataset(frame).values, EXPECTED)


def test_a_file_of_many_blocks_reads_like_one(monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(900, 3)), columns=["a", "b", "c"])
    text = frame.rename(index="g{}".format).to_csv(sep="\t")
    monkeypatch.setattr(sources, "BLOCK", 2000)
    series = f"!Series_title\tT\n!series_matrix_table_begin\nID_REF{text}!series_matrix_table_end"
    np.testing.assert_array_equal(read(text).values, frame)
    np.testing.assert_array_equal(read(series).values, frame)
    with pytest.raises(InputError, match=r"row 902 \(last\), column b"):
        read(text + "last\t1\toops\t2\n")


def test_gaps_and_infinities_are_missing():
    values = read("gene,a,b,c\nA,inf,-nan,NA\nB,-Inf,,#N/A\nC,1,null,2\n").values
    assert values.count().tolist() == [1, 0, 1]


def test_samples_may_be_named_by_numbers():
    assert list(read("gene,101,102\nA,1,2\nB,3,4\n").values) == ["101", "102"]


def test_repeated_and_versioned_ids_are_handed_over_as_they_are():
    genes = ["ENSMUSG00000000001.4", "ENSMUSG00000000001.4", "ENSMUSG00000000028.15"]
    text = "gene_id,gene_name,a,b\n" + "".join(f"{gene},X,1,2\n" for gene in genes)
    assert read(text).values.index.tolist() == genes


def test_ids_that_became_dates_or_floats_are_spelled_as_excel_shows_them():
    rows = [["gene", "a", "b"], [datetime.date(2021, 9, 2), 1, 2], [11461, 3, 4], ["Il6", 5, 6]]
    assert read(workbook(data=rows)).values.index.tolist() == ["2-Sep", "11461", "Il6"]
    floats = read("entrez,a,b\n11461.0,1,2\n,3,4\n1e+05,5,6\n")
    assert floats.values.index.tolist() == ["11461", "100000"]
    assert floats.dropped["reason"].tolist() == ["no gene identifier"]


def test_three_decimals_everywhere_are_not_thousands():
    assert read("gene;a;b\nA;6,348;7,100\nB;5,000;12,250\n").values["b"].tolist() == [7.1, 12.25]


def test_alignment_paths_shrink_to_the_part_that_differs():
    text = "Geneid\tx/s1/Aligned.out.bam\tx/s2/Aligned.out.bam\nA\t1\t2\n"
    assert list(read(text).values) == ["s1", "s2"]


def test_probes_of_several_genes_or_none_are_dropped_and_counted():
    platform = upload("p1\tActb\np2\tIl6\np2\tTnf\np3\tA /// B\np4\tActb /// Actb\n")
    dataset = read("id,a,b\n" + "".join(f"p{i},{i},0\n" for i in range(1, 6)), platform=platform)
    assert list(dataset.values["a"].items()) == [("Actb", 1), ("Actb", 4)]
    assert dataset.dropped.to_numpy().tolist() == [
        ["p2", "maps to several genes"],
        ["p3", "maps to several genes"],
        ["p5", "probe without a gene"],
    ]


def test_an_affymetrix_gene_assignment_names_the_gene():
    platform = upload(
        "ID\tseqname\tgene_assignment\n1\tchr1\tNM_1 // Actb // actin /// NM_2 // Actb // actin\n"
        "2\tchr1\t---\n3\tchr2\tNM_3 // Il6 // a /// NM_4 // Tnf // b\n"
    )
    assert read("ID,a,b\n1,1,2\n2,3,4\n3,5,6\n", platform=platform).values.index.tolist() == [
        "Actb"
    ]


def test_a_folder_is_a_sample_per_file_in_any_gene_order(tmp_path):
    (tmp_path / "a.counts.txt").write_text("Actb\t1\nIl6\t2\nTnf\t3\n__ambiguous\t9\n")
    (tmp_path / "b.txt").write_text("Tnf\t6\nActb\t4\nIl6\t5\n")
    (tmp_path / "c.sf").write_text("Name\tTPM\tNumReads\nActb\t.1\t7\nIl6\t.1\t8\nTnf\t.1\t9\n")
    (tmp_path / "dReadsPerGene.out.tab").write_text(
        "N_unmapped\t9\t9\t9\nActb\t3\t0\t3\nIl6\t2\t0\t2\nTnf\t1\t0\t1\n"
    )
    (tmp_path / "sheet.csv").write_text("sample,group\na,x\nb,y\n")
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    assert read_dataset(tmp_path).values.to_dict("list") == {
        "a": [1, 2, 3],
        "b": [4, 5, 6],
        "c": [7, 8, 9],
        "d": [3, 2, 1],
    }


@pytest.mark.parametrize("name", ["quant.genes.sf", "abundance.tsv", "counts.txt"])
def test_samples_in_a_folder_each_are_named_after_it(name, tmp_path):
    for i, sample in enumerate(["a", "b"]):
        (tmp_path / sample).mkdir()
        (tmp_path / sample / name).write_text(f"Name\tTPM\tNumReads\nActb\t.1\t{i}\nIl6\t.1\t8\n")
        if name != "counts.txt":
            (tmp_path / sample / "cmd_info.json").write_text("{}")
            (tmp_path / "multiqc_report.html").write_text("<html>")
    for source in (tmp_path, sorted(tmp_path.glob(f"*/{name}"))):
        assert read_dataset(source).values.to_dict("list") == {"a": [0, 8], "b": [1, 8]}


@pytest.mark.parametrize(("strand", "count"), [("unstranded", 10), ("forward", 1), ("reverse", 9)])
def test_stars_strand_is_chosen(strand, count):
    text = "N_unmapped\t5\t5\t5\nActb\t10\t1\t9\n"
    files = [upload(text, f"{sample}_ReadsPerGene.out.tab") for sample in "ab"]
    values = read_dataset(files, columns={"strand": strand}).values
    assert values.to_dict("list") == {"a": [count], "b": [count]}


def test_a_transposed_matrix_is_named_though_a_sample_is_called_like_a_gene():
    matrix = count_matrix(genes=500).set_axis(["WT1", "WT2", "WT3", "KO1", "KO2", "KO3"], axis=1)
    with pytest.raises(InputError, match="genes are in the columns"):
        read(matrix.T.to_csv())


@pytest.mark.parametrize(
    "text",
    [
        log_matrix(genes=500).to_csv(float_format="%.4f"),
        log_matrix(genes=500).to_csv(float_format="%.6g"),
        log_matrix(genes=500).to_csv(),
        (count_matrix(genes=500) + 1000).astype(int).to_csv(),
    ],
    ids=["fixed decimals", "six digits", "all digits", "counts"],
)
def test_text_cut_inside_its_last_number_is_refused_and_whole_text_is_not(text):
    lines = text.splitlines()
    for end in range(100, 500, 40):
        whole = "\n".join(lines[:end])
        assert len(read(whole).values) == end - 1
        with pytest.raises(InputError, match="cut off inside its last number"):
            read(whole[: whole.rindex(",") + 3])


def test_a_read_states_its_memory_first_and_can_be_stopped_between_blocks(monkeypatch):
    monkeypatch.setattr(sources, "BLOCK", 2**14)
    text, sizes = "gene,a,b\n" + "g,1,2\n" * 300_000, []

    def stop_early(size):
        sizes.extend([size] * bool(size))
        if len(sizes) == 4:
            raise KeyboardInterrupt

    with limits.supervised(stop_early), pytest.raises(KeyboardInterrupt):
        read(text)
    whole, *so_far = sizes
    assert whole == pytest.approx(8 * 2 * 300_000, rel=0.01)
    assert so_far[0] < so_far[1] < so_far[2] < whole / 2


def test_a_sample_file_that_stops_short_is_refused():
    with pytest.raises(InputError, match="truncated"):
        read_dataset([upload("A\t1\nB\t2\n", "a"), upload("A\t1\n", "b")])


def test_a_worksheet_is_chosen_by_name():
    content = workbook(day1=[row[:3] for row in ROWS], day7=ROWS)
    pd.testing.assert_frame_equal(read(content, columns={"sheet": "Day7"}).values, EXPECTED)


@pytest.mark.parametrize(
    ("content", "reason", "words"),
    [
        ("", "EMPTY_FILE", "empty"),
        (LINES[0], "EMPTY_FILE", "no rows"),
        (CLEAN.replace("-5.25", "low"), "NOT_A_NUMBER", r"row 3 \(Il6\), column c_2: 'low'"),
        ("Title\n\n" + CLEAN.replace("1.5", "x"), "NOT_A_NUMBER", r"row 4 \(Actb\), column c_1"),
        (
            workbook(a=[*ROWS, ["Il1b", 1, "n.d.", 2]]),
            "NOT_A_NUMBER",
            r"row 5 \(Il1b\), column c_2",
        ),
        ("gene\ta\tb\nA\t1,234\t56\nB\t7\t8\n", "AMBIGUOUS_NUMBER", "thousands"),
        ("gene\ta\tb\nA\t1.234\t56\nB\t7\t8\n", "AMBIGUOUS_NUMBER", "thousands"),
        (CLEAN.replace("1.5", "1,5"), "MIXED_DECIMALS", "row 2"),
        (CLEAN[:-9], "TRUNCATED_FILE", "last row"),
        (CLEAN.replace("\t-5.25", ""), "UNEVEN_ROW", "row 3"),
        (CLEAN.replace("Actb", '"Actb'), "OPEN_QUOTE", "row 2"),
        (SAVED["gzip"][:-12], "TRUNCATED_FILE", "truncated"),
        (SAVED["gzip"][:10] + b"\xff" * 40, "TRUNCATED_FILE", "damaged"),
        (SAVED["xlsx"][:-99], "TRUNCATED_FILE", "truncated"),
        (SAVED["Parquet with a column"][:-99], "TRUNCATED_FILE", "truncated"),
        (SAVED["GCT 1.3"].removesuffix(LINES[-1]), "TRUNCATED_FILE", "states 3 rows"),
        (
            SAVED["series matrix"].removesuffix("!series_matrix_table_end\n"),
            "TRUNCATED_FILE",
            "ends",
        ),
        (CLEAN.encode("utf-16"), "NOT_TEXT", "UTF-8"),
        (EXPECTED.to_json(orient="records"), "NOT_TEXT", "is JSON"),
        (CLEAN.replace("c_2", "c_1"), "REPEATED_SAMPLE", "c_1"),
        (BODY, "NOT_ONE_SAMPLE", "header"),
        ("a,b,c\n10,20,30\n41,50,60\n", "NO_GENE_COLUMN", "gene=HEADER"),
        (workbook(day1=ROWS, day7=ROWS), "SEVERAL_SHEETS", "day1, day7"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isupper() else "",
)
def test_bad_input_names_its_cause(content, reason, words):
    with pytest.raises(InputError, match=words) as caught:
        read(content)
    assert caught.value.reason == reason


def test_the_annotation_of_another_array_is_refused():
    with pytest.raises(InputError, match="hardly any"):
        read(CLEAN, platform=upload("probe\tgene\np1\tActb\n"))


BY_ENTREZ = EXPECTED.set_axis(pd.Index(["11461", "16193", "21926"], name="gene"))
either_form = pytest.mark.parametrize("saved", [lambda frame: frame, lambda f: upload(f.to_csv())])


@either_form
@pytest.mark.parametrize("name", ["id", "ID", "index", "feature"])
def test_the_row_numbers_of_a_sorted_table_are_not_taken_for_genes(name, saved):
    frame = BY_ENTREZ.rename(index=int).reset_index(names=name).set_axis([700, 30, 9000])
    pd.testing.assert_frame_equal(read_dataset(saved(frame)).values, BY_ENTREZ)


@either_form
@pytest.mark.parametrize("rows", [[3, 1, 5], [70, 0, 90]])
def test_row_numbers_with_no_genes_beside_them_are_refused(rows, saved):
    with pytest.raises(InputError, match="no column of genes"):
        read_dataset(saved(EXPECTED.set_axis(rows)))


@either_form
@pytest.mark.parametrize("cells", [["chr5"] * 3, ["actin, beta", "interleukin 6", "a cytokine"]])
def test_entrez_row_names_are_genes_though_annotation_follows(cells, saved):
    frame = BY_ENTREZ.rename(index=int).rename_axis(None)
    frame.insert(0, "about", cells)
    pd.testing.assert_frame_equal(read_dataset(saved(frame)).values, BY_ENTREZ)


def test_a_file_too_short_to_tell_whether_it_is_cut_gets_a_warning():
    assert read(CLEAN[:-4]).notes[0].code == "NO_LINE_ENDING"
    assert read(CLEAN).notes == read(SAVED["CR"]).notes == read(SAVED["gzip"]).notes == ()


@pytest.mark.parametrize("names", [["a", "b"], ["logFC", "t"]])
def test_a_frame_is_left_as_it_was_though_rows_are_dropped(names):
    frame = pd.DataFrame([[9, 9], [1, np.inf], [-1, -2.0]], ["Total", "Actb", "Il6"], names)
    for given in (frame, frame.replace(np.inf, 2)):
        before = given.copy()
        assert read_dataset(given).values.index.tolist() == ["Actb", "Il6"]
        pd.testing.assert_frame_equal(given, before)


def test_a_wide_parquet_file_of_several_row_groups_reads_like_its_frame(monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 40))).add_prefix("s")
    frame.iloc[::7, 35] = np.nan
    frame = frame.assign(count=range(100, 150), gene=[f"g{i}" for i in range(50)])
    monkeypatch.setattr(parquet, "BATCH_CELLS", 500)
    values = read(frame.to_parquet(row_group_size=16)).values
    pd.testing.assert_frame_equal(values, frame.set_index("gene").astype(float))


def test_the_summaries_and_logs_in_a_folder_of_counts_are_passed_over(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("Actb\t5\nIl6\t7\n")
        (tmp_path / f"{name}.txt.summary").write_text("Status\ta.bam\nAssigned\t12\n")
    (tmp_path / "README.txt").write_text("Counts of two mice.\n")
    assert read_dataset(tmp_path).values.to_dict("list") == {"a": [5, 7], "b": [5, 7]}


def test_the_genes_of_a_headerless_sample_are_in_the_column_that_resolves():
    text = "".join(f"locus{i}\t{gene}\t7\n" for i, gene in enumerate(["Actb", "Il6", "Tnf"]))
    assert list(read(text).values.index) == ["Actb", "Il6", "Tnf"]

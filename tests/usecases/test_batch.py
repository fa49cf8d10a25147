import json
import re
import shutil

import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError
from orthocast.formats.tables import read_table
from orthocast.runner import Runner
from orthocast.usecases.manifest import read_manifest
from orthocast.verbs import batch as batch_module
from tests.cohorts import write_cohorts
from tests.simulated import experiment


@pytest.fixture
def lab(tmp_path):
    """A folder with two experiments, and a manifest of them."""
    (folder := tmp_path / "lab").mkdir()
    for seed, name in enumerate("ab"):
        experiment(seed=seed).to_csv(folder / f"{name}.tsv", sep="\t")
    (folder / "manifest.csv").write_text("id,file,tissue\nA,a.tsv,gut\nB,b.tsv,\n")
    return folder


def statuses(lab, **options):
    return " ".join(orthocast.batch(lab / "manifest.csv", lab / "out", **options)["status"])


def test_each_result_is_that_of_predict_with_the_rows_options(lab):
    sheet = pd.DataFrame({"sample": experiment().columns, "state": ["well"] * 4 + ["ill"] * 4})
    sheet.to_csv(lab / "sheet.csv", index=False)
    options = [
        {"tissue": "liver", "statistic": "ztest", "flip": True},
        {"case": "d_1,d_2,d_3", "control": "c_2,c_3,c_4"},
        {"samples": lab / "sheet.csv", "group": "state", "case": "well", "control": "ill"},
    ]
    manifest = pd.DataFrame(options).astype("str").assign(id=[1, 2, 3], file=str(lab / "a.tsv"))
    summary = orthocast.batch(manifest, lab / "out", table_format="parquet")
    for line, own in zip(summary.itertuples(), options, strict=True):
        expected = orthocast.predict(lab / "a.tsv", **own)
        found = pd.read_parquet(lab / "out" / line.result)
        pd.testing.assert_frame_equal(found, expected, check_exact=True, check_dtype=False)
        verdict = expected.attrs["applicability"]
        assert (line.verdict, line.probability) == (verdict["verdict"], verdict["probability"])
        assert all(note.strip() in line.notes for note in expected.attrs["notes"])
        record = json.loads((lab / "out" / line.result).with_name("result.json").read_text())
        assert (record["id"], record["applicability"]) == (line.id, verdict)


def test_bad_experiments_get_a_cause_and_fail_the_command_but_not_the_rest(lab, cli):
    experiment("human").to_csv(lab / "human.tsv", sep="\t")
    (lab / "empty.tsv").touch()
    reasons = {
        "absent,absent.tsv,,": "NO_SUCH_FILE",
        "empty,empty.tsv,,": "EMPTY_FILE",
        "human,human.tsv,,": "WRONG_SPECIES",
        "bucket,s3://lims/a.tsv,,": "NOT_A_FILE",
        "flip,a.tsv,perhaps,": "BAD_STUDIES",
        "scale,a.tsv,,huge": "BAD_OPTION",
        **dict.fromkeys(["twice,a.tsv,,", "twice,b.tsv,,", ",a.tsv,,", "bare,,,"], "BAD_MANIFEST"),
        "good,a.tsv,no,Log": "",
    }
    (lab / "manifest.csv").write_text("\n".join(["id,file,flip,scale", *reasons]))
    outcome = cli("batch", lab / "manifest.csv", "-o", lab / "out")
    assert outcome.status == 1
    assert "error: 10 of 11 experiments failed; the first, 'absent': There is no" in outcome.err
    summary = read_table(lab / "out" / "summary.tsv")
    assert summary["reason"].tolist() == list(reasons.values())
    assert ((summary["cause"] == "") != (summary["verdict"] == "")).all()
    assert [path.name[:5] for path in (lab / "out").glob("*/")] == ["good-"]


def test_a_fault_in_one_experiment_does_not_stop_the_rest(lab, monkeypatch):
    def predict(source, **options):
        return 1 / 0 if source.name == "a.tsv" else orthocast.predict(source, **options)

    monkeypatch.setattr(batch_module, "predict", predict)
    assert statuses(lab) == "failed done"
    monkeypatch.undo()
    assert statuses(lab) == "done unchanged"


def test_only_what_is_missing_or_changed_is_done_again(lab, tmp_path):
    assert statuses(lab) == "done done"
    lab = shutil.move(lab, tmp_path / "moved")
    (lab / "a.tsv").touch()
    assert statuses(lab) == "unchanged unchanged"
    (first,) = (lab / "out").glob("A-*")
    for change in (
        lambda: experiment(seed=5).to_csv(lab / "a.tsv", sep="\t"),
        lambda: (lab / "manifest.csv").write_text("id,file,tissue\nA,a.tsv,liver\nB,b.tsv,\n"),
        lambda: (first / "prediction.tsv").unlink(),
        lambda: (first / "prediction.tsv").write_text("mouse_entrez\n"),
        lambda: (first / "result.json").write_text("{"),
    ):
        change()
        assert statuses(lab) == "done unchanged"


def test_another_method_or_format_replaces_every_result(lab):
    options = {}
    for change in {}, {"method": "fit"}, {"table_format": "csv"}, {"reports": True}:
        options |= change
        assert statuses(lab, **options) == "done done"
    (folder,) = (lab / "out").glob("A-*")
    names = {path.name for path in folder.iterdir()}
    assert names == {"prediction.csv", "report.html", "result.json"}
    assert [path.name for path in (lab / "out").glob("summary.*")] == ["summary.csv"]


def results(lab):
    return {path: path.read_bytes() for path in (lab / "out").glob("*/**/*") if path.is_file()}


def test_inputs_that_are_briefly_absent_cost_no_result(lab):
    statuses(lab, reports=True)
    before = results(lab)
    (lab / "a.tsv").rename(lab / "away")
    summary = orthocast.batch(lab / "manifest.csv", lab / "out", reports=True)
    assert summary["status"].tolist() == ["failed", "unchanged"]
    assert results(lab) == before
    assert lab / "out" / summary["stale"][0] in before
    assert (summary["result"][0], summary["stale"][1]) == ("", "")
    assert summary.attrs["notes"][0].endswith("which is stale: 1.")
    (lab / "away").rename(lab / "a.tsv")
    assert statuses(lab, reports=True) == "unchanged unchanged"


def test_a_result_that_cannot_be_written_whole_replaces_nothing(lab, monkeypatch):
    def fill_the_disk(table, path):
        if path.name.startswith("prediction"):
            raise OSError("No space left on device")

    statuses(lab)
    before = results(lab)
    monkeypatch.setattr("orthocast.usecases.batch.write_table", fill_the_disk)
    assert statuses(lab, reports=True, table_format="csv") == "failed failed"
    assert results(lab) == before


def test_a_run_killed_while_it_replaced_a_result_is_completed(lab):
    statuses(lab, reports=True)
    before = results(lab)
    (folder,) = (lab / "out").glob("A-*")
    (folder / ".next").mkdir()
    for name in "report.html", "result.json":
        (folder / name).rename(folder / ".next" / name)
        (folder / name).write_text("of the older result")
    assert statuses(lab, reports=True) == "unchanged unchanged"
    assert results(lab) == before


def test_strict_fails_a_row_with_a_warning_even_if_it_is_unchanged(lab, cli, monkeypatch):
    def predict(source, **options):
        table = orthocast.predict(source, **options)
        table.attrs["warnings"] = [{"code": "ODD", "message": "Odd."}] * (source.name == "a.tsv")
        return table

    monkeypatch.setattr(batch_module, "predict", predict)
    assert orthocast.batch(lab / "manifest.csv", lab / "out")["warnings"].tolist() == ["ODD", ""]
    assert cli("batch", lab / "manifest.csv", "-o", lab / "out", "--strict").status == 1
    summary = read_table(lab / "out" / "summary.tsv")
    assert summary["status"].tolist() == ["failed", "unchanged"]
    assert summary["reason"].tolist() == ["ODD", ""]


@pytest.mark.parametrize(
    "column", ["flipped", "Is flipped", "filp", "Tisue", "covariate", "sample_sheet", "controls"]
)
def test_a_column_that_is_nearly_a_known_one_is_refused(lab, column):
    (lab / "manifest.csv").write_text(f"id,file,{column}\nA,a.tsv,yes\n")
    with pytest.raises(InputError, match=f"column '{column}' would not be used"):
        statuses(lab)


def test_a_lims_may_keep_columns_of_its_own():
    own = ["cage", "case_id", "sample_id", "specimen", "title", "date", "status", "operator"]
    _, notes = read_manifest(pd.DataFrame(dict.fromkeys(["id", "file", *own], ("x",))))
    assert "not used: cage, case_id" in notes[0]


def test_an_interrupted_run_has_no_summary_and_is_resumed(lab):
    def interrupt(stage, done, total):
        if done:
            raise KeyboardInterrupt

    statuses(lab, method="fit")
    with pytest.raises(KeyboardInterrupt):
        statuses(lab, runner=Runner(1, interrupt))
    assert not (lab / "out" / "summary.tsv").exists()
    assert statuses(lab) in ("unchanged done", "unchanged unchanged")


def test_an_id_is_never_a_path_a_formula_or_a_collision(lab):
    ids = ["../up", str(lab / "root"), "a/b", "a-b", "A-B", "CON", "=1+1", "007", "7", "NA"]
    ids += ["..", "é", "e\u0301", "#17", "x" * 300, "x" * 301, 'tab\t"and"\nline']
    pd.DataFrame({"id": ids, "file": "a.tsv"}).to_csv(lab / "manifest.csv", index=False)
    before = set(lab.iterdir())
    summary = orthocast.batch(lab / "manifest.csv", lab / "out", method="fit")
    assert summary["id"].tolist() == ids
    assert set(lab.iterdir()) == {*before, lab / "out"}
    folders = [result.removesuffix("/prediction.tsv") for result in summary["result"]]
    assert all(re.fullmatch("[A-Za-z0-9][A-Za-z0-9-]{15,63}", name) for name in folders)
    assert len({name.lower() for name in folders}) == len(ids)
    assert "\n'=1+1\t" in (lab / "out" / "summary.tsv").read_text()
    assert read_table(lab / "out" / "summary.tsv")["id"].tolist() == ids


def test_a_manifest_is_read_as_a_spreadsheet_saves_it(lab, cli):
    lines = ["Export of week 2;;", "", "File;ID;Owner", "a.tsv; 17 ;gut", ";;", ""]
    (lab / "manifest.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    pd.DataFrame({"ID": [17], "File": ["a.tsv"]}).to_excel(lab / "manifest.xlsx", index=False)
    outcome = cli("batch", lab / "manifest.csv", "-o", lab / "out")
    assert outcome.status == 0
    assert "These columns were not used: Owner." in outcome.err
    assert "0 done, 1 unchanged" in cli("batch", lab / "manifest.xlsx", "-o", lab / "out").err


@pytest.mark.parametrize(
    ("text", "cause"), [("name,file\nA,a.tsv\n", "no column 'id'"), ("id,file\n", "no rows")]
)
def test_a_bad_manifest_writes_nothing(lab, text, cause):
    (lab / "manifest.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        statuses(lab)
    assert not (lab / "out").exists()


def test_the_summary_never_replaces_the_manifest(lab):
    manifest = (lab / "manifest.csv").rename(lab / "summary.csv")
    with pytest.raises(InputError, match="The summary would replace"):
        orthocast.batch(manifest, lab)
    assert manifest.exists()


def test_a_private_atlas_serves_the_rows_that_name_a_disease_and_a_new_one_redoes_them(lab):
    (lab / "manifest.csv").write_text("id,file,model_of\nA,a.tsv,gout\nB,b.tsv,\n")
    one, other = (orthocast.build_atlas(write_cohorts(lab, {"id": name})) for name in "xy")
    assert statuses(lab) == "failed done"
    assert statuses(lab, atlas=one) == "done done"
    assert statuses(lab, atlas=one) == "unchanged unchanged"
    assert statuses(lab, atlas=other) == "done done"


def test_a_row_chooses_among_the_comparisons_of_its_table():
    manifest = pd.DataFrame({"id": ["A"], "file": "a.csv", "columns": "comparison=a, b,gene=ID"})
    [row], _ = read_manifest(manifest)
    assert row.options()["columns"] == {"comparison": "a, b", "gene": "ID"}

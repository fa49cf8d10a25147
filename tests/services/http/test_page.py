"""The page, used as a scientist uses it."""

import io
import os
import re
import signal
import subprocess

import pandas as pd
import pytest
from playwright.sync_api import expect

import orthocast
from orthocast.formats.datasets import COLUMN_ROLES
from orthocast.formats.writing import table_bytes
from orthocast.usecases.demo import demo_experiment
from tests.browsers import PATIENCE_SECONDS, in_both
from tests.experiments import log_matrix, result_table
from tests.servers import ADMIN_KEY, SERVER, http_get

expect.set_options(timeout=1000 * PATIENCE_SECONDS)

HOSTILE = '<img src=x onerror="alert(1)">'


def sign_in(page, client, key):
    page.get_by_label("Project", exact=True).fill(client.parent.removeprefix("projects/"))
    page.get_by_label("Key or token").fill(key)
    page.keyboard.press("Enter")


@pytest.fixture
def page(visit, http, client):
    """Signed in with the least role that can translate."""
    opened = visit(f"{http.url}/")
    sign_in(opened, client, client.create_key("submitter")["secret"])
    expect(opened.get_by_text("None yet.")).to_be_visible()
    return opened


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def drop(page, zone, path):
    page.get_by_role("group", name=zone, exact=True).evaluate(
        """(zone, [name, text]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], name));
          const event = new Event("drop", { bubbles: true, cancelable: true });
          zone.dispatchEvent(Object.assign(event, { dataTransfer }));
        }""",
        [path.name, path.read_text()],
    )


def problem_beside(field):
    return field.locator("xpath=ancestor::*[contains(@class, 'field')][1]").get_by_role("alert")


def predict(page, title):
    page.get_by_label("Title", exact=True).fill(title)
    page.keyboard.press("Enter")
    expect_report(page, title)


def expect_report(page, title):
    expect(page.frame_locator("iframe").get_by_role("heading", level=1)).to_have_text(title)


def expect_table(page, save, table):
    assert save(button(page, "Download the table (TSV)")) == table_bytes(table, ".tsv")


@in_both
def test_a_matrix_and_its_sheet_give_the_librarys_table_and_a_report_that_reopens(
    page, client, save, tmp_path
):
    values = log_matrix(4, 4).set_axis([f"m{n}" for n in range(8)], axis=1)
    values.to_csv(matrix := tmp_path / "matrix.csv")
    groups = {"group": [HOSTILE] * 4 + ["wild type, fed"] * 4, "batch": [*"abababab"]}
    pd.DataFrame({"sample": values.columns, **groups}).to_csv(sheet := tmp_path / "s.csv")
    page.locator("#file-input").set_input_files([sheet, matrix])
    expect(page.get_by_role("heading", name="Read as 8 samples, with 3,200 rows")).to_be_visible()

    button(page, "Predict the human effects").click()
    expect(problem_beside(page.get_by_role("group", name="Groups"))).to_contain_text("Mark which")
    page.get_by_label(f"{HOSTILE}: case").press("Space")
    page.get_by_label("wild type, fed: control").press("Space")
    page.get_by_text("Adjust for batch").click()
    page.get_by_label("batch", exact=True).check()
    page.get_by_label("Disease", exact=True).select_option("nash")
    (tissue := page.get_by_label("Tissue", exact=True)).fill("livr")
    tissue.press("Enter")
    expect(problem_beside(tissue)).to_contain_text("did you mean liver?")
    expect(tissue).to_be_focused()
    assert client.list("predictions") == []

    tissue.fill("liver")
    predict(page, HOSTILE)
    (figure := page.frame_locator("iframe").locator("figure").first).scroll_into_view_if_needed()
    expect(figure.locator("svg").first).to_be_attached()  # so the report's script ran
    options = {"group": "group", "case": HOSTILE, "control": "wild type, fed", "samples": sheet}
    table = orthocast.predict(matrix, covariates="batch", tissue="liver", disease="nash", **options)
    expect_table(page, save, table)
    report = save(button(page, "Download the report"))
    assert page.evaluate("document.querySelector('iframe').contentDocument") is None

    page.reload()
    assert page.evaluate("[localStorage.length, sessionStorage.length, document.cookie]") == [
        0,
        0,
        "",
    ]
    sign_in(page, client, client.create_key("reader")["secret"])
    expect(page.get_by_role("listitem")).to_contain_text("against wild type, fed · liver · nash")
    button(page, HOSTILE).press("Enter")
    expect_report(page, HOSTILE)
    assert save(button(page, "Download the report")) == report


@in_both
def test_an_ambiguous_workbook_asks_for_its_sheet_and_then_its_comparison(page, save, tmp_path):
    days = [result_table(seed=day).assign(contrast=f"day {day}") for day in (3, 7)]
    with pd.ExcelWriter(workbook := tmp_path / "results.xlsx", engine="xlsxwriter") as book:
        result_table().to_excel(book, sheet_name="Liver")
        pd.concat(days).to_excel(book, sheet_name="Colon")
    page.locator("#file-input").set_input_files(workbook)
    page.get_by_label("Which worksheet").select_option("Colon")
    page.get_by_label("Which comparison").select_option("day 7")
    page.get_by_label("higher in the controls").check()
    predict(page, "Day 7")
    table = orthocast.predict(
        workbook, columns={"sheet": "Colon", "comparison": "day 7"}, flip=True
    )
    content = io.BytesIO(save(button(page, "Download the table (Excel)")))
    saved = pd.read_excel(content, engine="openpyxl")
    assert list(saved["prediction"]) == pytest.approx(list(table["prediction"]))


def test_a_folder_is_grouped_by_its_names_and_one_sample_is_left_out(page, save, tmp_path):
    counts = demo_experiment()[:5000]
    for name, reads in counts.items():
        (sample := tmp_path / "salmon" / name[2:]).mkdir(parents=True)
        reads.rename_axis("Name").to_frame("NumReads").to_csv(sample / "quant.sf", sep="\t")
        (sample / "cmd_info.json").write_text("{}")
    page.locator("#folder-input").set_input_files(tmp_path / "salmon")
    page.get_by_label("dss: case").check()
    page.get_by_label("water: control").check()
    page.get_by_label("Group the samples by").select_option("Each sample by itself")
    page.get_by_label("dss_2: leave out").check()
    expect(page.get_by_text("4 cases against 5 controls")).to_be_visible()
    predict(page, "Salmon")
    sides = {"case": "dss_1,dss_3,dss_4,dss_5", "control": [f"water_{n}" for n in "12345"]}
    expect_table(page, save, orthocast.predict(tmp_path / "salmon", **sides))


def test_a_problem_stands_beside_its_field_in_the_pages_words(page, client, matrix, tmp_path):
    data, sheet = (page.get_by_role("group", name=n) for n in ("Expression data", "Sample sheet"))
    (probes := tmp_path / "probes.tsv").write_text("id\tlog2fc\n1_at\t1\n2_at\t-1\n")
    drop(page, "Expression data", probes)
    expect(page.get_by_role("alert")).to_contain_text("map probes with Probe annotation")
    expect(problem_beside(data)).to_be_visible()

    (wrong := tmp_path / "wrong.csv").write_text("sample,group\nnobody,a\n")
    drop(page, "Expression data", matrix)
    drop(page, "Sample sheet", wrong)
    expect(problem_beside(sheet)).to_contain_text("does not match")
    button(page, "Remove the sample sheet").click()
    page.get_by_text("Change how it is read").click()
    (species := page.get_by_label("Species")).select_option("rat")
    expect(page.get_by_text(re.compile("Species: rat, as stated|not rat"))).to_be_visible()

    log_matrix(species="human").to_csv(patients := tmp_path / "patients.csv")
    drop(page, "Expression data", patients)
    expect(species).to_have_value("")
    button(page, "Predict the human effects").click()
    expect(page.get_by_role("alert")).to_contain_text("This is human data")
    assert client.list("datasets") == []


def test_the_page_has_a_field_for_every_role_of_a_column(page):
    fields = page.locator("#roles input, #roles select").evaluate_all("all => all.map(f => f.id)")
    assert sorted(fields) == sorted(f"role-{role}" for role in COLUMN_ROLES)


def test_work_shows_its_progress_and_can_be_cancelled_and_tried_again(page, matrix):
    held = []
    page.route("**/*:validate", lambda route: held.append(route))
    drop(page, "Expression data", matrix)
    expect(page.get_by_role("progressbar", name="Reading your data")).to_be_visible()
    button(page, "Cancel").click()
    expect(page.get_by_role("progressbar")).to_be_hidden()
    for route in held:
        route.abort()
    page.unroute("**/*:validate")
    button(page, "Read it again").click()
    expect(page.get_by_text("4 cases against 4 controls")).to_be_visible()


def test_a_key_opens_only_its_own_project_and_signing_out_leaves_nothing(
    visit, server, http, client, matrix
):
    client.labelled(title="Ours").predict(matrix)
    page = visit(f"{http.url}/")
    sign_in(page, client, "wrong")
    expect(problem_beside(page.get_by_label("Key or token"))).to_be_visible()
    sign_in(page, client, server.client().create_key("admin")["secret"])
    expect(problem_beside(page.get_by_label("Project", exact=True))).to_be_visible()
    sign_in(page, client, ADMIN_KEY)
    button(page, "Ours").click()
    expect_report(page, "Ours")
    page.get_by_role("button", name="sign out").click()
    assert "Ours" not in page.content()
    expect(page.get_by_label("Key or token")).to_have_value("")


def test_one_command_starts_the_page_where_the_demo_needs_no_file_and_no_key(visit, tmp_path):
    command = [SERVER.with_name("orthocast"), "page", "--port"]
    options = {"env": os.environ | {"ORTHOCAST_STORE": str(tmp_path)}, "text": True}
    with subprocess.Popen([*command, "0"], stdout=subprocess.PIPE, **options) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())
            assert "'unsafe" not in http_get(address[0]).headers["content-security-policy"]
            page = visit(address[0])
            button(page, "Try a simulated experiment").click()
            button(page, "Predict the human effects").click()
            expect_report(page, "Simulated mouse colitis")
            second = subprocess.run([*command, address[1]], capture_output=True, **options)
            assert second.stderr.endswith("if it is in use, change --port.\n")
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0

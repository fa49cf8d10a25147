"""The reports of a prediction, a gene and an evaluation, in a browser."""

import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import orthocast
from orthocast.formats.datasets import read_dataset
from orthocast.report.evaluation import evaluation_page
from orthocast.report.names import condition_name, set_name
from orthocast.usecases.genes import gene_table
from tests.browsers import in_both
from tests.experiments import UP, count_matrix, log_matrix, result_table, symbols
from tests.gene_sets import gene_sets
from tests.report.reading import (
    FORMULA,
    SCRIPT,
    assert_is_drawn,
    column,
    number,
    numbers,
    saved_table,
    search,
    sort_by,
    words,
)
from tests.simulated import experiment

GENES, MOUSE = symbols(3300, "human"), symbols(3301)
SILENT, ABSENT = MOUSE[-2:]
LONG = [f"Study_2024_colon_distal_{arm}_animal_{n}_RNAseq_lane_one" for arm in "AB" for n in "123"]
COLITIS, NASH = "mouse_ibd_GSE131032_dss_d7_8", "mouse_nash_GSE156918_mcd"


def write_full(path):
    """Every option, with markup wherever a user can put text."""
    samples = [SCRIPT, FORMULA, "{{ 7 * 7 }}", "</script><!--", "c_2", "c_3"]
    matrix = count_matrix(genes=3300).set_axis(samples, axis=1)
    matrix.loc[SILENT] = 0
    studies = [
        {"id": name, "species": "human", "title": f"{SCRIPT} {name}", "up": up, "down": down}
        for name, up, down in [
            ("alike", GENES[:UP], GENES[UP : 2 * UP]),
            ("opposite", GENES[UP : 2 * UP], GENES[:UP]),
            ("other", GENES[1000:1200], GENES[1200:1400]),
        ]
    ]
    return orthocast.predict(
        replace(read_dataset(matrix), summary=SCRIPT),
        samples=pd.DataFrame({"sample": samples, "arm": [SCRIPT] * 3 + ["water"] * 3}),
        group="arm",
        case=[SCRIPT],
        control="water",
        tissue="gut",
        disease="colitis",
        title=SCRIPT,
        gene_sets=gene_sets() | {SCRIPT: GENES[40:80], FORMULA: GENES[80:120]},
        index=orthocast.build_index([pd.DataFrame(studies)]),
        lineage=pd.DataFrame({"gene": GENES[:30], "precision": 0.9, "lineage": SCRIPT}),
        report=path,
    )


@pytest.fixture(scope="module")
def evaluation(simulated_compendium):
    genes = experiment("human").index
    sets = {f"set {n}": genes[40 * n :][:40].tolist() for n in range(12)}
    return orthocast.evaluate(simulated_compendium, gene_sets=sets)


@pytest.fixture(scope="module")
def pages(request, tmp_path_factory):
    """`pages(kind)` is the path of a report and what its verb returned."""
    folder, made, fixture = tmp_path_factory.mktemp("pages"), {}, request.getfixturevalue

    def real(name, **options):
        source = fixture("data") / f"studies/{name}.tsv.gz"
        return lambda path: orthocast.predict(source, report=path, **options)

    def write_fit_evaluation(path):
        scores = fixture("evaluation").scores
        kept = scores[scores["predictor"].isin(["mouse", "tissue_average", "fit"])]
        empty = dict.fromkeys(["intervals", "directions", "verdicts"], pd.DataFrame())
        path.write_bytes(evaluation_page(replace(fixture("evaluation"), scores=kept, **empty)))

    writers = {
        "full": write_full,
        "no signal": lambda path: orthocast.predict(log_matrix(shift=0), report=path),
        "fit": lambda path: orthocast.predict(
            log_matrix().set_axis(LONG, axis=1),
            case=LONG[:3],
            control=LONG[3:],
            method="fit",
            gene_sets=gene_sets(),
            report=path,
        ),
        "table": lambda path: orthocast.predict(result_table(), flip=True, report=path),
        "bare noise": lambda path: orthocast.predict(result_table()[["gene", "stat"]], report=path),
        "own model": lambda path: orthocast.predict(
            experiment(), model=fixture("simulated_model"), report=path
        ),
        "colitis": lambda path: real(COLITIS)(path),
        "colitis reversed": lambda path: real(COLITIS, flip=True)(path),
        "nash": lambda path: real(NASH, disease="MASH", gene_sets="reactome")(path),
        "gene": lambda path: orthocast.explain(
            experiment().index[0],
            experiment(),
            model=fixture("simulated_model"),
            compendium=fixture("simulated_compendium"),
            report=path,
        ),
        "gene alone": lambda path: orthocast.explain("Il1b", method="fit", report=path),
        "evaluation": lambda path: path.write_bytes(evaluation_page(fixture("evaluation"))),
        "evaluation of fit": write_fit_evaluation,
    }

    def page(kind):
        path = folder / f"{kind}.html"
        if kind not in made:
            made[kind] = writers[kind](path)
        return path, made[kind]

    return page


@pytest.mark.parametrize(
    ("kind", "sections"),
    [
        ("full", "targets pathways cell-types genes diseases similar lineages samples account"),
        ("no signal", "genes samples account"),
        ("fit", "targets pathways cell-types genes diseases samples account"),
        ("bare noise", "genes account"),
        ("gene", "parts lines patients numbers"),
        ("gene alone", "lines patients numbers"),
        ("evaluation", "scores diseases thresholds calibration"),
        ("evaluation of fit", "scores diseases thresholds"),
    ],
)
def test_a_page_draws_its_sections_on_a_laptop_and_a_phone(visit, pages, kind, sections):
    assert_is_drawn(visit(pages(kind)[0]), sections)


def test_the_first_screen_answers_the_four_questions(visit, pages):
    path, table = pages("colitis")
    page, verdict = visit(path), table.attrs["applicability"]
    assert verdict["summary"] in words(page, "#verdict")
    assert "Cases (6) against controls (3)" in words(page, "#direction")
    assert page.inner_text("#soundness .answer") == "Yes"
    assert f"expect r = {verdict['expected_r']:.2f}" in words(page, "#outlook")
    assert "Targets are for inflammatory bowel disease, the closest" in words(page, "#resemblance")
    cards = page.locator(".cards").bounding_box()
    assert cards["y"] + cards["height"] < page.viewport_size["height"]


def test_the_reversed_contrast_is_not_said_to_resemble_the_disease(visit, pages):
    page = visit(pages("colitis reversed")[0])
    assert "bowel" not in page.inner_text("#resemblance .answer") + words(page, "#targets .lead")
    assert "The opposite of" in words(page, "#resemblance")
    assert "Down: Interferon" in words(page, "#pathways .lead")


def test_noise_claims_no_finding_and_has_another_colour(visit, pages):
    noise, colitis = (visit(pages(kind)[0]) for kind in ("no signal", "colitis"))
    assert "Nothing below is a result of this experiment" in words(noise)
    assert noise.inner_text("#soundness .answer") == "Check them first"
    assert noise.get_by_role("combobox").count() == 0
    colour = "each => getComputedStyle(each).color.match(/\\d+/g).map(Number)"
    bad, good = (page.locator(".headline").evaluate(colour) for page in (noise, colitis))
    assert (np.argmax(bad), np.argmax(good)) == (0, 1)


def test_a_flipped_table_of_no_known_tissue_says_both(visit, pages):
    text = words(visit(pages("table")[0]), "header")
    assert "signs were reversed" in text
    assert "tissue unknown" in text
    assert "no samples to check" in text


def test_a_report_quotes_the_record_of_its_own_model(visit, pages):
    path, table = pages("own model")
    (record,) = (each for each in table.attrs["applicability"]["reasons"] if "record" in each)
    assert record not in pages("full")[1].attrs["applicability"]["reasons"]
    assert re.findall(r"Track record: .*?\.(?= |$)", words(visit(path), "header")) == [record]


def test_the_sentences_on_genes_are_computed_from_the_table(visit, pages):
    path, table = pages("nash")
    page, top = visit(path), table[:100]
    against = (top["prediction"] * top["mouse_log2fc"] < 0).sum()
    larger = (top["prediction"].abs() > top["mouse_effect"].abs()).sum()
    r = table["prediction"].corr(table["mouse_effect"])
    pattern = rf"predictions, {against} go.* and {larger} are larger.* {len(table):,} .* = {r:.2f}"
    assert re.search(pattern, words(page, "#gene-facts"))
    variances = table[["typical", "specific"]].var()
    assert f"has {variances['specific'] / variances.sum():.0%} of" in words(page, "#shares")


def test_targets_pathways_and_cell_types_are_those_of_their_verbs(visit, save, pages, data):
    page, source = visit(pages("colitis")[0]), data / f"studies/{COLITIS}.tsv.gz"
    targets = orthocast.targets(source, disease="ibd")
    kept = targets[targets["status"] == "carries over"]
    assert words(page, "#targets .lead").startswith(f"{len(kept):,} genes change the same way")
    assert "No disease was named" in words(page, "#targets")
    page.locator("#target-table").get_by_label("Status").select_option("carries over")
    saved = saved_table(save, page.locator("#target-table"))
    assert saved["human_symbol"].tolist() == kept["human_symbol"].tolist()
    np.testing.assert_allclose(saved["human_qvalue"], kept["human_qvalue"], rtol=0.01)

    for place, verb in ("#cell-types", orthocast.cell_types), ("#pathways", orthocast.pathways):
        sets = verb(source)
        both = (sets["status"] == "both").sum()
        lost = sets[sets["status"].isin(["only in the mouse", "reversed"])]
        assert words(page, f"{place} .lead").startswith(f"{both} of {len(sets)} ")
        assert re.search(f"{len(lost)} changes? in the mouse but", words(page, place))
    assert {*page.locator("#pathways-lost title").all_text_contents()} == {
        *map(set_name, lost["pathway"])
    }


@in_both
def test_a_filtered_table_and_a_figure_are_saved_from_a_sandboxed_frame(
    visit, save, pages, tmp_path
):
    _, predicted = pages("full")
    (notebook := tmp_path / "notebook.html").write_text(
        f"<meta charset=utf-8>{predicted._repr_html_()}"
    )
    report = visit(notebook).frame_locator("iframe[sandbox]")
    genes = report.locator("#gene-table")
    genes.get_by_label("Direction").select_option(label="Direction: against the mouse")
    saved, expected = saved_table(save, genes), predicted[predicted["direction"] == "reversed"]
    assert len(saved) > 20
    assert (expected["prediction"] * expected["mouse_log2fc"] < 0).all()
    assert saved["human_entrez"].tolist() == expected["human_entrez"].tolist()
    np.testing.assert_allclose(saved["prediction"], expected["prediction"], atol=1e-4)
    menus = genes.get_by_role("combobox").evaluate_all("all => all.map(each => each.name)")
    assert {"direction", "change", "lineage"} == {*menus} <= {*predicted}

    names = {*saved_table(save, report.locator("#pathway-table"))["pathway"]}
    assert {f"'{FORMULA}", SCRIPT} <= names

    image = Image.open(io.BytesIO(save(report.locator("#scatter").get_by_role("button"))))
    plot = np.asarray(image.convert("RGB"))[image.height // 4 :].astype(int)
    assert image.width > 2000
    assert (plot[..., 2] > plot[..., 0] + 40).mean() > 0.01  # the genes, which are blue


@in_both
def test_a_gene_is_found_by_any_name_or_its_absence_is_explained(visit, pages):
    path, predicted = pages("full")
    table, names = visit(path).locator("#gene-table"), gene_table().names
    gene = predicted.iloc[500]
    ensembl = [
        f"{name}.7"
        for species in ("mouse", "human")
        for name in names["name"][names[species] == gene[f"{species}_entrez"]]
        if name.startswith("ENS")
    ]
    for name in *ensembl, gene["mouse_entrez"], gene["human_entrez"], gene["mouse_symbol"].lower():
        assert search(table, str(name)) == []
        assert column(table, "Human gene")[0] == gene["human_symbol"]

    assert search(table, f"{MOUSE[0]}, {SILENT} {ABSENT};Nonesuch {GENES[1]}") == [
        f"{SILENT} — dropped: too few reads.",
        f"{ABSENT} — not in the input.",
        "Nonesuch — not a known gene.",
    ]
    assert {*column(table, "Human gene")} == {*GENES[:2]}


def test_an_absent_gene_is_not_mistaken_for_another_and_an_exact_name_leads(visit, pages):
    table = visit(pages("colitis")[0]).locator("#gene-table")
    assert search(table, "Il6") == ["Il6 — dropped: too few reads."]
    assert column(table, "Human gene") == []
    search(table, "tnf")
    for _ in range(2):
        sort_by(table, "Mouse effect")
        assert column(table, "Human gene")[0] == "TNF"
        assert len(column(table, "Human gene")) > 5
    table.get_by_label("Direction").select_option("reversed")
    assert search(table, "S100a9") == ["S100a9 — hidden by the filter."]


def test_a_pathways_whole_name_finds_that_pathway(visit, pages):
    path, _ = pages("nash")
    table = visit(path).locator("#pathway-table")
    search(table, "Degradation of the extracellular matrix")
    assert column(table, "Pathway") == ["Degradation of the extracellular matrix"]
    assert path.stat().st_size < 6e6


@in_both
def test_a_genes_row_opens_what_makes_its_number(visit, pages, data):
    page = visit(pages("colitis")[0])
    search(table := page.locator("#gene-table"), "Mmp3")
    table.get_by_role("button", name="MMP3").click()
    (figure := table.get_by_role("img", name="What makes the prediction for MMP3")).wait_for()
    *parts, total = map(number, figure.locator("[aria-label=text] text").all_text_contents())
    rows = orthocast.explain("Mmp3", data / f"studies/{COLITIS}.tsv.gz").set_index("item")["value"]
    assert (
        total == pytest.approx(rows["prediction"], abs=0.006) == pytest.approx(sum(parts), abs=0.03)
    )
    assert parts[0] == pytest.approx(rows["own change"], abs=0.006)
    patients = orthocast.atlas("ibd").set_index("symbol").loc["MMP3", "log2fc"]
    assert f"log2 fold change {patients:+.2f}" in words(page, ".detail")


def test_a_table_is_sorted_and_paged_and_keeps_the_focus_on_its_last_page(visit, pages):
    path, predicted = pages("full")
    page = visit(path)
    table = page.locator("#gene-table")
    table.get_by_role("button", name="Next").click()
    assert column(table, "Human gene") == predicted["human_symbol"][15:30].tolist()
    for extreme in predicted["mouse_effect"].nlargest, predicted["mouse_effect"].nsmallest:
        sort_by(table, "Mouse effect")
        np.testing.assert_allclose(numbers(table, "Mouse effect"), extreme(15), atol=0.006)

    table.get_by_label("Lineage").select_option(SCRIPT)
    table.get_by_role("button", name="Next").focus()
    for _ in range(3):
        page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.textContent") == "Next"
    page.emulate_media(media="print")
    assert table.get_by_role("status").inner_text() == f"16–30 of 30 · Lineage: {SCRIPT}"
    assert page.pdf().startswith(b"%PDF")


def test_long_sample_names_stay_apart_and_no_label_hides_a_point(visit, pages):
    page = visit(pages("fit")[0])
    assert (
        len(
            {*page.locator("#distances [aria-label$='y-axis tick label'] text").all_text_contents()}
        )
        == 6
    )
    assert len({*page.locator("#components .labels text").all_text_contents()}) > 3
    boxes = "all => all.map(each => each.getBoundingClientRect().toJSON())"
    labels, dots = (
        pd.DataFrame(page.locator(f"#components {marks}").evaluate_all(boxes))
        for marks in (".labels text", "circle")
    )
    pairs = labels.merge(dots, how="cross")
    overlap = "left_x < right_y and left_y < right_x and top_x < bottom_y and top_y < bottom_x"
    assert pairs.query(overlap).empty
    assert re.search(r"PC 1, \d\d% of the variance", page.text_content("#components"))


@pytest.mark.parametrize("media", [{"color_scheme": "dark"}, {"forced_colors": "active"}])
def test_a_figures_labels_stand_out_in_the_dark(visit, pages, media):
    page = visit(pages("fit")[0])
    page.emulate_media(**{"color_scheme": "dark"} | media)
    shot = page.locator("#components .labels text").first.screenshot()
    grey = np.asarray(Image.open(io.BytesIO(shot)).convert("L"))
    assert np.median(grey) < 80
    assert grey.max() > 160


def test_a_genes_page_draws_its_own_number_and_not_that_of_fit(visit, pages):
    path, table = pages("gene")
    page, prediction = visit(path), table.set_index("item").loc["prediction", "value"]
    shown = f"{prediction:+.2f}".replace("-", "−")
    assert page.inner_text(".headline").endswith(shown)
    assert page.locator("#waterfall [aria-label=text] text").last.text_content() == shown
    assert page.locator("#bootstrap [aria-label=link] path").count() == 0
    assert page.locator("#bootstrap circle:has(title)").count() == len(table.attrs["pairs"]) == 12
    assert page.locator("#conditions circle").count() == len(table.attrs["atlas"])
    assert visit(pages("gene alone")[0]).locator("#bootstrap [aria-label=link] path").count() == 101


def test_the_evaluation_page_shows_the_evaluations_numbers(visit, pages, evaluation):
    page = visit(pages("evaluation")[0])
    r = evaluation.summary().set_index("predictor")["r"]
    assert re.findall(r"\d\.\d\d", page.inner_text(".headline")) == [
        f"{r[name]:.2f}" for name in ("ensemble", "mouse")
    ]
    assert np.mean(numbers(page.locator("#disease-table"), "FIT")) == pytest.approx(
        r["fit"], abs=0.01
    )
    assert page.locator("#score-pathway_r circle").count() == len(r)


def test_the_evaluation_page_names_where_the_model_fails(visit, evaluation, tmp_path):
    scores = evaluation.scores.copy()
    failed, is_ours = scores["disease"].iloc[0], scores["predictor"] == "ensemble"
    scores["r"] = np.where(is_ours, np.where(scores["disease"] == failed, 0.05, 0.6), 0.3)
    (path := tmp_path / "r.html").write_bytes(evaluation_page(replace(evaluation, scores=scores)))
    text, name = words(visit(path), "#failures"), condition_name(failed)
    assert f"on 1 of 6: {name} (0.05)." in text
    assert f"directly is better on 1: {name} (0.30 against 0.05)." in text


def test_markup_in_a_users_text_stays_text(visit, pages):
    page = visit(pages("full")[0])
    search(page.locator("#pathway-table"), "alert")
    assert search(page.locator("#gene-table"), "<img>") == ["<img> — not a known gene."]
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    for place in "title", "h1", ".summary", "#pathways", "#similar", "#lineages", "#samples":
        assert SCRIPT in page.text_content(place)
    assert f"{SCRIPT} (3) against water (3)" in words(page, "#direction")
    assert {FORMULA, "{{ 7 * 7 }}"} <= {*column(page.locator("#sample-table"), "Sample")}
    assert sum(numbers(page.locator("#account"), "Rows")) == 3300

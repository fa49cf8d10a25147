"""Every kind of page, in Chromium."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import orthocast
from orthocast.formats.datasets import read_dataset
from orthocast.report.evaluation import evaluation_page
from tests.experiments import UP, log_matrix, result_table, symbols
from tests.gene_sets import gene_sets
from tests.simulated import experiment

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"
FORMULA = "=1+1"
GENES = symbols(3200, "human")


def write_full(path):
    """Every section, with markup wherever a user can put text."""
    samples = [SCRIPT, FORMULA, "{{ 7 * 7 }}", "</script><!--", "c_2", "c_3"]
    matrix = log_matrix().set_axis(samples, axis=1)
    studies = [
        {"id": name, "species": "human", "title": f"{SCRIPT} {name}", "up": up, "down": down}
        for name, up, down in [
            ("alike", GENES[:UP], GENES[UP : 2 * UP]),
            ("opposite", GENES[UP : 2 * UP], GENES[:UP]),
            ("other", GENES[1000:1200], GENES[1200:1400]),
        ]
    ]
    return orthocast.predict(
        replace(read_dataset(matrix), title=SCRIPT, summary=SCRIPT),
        case=samples[:3],
        control=samples[3:],
        tissue="gut",
        disease="other",
        gene_sets=gene_sets() | {SCRIPT: GENES[40:80]},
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
def pages(tmp_path_factory, simulated_compendium, simulated_model, evaluation):
    """`pages(kind)` is the path of a report and what its verb returned."""
    folder, gene, made = tmp_path_factory.mktemp("pages"), experiment().index[0], {}
    numbered = log_matrix().set_axis(list("123456"), axis=1)
    kept = evaluation.scores["predictor"].isin(["mouse", "tissue_average", "fit"])
    empty = dict.fromkeys(["intervals", "directions", "verdicts"], pd.DataFrame())
    fit_only = replace(evaluation, scores=evaluation.scores[kept], **empty)
    writers = {
        "full": write_full,
        "no signal": lambda path: orthocast.predict(
            log_matrix(shift=0), gene_sets=gene_sets(), report=path
        ),
        "fit": lambda path: orthocast.predict(
            numbered,
            case="1,2,3",
            control="4,5,6",
            method="fit",
            gene_sets=gene_sets(),
            report=path,
        ),
        "table": lambda path: orthocast.predict(result_table(), flip=True, report=path),
        "bare noise": lambda path: orthocast.predict(result_table()[["gene", "stat"]], report=path),
        "gene": lambda path: orthocast.explain(
            gene, experiment(), model=simulated_model, compendium=simulated_compendium, report=path
        ),
        "gene alone": lambda path: orthocast.explain("Il1b", method="fit", report=path),
        "evaluation": lambda path: path.write_bytes(evaluation_page(evaluation)),
        "evaluation of fit": lambda path: path.write_bytes(evaluation_page(fit_only)),
    }

    def page(kind):
        path = folder / f"{kind}.html"
        if kind not in made:
            made[kind] = writers[kind](path)
        return path, made[kind]

    return page


def column(table, title):
    titles = table.locator("th").all_inner_texts()
    return table.locator(f"td:nth-child({titles.index(title) + 1})").all_inner_texts()


def numbers(table, title):
    return [float(text.replace("−", "-")) for text in column(table, title)]


def sort_by(table, title):
    table.get_by_role("button", name=re.compile(f"^{title}(\\s[↑↓])?$")).click()


@pytest.mark.parametrize(
    ("kind", "sections"),
    [
        ("full", "samples translation genes changes parts pathways similar lineages account"),
        ("no signal", "samples genes pathways account"),
        ("fit", "samples translation genes changes pathways account"),
        ("table", "samples translation genes changes account"),
        ("bare noise", "samples genes account"),
        ("gene", "parts lines numbers"),
        ("gene alone", "lines numbers"),
        ("evaluation", "scores diseases thresholds calibration"),
        ("evaluation of fit", "scores diseases thresholds"),
    ],
)
def test_a_page_draws_its_sections_on_a_laptop_a_phone_and_paper(visit, pages, kind, sections):
    page = visit(pages(kind)[0])
    ids = page.locator("section").evaluate_all("all => all.map(each => each.id)")
    assert ids == [*sections.split(), "provenance"]
    assert page.locator("figure").count() == page.locator("figure svg, figure .empty").count()
    assert not re.search(r"\b(NaN|nan|undefined|null)\b", page.inner_text("main"))
    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")
    assert page.pdf().startswith(b"%PDF")


def test_the_report_opens_with_the_verdict_its_limits_and_the_direction(visit, pages):
    path, table = pages("full")
    page = visit(path)
    assert page.inner_text(".headline") == table.attrs["applicability"]["summary"]
    assert "typical of the stated disease" in page.inner_text("#caveat")
    assert page.inner_text("#direction").startswith("Positive means higher in the 3 case samples")
    assert (
        sum(map(int, (n.replace(",", "") for n in column(page.locator("#account"), "Rows"))))
        == 3200
    )


def test_a_report_without_a_signal_claims_no_finding(visit, pages):
    text = visit(pages("no signal")[0]).inner_text("main")
    assert "Nothing below is a result of this experiment" in text
    assert "gained" not in text


def test_a_flipped_table_of_no_known_tissue_says_both(visit, pages):
    page = visit(pages("table")[0])
    assert "signs were reversed" in page.inner_text("#direction")
    assert "Tissue: not given" in page.inner_text("#verdict")


def test_the_gene_table_is_searched_sorted_filtered_and_paged(visit, pages):
    path, predicted = pages("full")
    table = visit(path).locator("#gene-table")
    assert column(table, "Human gene") == predicted["human_symbol"][:20].tolist()
    table.get_by_role("button", name="Next").click()
    assert column(table, "Human gene") == predicted["human_symbol"][20:40].tolist()

    for extreme in predicted["mouse_effect"].nlargest, predicted["mouse_effect"].nsmallest:
        sort_by(table, "Mouse effect")
        np.testing.assert_allclose(numbers(table, "Mouse effect"), extreme(20), atol=0.006)

    table.get_by_role("searchbox").fill(f"{GENES[0].lower()}, {GENES[-1]}")
    assert {GENES[0], GENES[-1]} <= set(column(table, "Human gene"))
    table.get_by_role("searchbox").fill("no-such-gene")
    assert table.get_by_role("status").inner_text() == "Nothing matches."

    table.get_by_role("searchbox").fill("")
    table.get_by_role("combobox").select_option("change: gained")
    assert set(column(table, "Change")) == {"gained"}


@pytest.mark.parametrize(
    ("kind", "place", "names", "word", "values"),
    [
        ("fit", "#pathway-table", "Gene set", "still", "Mouse NES"),
        ("gene", "#pair-table", "Disease", "nash", "Human effect"),
        ("evaluation", "#disease-table", "Disease", "itis", "Ensemble"),
    ],
)
def test_the_other_tables_are_searched_and_sorted(visit, pages, kind, place, names, word, values):
    table = visit(pages(kind)[0]).locator(place)
    assert not all(word in name for name in column(table, names))
    table.get_by_role("searchbox").fill(word)
    assert len(column(table, names)) > 1
    assert all(word in name for name in column(table, names))
    for descending in True, False:
        sort_by(table, values)
        assert numbers(table, values) == sorted(numbers(table, values), reverse=descending)


def test_the_gene_page_draws_every_bootstrap_line_and_training_pair(visit, pages):
    path, table = pages("gene")
    figure = visit(path).locator("#bootstrap")
    assert figure.locator("[aria-label=link]").first.locator("path").count() == 100
    assert figure.locator("circle:has(title)").count() == len(table.attrs["pairs"]) == 12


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


def test_markup_in_a_users_text_stays_text(visit, pages):
    page = visit(pages("full")[0])
    page.locator("#pathway-table").get_by_role("searchbox").fill("alert")
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    for place in "title", "h1", ".summary", "#direction", "#pathways", "#similar", "#lineages":
        assert SCRIPT in page.text_content(place)
    assert f"{FORMULA}, {{{{ 7 * 7 }}}}" in page.inner_text("#direction")
    assert {SCRIPT, FORMULA} <= set(page.locator("#components title").all_text_contents())


def test_the_colitis_report_is_small_and_finds_its_genes(visit, data, tmp_path):
    source, path = data / "studies/mouse_ibd_GSE131032_dss_d7_8.tsv.gz", tmp_path / "colitis.html"
    orthocast.predict(source, report=path)
    assert path.stat().st_size < 6e6
    table = visit(path).locator("#gene-table")
    table.get_by_role("searchbox").fill("tnf")
    assert column(table, "Human gene")[0] == "TNF"

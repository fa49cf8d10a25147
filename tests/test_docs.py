import re
import runpy
import shlex

import pandas as pd
import pytest

from orthocast.usecases.demo import write_demo_inputs
from orthocast.usecases.models import starter_model
from orthocast.wire.collections import COLLECTIONS
from orthocast_services.runtime.settings import Settings
from tests.prerequisites import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCIENTISTS_PAGES = [
    "accuracy",
    "atlas",
    "compendium",
    "contrasts",
    "effects",
    "inputs",
    "lineage",
    "matching",
    "model-card",
    "pathways",
    "reports",
    "translation",
    "warnings",
]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_manual_names_every_setting_and_collection_of_a_server():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    words = {word.removeprefix("ORTHOCAST_") for word in re.findall(r"\w+", manual)}
    assert {name.upper() for name in Settings.model_fields} - words == set()
    api = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in COLLECTIONS if f"`{name}`" not in api] == []


def examples(page, language="sh"):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_commands(cli, script):
    for command in script.replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(command, comments=True)
        outcome = cli(*arguments)
        assert (program, outcome.status) == ("orthocast", 0), outcome.err


@pytest.fixture(scope="module")
def demo_inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo_inputs(folder)
    return folder


@pytest.mark.parametrize("page", SCIENTISTS_PAGES)
def test_the_first_example_runs_on_the_demos_files(page, cli, demo_inputs, monkeypatch):
    monkeypatch.chdir(demo_inputs)
    run_commands(cli, examples(page)[0])


def test_the_python_page_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.py").write_text("".join(examples("python", "python")))
    assert "S100A9" in runpy.run_path("page.py")["table"]["human_symbol"][:50].tolist()
    assert "TOO_FEW_SAMPLES" in capsys.readouterr().out


def test_the_tutorial_runs_and_finds_what_it_says(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    run_commands(cli, "".join(examples("tutorial")))
    for name in re.findall(r"`([\w.]+\.(?:html|xlsx|tsv|gmt))`", text):
        assert (tmp_path / name).stat().st_size

    assert pd.read_table("diseases.tsv")["disease"][0] == "ibd"
    targets = pd.read_table("targets.tsv").set_index("human_symbol")
    assert targets["status"][:20]["S100A9"] == "carries over"
    drugs = pd.read_csv("drugs.tsv", sep="\t").set_index("experiment")["reading"]
    assert drugs.to_dict() == dict(re.findall(r"\| `(drug_.)` \| `(.+?)` \|", text))
    sets = pd.read_csv("pathways.tsv", sep="\t").set_index("pathway")
    assert sets["status"]["Chemokines"] == "both"


def test_the_model_card_names_every_accession():
    card = (ROOT / "docs" / "model-card.md").read_text(encoding="utf-8")
    assert [name for name in starter_model().studies["accession"] if name not in card] == []

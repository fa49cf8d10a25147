import re
import runpy
import shlex

import pandas as pd
import pytest

from orthocast.formats.tables import read_table
from orthocast.usecases.models import starter_model
from tests.prerequisites import ROOT
from tests.simulated import TISSUES, experiment, write_studies

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def test_the_python_page_runs(tmp_path, monkeypatch, capsys):
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    write_studies(tmp_path, list(TISSUES)[:3])
    experiment().to_csv("counts.tsv", sep="\t")
    (tmp_path / "page.py").write_text("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))
    assert len(runpy.run_path("page.py")["table"]) == len(experiment())
    assert "TOO_FEW_SAMPLES" in capsys.readouterr().out


def test_the_tutorial_runs_and_finds_what_it_says(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / "tutorial.md").read_text()
    commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    for command in commands.splitlines():
        program, *arguments = shlex.split(command)
        outcome = cli(*arguments)
        assert (program, outcome.status) == ("orthocast", 0), outcome.err
    for name in re.findall(r"`([\w.]+\.(?:html|xlsx|tsv|rnk|gmt))`", text):
        assert (tmp_path / name).stat().st_size

    assert pd.read_table("diseases.tsv")["disease"][0] == "ibd"
    targets = pd.read_table("targets.tsv").set_index("human_symbol")
    assert targets["status"][:20]["S100A9"] == "carries over"
    drugs = pd.read_csv("drugs.tsv", sep="\t").set_index("experiment")["reading"]
    assert drugs.to_dict() == dict(re.findall(r"\| `(drug_.)` \| `(.+?)` \|", text))
    sets = pd.read_csv("pathways.tsv", sep="\t").set_index("pathway")
    assert sets["status"]["Chemokines"] == "both"

    (python,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    exec(python, variables := {})
    genes = read_table("colitis.xlsx")
    assert variables["table"]["human_symbol"].tolist() == genes["human_symbol"].tolist()


def test_the_model_card_names_every_accession():
    card = (ROOT / "docs" / "model-card.md").read_text(encoding="utf-8")
    assert [name for name in starter_model().studies["accession"] if name not in card] == []

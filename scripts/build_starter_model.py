"""Retrain the bundled model: `python -m scripts.build_starter_model FOLDER`.

The folder holds `studies/` and `more_studies/`, as docs/model-card.md describes.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from orthocast import build_compendium, train
from orthocast.science.compendium import Compendium
from orthocast.usecases.models import MODEL, STARTER_PATH

# Two days of one wound-healing study, which the table lists as two studies.
SAME_DONORS = {"unaccessioned-day7": "unaccessioned-day1"}


def public_compendium(folder: Path) -> Compendium:
    first = build_compendium(folder / "studies/studies.tsv", pairs=folder / "studies/pairs.tsv")
    first = replace(first, studies=first.studies.replace({"study": SAME_DONORS}))
    more = pd.read_table(folder / "more_studies/studies.tsv", dtype="str")
    more["file"] = f"{folder.absolute()}/more_studies/" + more["file"]
    # Without their sizes, five published tables of two samples a group are not left out.
    return build_compendium(more.drop(columns=["n_case", "n_control"]), base=first)


if __name__ == "__main__":
    MODEL.save(train(public_compendium(Path(sys.argv[1]))), STARTER_PATH)

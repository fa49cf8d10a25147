"""Rebuild the bundled atlas from tables of studies.

python scripts/build_atlas.py ../shared/data/{studies,more_studies}/studies.tsv
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from orthocast.science.atlas.collection import MIN_STUDIES
from orthocast.science.atlas.growth import empty_atlas
from orthocast.usecases.atlas import ATLAS, ATLAS_PATH
from orthocast.usecases.cohorts import assemble_atlas
from orthocast.usecases.compendium import Loader
from orthocast.usecases.genes import gene_table
from orthocast.usecases.studies import read_studies

SAME_DONORS = {"unaccessioned-day7": "unaccessioned-day1"}


def public_studies(tables: Sequence[Path]) -> tuple[pd.DataFrame, dict[str, Loader]]:
    read = [read_studies(table) for table in tables]
    studies = pd.concat([table for table, _ in read], ignore_index=True).fillna(
        {"design": "disease"}
    )
    studies["study"] = studies["study"].replace(SAME_DONORS)
    return studies, {name: load for _, loaders in read for name, load in loaders.items()}


def main(tables: Sequence[Path]) -> None:
    studies, loaders = public_studies(tables)
    human = studies[studies["species"] == "human"]
    human = human[human.groupby("disease")["study"].transform("nunique") >= MIN_STUDIES]
    atlas = assemble_atlas(human, loaders, base=empty_atlas(), genes=gene_table()).pooled_only()
    ATLAS.save(atlas, ATLAS_PATH)
    print(atlas.frame().drop(columns="synonyms").to_string(index=False))


if __name__ == "__main__":
    main([Path(table) for table in sys.argv[1:]])

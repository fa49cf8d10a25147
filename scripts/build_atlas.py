"""Rebuild the bundled atlas: `python -m scripts.build_atlas ../shared/data`."""

import sys
from dataclasses import replace
from pathlib import Path

from orthocast.science.atlas import Atlas
from orthocast.science.atlas.collection import MIN_STUDIES
from orthocast.science.atlas.growth import empty_atlas
from orthocast.science.translate.calibration import calibrate
from orthocast.usecases.atlas import ATLAS, ATLAS_PATH
from orthocast.usecases.cohorts import assemble_atlas
from orthocast.usecases.genes import gene_table
from scripts.public_studies import PublicStudies


def public_atlas(studies: PublicStudies) -> Atlas:
    human = studies.table[studies.table["species"] == "human"]
    human = human[human.groupby("disease")["study"].transform("nunique") >= MIN_STUDIES]
    atlas = assemble_atlas(human, studies.loaders, base=empty_atlas(), genes=gene_table())
    calibration = calibrate([example for example, *_ in studies.left_out_examples()])
    return replace(atlas.pooled_only(), calibration=calibration)


if __name__ == "__main__":
    ATLAS.save(public_atlas(PublicStudies(Path(sys.argv[1]))), ATLAS_PATH)

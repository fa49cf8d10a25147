"""What the sections that reports share say of their tables."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from orthocast.report.names import condition_name, set_name
from orthocast.science.atlas.targets import STATUSES
from orthocast.science.comparison import MIN_R
from orthocast.science.pathways.enrichment import GAINED

_TARGET_COLUMNS = 10  # those of each cohort follow


@dataclass(frozen=True)
class Targets:
    table: pd.DataFrame  # as the verb `targets` gives it
    condition: dict[Any, Any]  # its row of the atlas
    is_stated: bool

    @property
    def name(self) -> str:
        return condition_name(self.condition["disease"])

    @property
    def people(self) -> str:
        is_illness = self.condition["design"] == "disease" and "aging" not in self.name
        return "patients" if is_illness else "human studies"

    @property
    def counts(self) -> dict[str, int]:
        counts = self.table["status"].value_counts()
        return {status: int(counts.get(status, 0)) for status in STATUSES}

    def leading(self, status: str) -> list[str]:
        return self.table["human_symbol"][self.table["status"] == status].tolist()

    def data(self) -> dict[str, Any]:
        table = self.table.iloc[:, :_TARGET_COLUMNS]
        return {"targets": table, "people": self.people, "condition": self.name}


def with_conditions(table: pd.DataFrame) -> pd.DataFrame:
    """A table of `compare` against the atlas, with each condition's `name`."""
    return table.assign(name=table["disease"].map(condition_name))


def likeness(diseases: pd.DataFrame) -> dict[str, list[dict[Any, Any]]]:
    """The conditions that an experiment is `like`, the sure ones first, and that it `reverses`."""
    table = with_conditions(diseases[diseases["reading"] != "no signal"])
    like = table[table["r"] >= MIN_R].to_dict("records")
    return {
        "like": sorted(like, key=lambda row: row["reading"] != "resembles"),
        "reverses": table[table["reading"] == "reverses"][::-1].to_dict("records"),
    }


def with_set_names(sets: pd.DataFrame) -> pd.DataFrame:
    key = "pathway" if "pathway" in sets else "cell_type"
    return sets.assign(name=sets[key].map(set_name))


def set_fates(sets: pd.DataFrame, animal: str) -> dict[str, Any]:
    """The names of the sets by what translation makes of them, the strongest first."""
    sets = with_set_names(sets)
    is_up, status = sets["prediction_nes"] > 0, sets["status"]
    lost = sets[status.isin([f"only in the {animal}", "reversed"])]
    return {
        "tested": len(sets),
        "up": sets["name"][(status == "both") & is_up].tolist(),
        "down": sets["name"][(status == "both") & ~is_up].tolist(),
        "lost": lost.sort_values(f"{animal}_nes", key=abs, ascending=False)["name"].tolist(),
        "reversed": int((status == "reversed").sum()),
        "gained": sets["name"][status == GAINED].tolist(),
    }

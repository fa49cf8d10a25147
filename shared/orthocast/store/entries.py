"""The record of an artifact, and who holds a claim on it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, Self

from orthocast.store.records import Record

Labels = dict[str, str]


class Claim(Record):
    """One making of an artifact. Equal content is stored once, and stays while a claim does."""

    labels: Labels
    sources: tuple[str, ...]  # the identities of the artifacts whose data it holds
    time: datetime

    def has(self, labels: Labels) -> bool:
        return labels.items() <= self.labels.items()

    def repeats(self, other: "Claim") -> bool:
        return (self.labels, self.sources) == (other.labels, other.sources)


class Entry(Record):
    name: str
    life: str
    state: Literal["staged", "published", "deleted"] = "staged"
    expired: bool = False  # deleted for its age, so what was made from it meanwhile stays
    size: int
    creator: str
    create_time: datetime
    provenance: str  # JSON, copied from the archive
    tools: tuple[str, ...] = ()  # the names of the models and the like that made it
    claims: tuple[Claim, ...] = ()  # the latest last; read them through `held`
    sources: tuple[str, ...] = ()  # of the first claim
    label_sets: tuple[Labels, ...] = ()  # of all the claims

    @property
    def identity(self) -> str:
        return f"{self.name}/{self.life}"

    @property
    def archive(self) -> str:
        """The key of its bytes."""
        digest = self.name.rpartition("/")[2]
        return f"{project_of(self.name)}/archives/{digest}.{self.life}.zip"

    @property
    def held(self) -> tuple[Claim, ...]:
        """Its claims. Release 0.1.0 records only `sources` and `label_sets`."""
        known = set(label_sets_of(self.claims))
        others = [labels for labels in self.label_sets if _frozen(labels) not in known]
        return self.claims + tuple(
            Claim(labels=labels, sources=self.sources, time=self.create_time)
            for labels in (others if others or self.claims else [{}])
        )

    def held_by(self, claims: Sequence[Claim]) -> Self:
        return self.changed(
            claims=tuple(claims),
            sources=claims[0].sources,
            label_sets=tuple(map(dict, label_sets_of(claims))),
        )


def label_sets_of(claims: Sequence[Claim]) -> list[tuple[tuple[str, str], ...]]:
    """The distinct sets of labels, the latest last."""
    latest_first = dict.fromkeys(_frozen(claim.labels) for claim in reversed(claims))
    return [labels for labels in reversed(latest_first) if labels]


def name_of(identity: str) -> str:
    return identity.rpartition("/")[0]


def project_of(name: str) -> str:
    return "/".join(name.split("/")[:2])


def _frozen(labels: Labels) -> tuple[tuple[str, str], ...]:
    return tuple(sorted(labels.items()))

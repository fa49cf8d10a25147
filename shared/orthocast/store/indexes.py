"""The sets that find artifacts by a label or a source. Entries have the last word.

Each member holds a copy of the claim that put it there, from which a damaged entry is rebuilt.
"""

import heapq
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice

from orthocast.artifacts.archive import content_hash
from orthocast.store.entries import Claim, Labels, project_of
from orthocast.store.objects import Store
from orthocast.store.records import NameSet, Records, member_at

FOLDERS = "labels", "dependents"
LISTED_PER_READ = 10  # members that are listed in the time that one entry is read


@dataclass(frozen=True)
class Indexes:
    store: Store

    def dependents(self, identity: str) -> NameSet:
        life = identity.rpartition("/")[2]
        return NameSet(self.store, f"{project_of(identity)}/dependents/{life}")

    def labelled(self, folder: str, labels: Labels, after: str = "") -> Iterator[str]:
        """In order, the identities in `folder` that may have all of `labels`."""
        indexes = [self._label(folder, *pair) for pair in labels.items()]
        if len(indexes) > 1:
            sizes = {index: _sampled_size(index, folder) for index in indexes}
            longest = LISTED_PER_READ * min(sizes.values()) + 1
            indexes = [index for index in indexes if sizes[index] <= longest]
        lists = [index.list(after and f"{folder}/{after}/~") for index in indexes]
        merged = groupby(heapq.merge(*lists))
        return (identity for identity, copies in merged if len(list(copies)) == len(lists))

    def listing(self, identity: str, claims: Iterable[Claim]) -> dict[NameSet, Claim]:
        """The sets that list an artifact with these claims, each with the latest that it serves."""
        folder = identity.rsplit("/", 2)[0]
        return {
            index: claim
            for claim in claims
            for index in (
                *map(self.dependents, claim.sources),
                *(self._label(folder, *pair) for pair in claim.labels.items()),
            )
        }

    def add(self, identity: str, listing: dict[NameSet, Claim]) -> None:
        for index, claim in listing.items():
            index.add(identity, claim.model_dump_json().encode())

    def claims(self, identity: str) -> list[Claim]:
        """What the indexes know of an artifact. This reads the keys of all of them."""
        keys = (
            found.key
            for folder in FOLDERS
            for found in self.store.walk(f"{project_of(identity)}/{folder}")
            if member_at(found.key) == identity
        )
        copies = {claim.model_dump_json(): claim for _, claim in self._copies.each(keys)}
        return sorted(copies.values(), key=lambda claim: claim.time)

    @property
    def _copies(self) -> Records[Claim]:
        return Records(self.store, Claim)

    def _label(self, folder: str, key: str, value: str) -> NameSet:
        label = content_hash(json.dumps([folder, key, value]).encode())
        return NameSet(self.store, f"{project_of(folder)}/labels/{label}")


def _sampled_size(index: NameSet, folder: str) -> int:
    """Names are hashes, so those beyond `fc` are a random 64th, and quickly listed."""
    return sum(1 for _ in islice(index.list(f"{folder}/fc"), 1000))

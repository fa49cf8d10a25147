"""Immutable artifacts, named by content hash within a project, with labels and lineage.

An artifact is an archive and an `Entry`. The entry goes staged → published → deleted → gone. It
is written before the archive and outlives it, so whenever a process is killed, any bytes it
leaves can still be found and removed. Content that is created again gets a new `life`, and all
that belongs to an artifact is keyed by that life, so a slow deleter cannot harm the newcomer.
"""

import secrets
from collections.abc import Callable, Iterator, MutableSequence, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import groupby

from orthocast.artifacts.archive import content_hash
from orthocast.errors import ConflictError, CorruptError
from orthocast.store.entries import Claim, Labels, name_of, project_of
from orthocast.store.entries import Entry as Entry
from orthocast.store.indexes import Indexes
from orthocast.store.objects import Store, StoreFullError
from orthocast.store.policies import Quotas
from orthocast.store.records import NameSet, Records, not_found

Choice = Callable[[Claim], bool]

# A claim's time may be this far behind, so that a crowd repeating one job writes nothing.
RENEWAL = timedelta(hours=1)
RECOVERED = "recovered"  # the creator of an entry that was rebuilt


class Catalog:
    def __init__(self, store: Store) -> None:
        self.store, self.indexes = store, Indexes(store)
        self._entries, self.quotas = Records(store, Entry), Quotas(store)

    def find(self, name: str) -> Entry | None:
        entry = self._entries.find(name)
        return entry if entry and entry.state == "published" else None

    def get(self, name: str) -> Entry:
        if (entry := self.find(name)) is None:
            raise not_found(name)
        return entry

    def has(self, name: str, labels: Labels) -> bool:
        """Whether the artifact can be found under `labels`."""
        with suppress(CorruptError):
            entry = self.find(name)
            return entry is not None and any(claim.has(labels) for claim in entry.held)
        return False

    def recorded(self, name: str) -> Entry | None:
        """The entry in any state. If it is damaged, what the rest of the store says of it."""
        try:
            return self._entries.find(name)
        except CorruptError:
            return self.recovered(name)

    def current(self, identity: str) -> Entry | None:
        return _same(self.recorded(name_of(identity)), identity)

    def dependents(self, entry: Entry) -> Iterator[Entry]:
        return filter(None, map(self.current, self.indexes.dependents(entry.identity).list()))

    def stands(self, claim: Claim) -> bool:
        """Whether all of its sources are still there."""
        return all(each and each.state == "published" for each in map(self.current, claim.sources))

    def read(self, entry: Entry) -> bytes:
        stored = self.store.get(entry.archive)
        if stored and entry.name.endswith(f"/{content_hash(stored.content)}"):
            return stored.content
        if stored is None and not _same(self.find(entry.name), entry.identity):
            raise not_found(entry.name)
        raise CorruptError(
            "CHECKSUM_MISMATCH",
            f"The stored bytes of {entry.name} are damaged; upload or create it again, or restore "
            "it from a backup.",
        )

    def list(
        self,
        folder: str,
        labels: Labels,
        after: str = "",
        damaged: MutableSequence[str] | None = None,
    ) -> Iterator[Entry]:
        """The artifacts created with all of `labels`, each with only such claims.

        The names of those whose entries cannot be read are added to `damaged`.
        """
        if labels:  # an index may still list an earlier life, too
            names = map(name_of, self.indexes.labelled(folder, labels, after))
            found = self._entries.each((name for name, _ in groupby(names)), damaged)
        else:
            found = self._entries.list(folder, after, damaged)
        for _, entry in found:
            claims = [claim for claim in entry.held if claim.has(labels)]
            if claims and entry.state == "published":
                yield entry.held_by(claims)

    def stage(
        self,
        folder: str,
        content: bytes,
        *,
        creator: str,
        provenance: str,
        labels: Labels,
        sources: Sequence[Entry] = (),
        tools: Sequence[str] = (),
    ) -> Entry:
        """Store `content` in `folder`, such as projects/p/models. Only `publish` shows it."""
        name, now = f"{folder}/{content_hash(content)}", datetime.now(UTC)
        parents = sorted({source.identity for source in sources if source.name != name})
        claim = Claim(labels=labels, sources=tuple(parents), time=now)
        if not self.stands(claim):  # or long work would leave bytes in a project that is erased
            raise _deleted_meanwhile()
        if self.recorded(name) is None:
            self.quotas.spend(project_of(name), len(content))
        new = Entry(
            name=name,
            life=secrets.token_hex(8),
            size=len(content),
            creator=creator,
            create_time=now,
            provenance=provenance,
            tools=tuple(tools),
        )
        return self._admit(new.held_by([claim]), content)

    def publish(self, staged: Entry) -> Entry:
        # A deleter marks a source and then lists its dependents. We joined that list and now read
        # the mark, so at least one of us sees the other.
        ours = staged.held[-1]
        if self.stands(ours):
            entry = self._change(staged, lambda now: now.changed(state="published"))
            if entry.state == "published" and any(map(ours.repeats, entry.held)):
                return entry
        self.release(staged, ours.repeats)
        raise _deleted_meanwhile()

    def restore(self, copy: Entry, content: bytes) -> None:
        """Add an artifact of another store, after its sources. Whatever is here already stays."""

        def here(identity: str) -> str:
            return found.identity if (found := self.recorded(name_of(identity))) else identity

        claims = [claim.changed(sources=tuple(map(here, claim.sources))) for claim in copy.held]
        staged = self._admit(copy.held_by(claims).changed(state="staged"), content)
        if copy.state == "published":
            self._change(staged, lambda now: now.changed(state="published"))

    def expire(self, entry: Entry, before: datetime) -> bool:
        """Delete the artifact if it is still in that state, and nobody has made it since."""

        def change(now: Entry) -> Entry:
            is_old = now.state == entry.state and all(claim.time < before for claim in now.held)
            return now.changed(state="deleted", expired=True) if is_old else now

        return self._settle(entry, change)

    def release(self, entry: Entry, chosen: Choice) -> bool:
        """Drop the chosen claims. If that was the last, delete the artifact, and say so."""

        def change(now: Entry) -> Entry:
            kept = self.kept(now.held, chosen)
            return now.held_by(kept) if kept else now.changed(state="deleted")

        if self._settle(entry, change):
            return True
        # Whoever makes the same claim again writes it before its indexes, so we read it last.
        touched = self.indexes.listing(entry.identity, filter(chosen, entry.held))
        for index in touched.keys() - self._listing(entry).keys():
            index.discard(entry.identity)
        needed = self._listing(entry).items()
        self.indexes.add(entry.identity, {each: claim for each, claim in needed if each in touched})
        return False

    def kept(self, claims: Sequence[Claim], chosen: Choice) -> Sequence[Claim]:
        """The others, unless all of them are only what killed writers left."""
        others = [claim for claim in claims if not chosen(claim)]
        return others if len(others) == len(claims) or any(map(self.stands, others)) else ()

    def recovered(self, name: str) -> Entry:
        """The entry that the archive and the indexes of `name` imply."""
        digest = name.rpartition("/")[2]
        archive = next(self.store.list(f"{project_of(name)}/archives", after=digest), "")
        is_there = archive.startswith(f"{digest}.")
        entry = Entry(
            name=name,
            life=archive.split(".")[1] if is_there else secrets.token_hex(8),
            state="published" if is_there else "staged",
            size=0,
            creator=RECOVERED,
            create_time=datetime.now(UTC),
            provenance="{}",
        )
        claims = self.indexes.claims(entry.identity)
        return entry.held_by(claims).changed(create_time=claims[0].time) if claims else entry

    def _admit(self, new: Entry, content: bytes) -> Entry:
        """Add the claims of `new` to its content's entry, and mend whatever is damaged."""
        while (
            entry := self._entries.update(new.name, lambda old: _merged(old, new), self.recovered)
        ).state == "deleted":
            self._destroy(entry)
        ours = (claim for claim in entry.held if any(map(claim.repeats, new.claims)))
        self.indexes.add(entry.identity, self.indexes.listing(entry.identity, ours))
        stored = self.store.get(entry.archive)
        if stored is None or stored.content != content:
            self.store.put(entry.archive, content)
        return entry

    def _settle(self, entry: Entry, change: Callable[[Entry], Entry]) -> bool:
        """Change this life, and if that ends it, remove it and say so."""
        try:
            entry = self._change(entry, change)
        except StoreFullError:  # removing needs no room, and is the way to get some
            if (entry := change(self.current(entry.identity) or entry)).state != "deleted":
                raise
        if entry.state == "deleted":
            self._destroy(entry)
        return entry.state == "deleted"

    def _destroy(self, entry: Entry) -> None:
        """Remove all that belongs to one life. Anyone may repeat or finish this."""
        self.store.remove(entry.archive)
        for child in () if entry.expired else self.dependents(entry):
            self.release(child, lambda claim: entry.identity in claim.sources)
        for index in self.indexes.listing(entry.identity, entry.held):
            index.discard(entry.identity)
        self._entries.update(
            entry.name, lambda now: None if _same(now, entry.identity) else now, lambda _: None
        )

    def _change(self, entry: Entry, change: Callable[[Entry], Entry]) -> Entry:
        """Change this life, unless it is over, and return it as it then is."""

        def if_alive(now: Entry | None) -> Entry | None:
            same = _same(now, entry.identity)
            return change(same) if same and same.state != "deleted" else now

        changed = self._entries.update(entry.name, if_alive, lambda _: entry)
        return _same(changed, entry.identity) or entry.changed(state="deleted")

    def _listing(self, entry: Entry) -> dict[NameSet, Claim]:
        now = self.current(entry.identity)
        return self.indexes.listing(entry.identity, now.held if now else ())


def _merged(old: Entry | None, new: Entry) -> Entry:
    """`old` with the claims of `new`, which come last."""
    if old is None or old.state == "deleted":
        return old or new
    claims = list(old.held)
    if old.creator == RECOVERED:
        claims = [claim for claim in claims if claim.labels or claim.sources]  # not a stand-in
        old = new.changed(life=old.life, state=old.state)
    lag = RENEWAL if old.state == "published" else timedelta(0)
    for claim in new.claims:
        repeated = [held for held in claims if held.repeats(claim)]
        recent = (held for held in repeated if held.time >= claim.time - lag)
        claims = [*(held for held in claims if held not in repeated), next(recent, claim)]
    return old.held_by(claims)


def _same(entry: Entry | None, identity: str) -> Entry | None:
    return entry if entry and entry.identity == identity else None


def _deleted_meanwhile() -> ConflictError:
    return ConflictError("DELETED_MEANWHILE", "The result or its input was deleted meanwhile.")

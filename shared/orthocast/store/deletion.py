"""What a deletion would take, whether it may, and taking it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from orthocast.errors import PreconditionError
from orthocast.store.catalog import Catalog, Choice
from orthocast.store.entries import Claim, Entry, Labels, label_sets_of


class Loss(NamedTuple):
    entry: Entry
    kept: Sequence[Claim]  # none if the artifact goes

    @property
    def label_sets(self) -> list[Labels]:
        """Those that will no longer find it."""
        lost = set(label_sets_of(self.entry.held)) - set(label_sets_of(self.kept))
        return [dict(labels) for labels in lost]


class Deletion:
    """Of the claims that have `labels` on `entries`, and so of all that rests on those alone."""

    def __init__(self, catalog: Catalog, entries: Iterable[Entry], labels: Labels) -> None:
        self._catalog, self._labels = catalog, labels
        self._chosen = {entry.identity: entry for entry in entries}
        self._losses: dict[str, Loss] = {}
        for entry in self._chosen.values():
            if entry.state != "deleted":  # or it was allowed before, and is only to be finished
                self._drop(entry, self._has_labels)

    @property
    def deleted(self) -> list[str]:
        return sorted(loss.entry.name for loss in self._losses.values() if not loss.kept)

    @property
    def kept(self) -> list[str]:
        """The artifacts that lose a claim, and stay for the others who made them."""
        return sorted(loss.entry.name for loss in self._losses.values() if loss.kept)

    def check(self, *, force: bool, shared: bool, aliased: Collection[str] = ()) -> None:
        if named := set(self.deleted).intersection(aliased):
            raise PreconditionError(
                "HAS_ALIAS", f"An alias points to {min(named)}; move or delete the alias first."
            )
        for loss in () if shared else self._losses.values():
            if len(lost := loss.label_sets) > 1 and not (self._labels and self._all_chosen(lost)):
                raise PreconditionError(
                    "SHARED",
                    f"{loss.entry.name} was made under {len(lost)} sets of labels, as when samples "
                    "have identical files. Delete by `labels` to leave the others theirs, or use "
                    "`shared` to delete it for all.",
                )
        derived = [loss.entry.name for loss in self._losses.values() if self._is_unasked(loss)]
        if derived and not force:
            raise PreconditionError(
                "HAS_DEPENDENTS",
                f"Other artifacts were made from it ({len(derived)}, such as {min(derived)}); "
                "use `force` to delete them too.",
            )

    def carry_out(self) -> None:
        # What goes whole comes first: a full store needs that room to rewrite what stays.
        for entry in sorted(self._chosen.values(), key=self._stays):
            self._catalog.release(entry, self._has_labels)

    def _drop(self, entry: Entry, chosen: Choice) -> None:
        claims = self._losses.get(entry.identity, Loss(entry, entry.held)).kept
        kept = self._catalog.kept(claims, chosen)
        if len(kept) < len(claims):
            self._losses[entry.identity] = Loss(entry, kept)
            for child in () if kept else _published(self._catalog.dependents(entry)):
                self._drop(child, lambda claim: entry.identity in claim.sources)

    def _has_labels(self, claim: Claim) -> bool:
        return claim.has(self._labels)

    def _all_chosen(self, label_sets: Iterable[Labels]) -> bool:
        return all(self._labels.items() <= labels.items() for labels in label_sets)

    def _is_unasked(self, loss: Loss) -> bool:
        if loss.entry.identity in self._chosen:
            return not self._all_chosen(loss.label_sets)
        return not loss.kept or bool(loss.label_sets)

    def _stays(self, entry: Entry) -> bool:
        return entry.identity in self._losses and bool(self._losses[entry.identity].kept)


def labelled(catalog: Catalog, folders: Iterable[str], labels: Labels) -> Iterator[Entry]:
    """The entries, in any state, that may have `labels`."""
    for folder in folders:
        yield from filter(None, map(catalog.current, catalog.indexes.labelled(folder, labels)))


def descendants(catalog: Catalog, entry: Entry) -> list[Entry]:
    """`entry`, and all that was made from it, directly or not."""
    found, waiting = {}, [entry]
    while waiting:
        if (each := waiting.pop()).identity not in found:
            found[each.identity] = each
            waiting.extend(catalog.dependents(each))
    return list(found.values())


def _published(entries: Iterable[Entry]) -> Iterator[Entry]:
    return (entry for entry in entries if entry.state == "published")

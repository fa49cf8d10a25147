from contextlib import suppress
from datetime import UTC, datetime
from itertools import count, islice

import pytest

from orthocast.artifacts.archive import content_hash
from orthocast.errors import ConflictError, CorruptError, NotFoundError, PreconditionError
from orthocast.store.catalog import Catalog
from orthocast.store.deletion import Deletion, labelled
from orthocast.store.entries import Entry
from orthocast.store.folder import FolderStore
from orthocast.store.records import Records

FOLDER = "projects/p/datasets"
ARCHIVES = "projects/p/archives"


def stage(catalog, content, *sources, **labels):
    return catalog.stage(
        FOLDER, content, creator="me", provenance="{}", labels=labels, sources=sources
    )


def create(catalog, content, *sources, **labels):
    return catalog.publish(stage(catalog, content, *sources, **labels))


def listed(catalog, after="", **labels):
    return [(entry.name, entry.held[-1].labels) for entry in catalog.list(FOLDER, labels, after)]


def delete(catalog, name=None, force=False, shared=False, aliased=(), **labels):
    entries = [catalog.recorded(name)] if name else labelled(catalog, [FOLDER], labels)
    deletion = Deletion(catalog, entries, labels)
    deletion.check(force=force, shared=shared, aliased=aliased)
    deletion.carry_out()
    return set(deletion.deleted)


def test_an_artifact_is_named_by_its_content_and_unseen_until_published(store):
    catalog = Catalog(store)
    staged = stage(catalog, b"values", sample="S1")
    assert staged.name == f"{FOLDER}/{content_hash(b'values')}"
    assert (catalog.find(staged.name), listed(catalog), listed(catalog, sample="S1")) == (
        None,
        [],
        [],
    )
    catalog.publish(staged)
    assert catalog.read(catalog.get(staged.name)) == b"values"


def test_equal_content_is_stored_once_and_found_under_each_of_its_labels(store):
    catalog = Catalog(store)
    name = create(catalog, b"same", sample="S/1", plate="a").name
    create(catalog, b"same", sample="../S2", plate="b")
    assert len(list(store.list(ARCHIVES))) == 1
    assert listed(catalog, sample="S/1") == [(name, {"sample": "S/1", "plate": "a"})]
    assert listed(catalog, sample="../S2") == [(name, {"sample": "../S2", "plate": "b"})]
    assert listed(catalog, sample="S/1", plate="b") == []


@pytest.mark.parametrize("labels", [{}, {"plate": "a"}])
def test_a_list_resumes_after_an_id(store, labels):
    catalog = Catalog(store)
    names = sorted(create(catalog, bytes([n]), plate="a").name for n in range(3))
    found = listed(catalog, after=names[0].rpartition("/")[2], **labels)
    assert [name for name, _ in found] == names[1:]


def test_changed_bytes_fail_their_checksum(store):
    catalog = Catalog(store)
    entry = create(catalog, b"values")
    (archive,) = store.list(ARCHIVES)
    store.put(f"{ARCHIVES}/{archive}", b"valuez")
    with pytest.raises(CorruptError):
        catalog.read(entry)


def test_deleting_a_source_needs_force_and_takes_all_that_was_made_from_it(store):
    catalog = Catalog(store)
    dataset, other = create(catalog, b"dataset", sample="S1"), create(catalog, b"other")
    effects = create(catalog, b"effects", dataset, other)
    prediction = create(catalog, b"prediction", effects)
    with pytest.raises(PreconditionError, match="force"):
        delete(catalog, dataset.name)
    with pytest.raises(PreconditionError, match="alias"):
        delete(catalog, dataset.name, force=True, aliased=[prediction.name])
    assert len(listed(catalog)) == 4
    assert delete(catalog, dataset.name, force=True) == {
        dataset.name,
        effects.name,
        prediction.name,
    }
    assert listed(catalog) == [(other.name, {})]
    assert len(list(store.list(ARCHIVES))) == 1
    delete(catalog, other.name)
    create(catalog, b"dataset")
    assert listed(catalog, sample="S1") == []


def test_an_artifact_outlives_the_source_of_a_later_maker_of_its_content(store):
    catalog = Catalog(store)
    model, compendium = create(catalog, b"model"), create(catalog, b"compendium")
    create(catalog, b"model", compendium)
    delete(catalog, compendium.name)
    assert catalog.read(catalog.get(model.name)) == b"model"


def sample(catalog, file, **labels):
    dataset = create(catalog, file, **labels)
    return dataset.name, create(catalog, b"prediction", dataset, **labels).name


def test_erasing_one_of_two_samples_with_identical_files_leaves_the_other(store):
    catalog = Catalog(store)
    sample(catalog, b"file", sample="B", plate="1")
    names = sample(catalog, b"file", sample="SECRET", plate="1")
    with pytest.raises(PreconditionError, match="2 sets of labels"):
        delete(catalog, names[0], force=True)
    assert delete(catalog, sample="SECRET") == set()
    assert not any(b"SECRET" in store.get(found.key).content for found in store.walk("projects"))
    assert {name for name, _ in listed(catalog, sample="B", plate="1")} == set(names)
    assert delete(catalog, sample="B") == set(names)
    assert not any(found.size for found in store.walk("projects"))


def test_a_result_that_two_files_give_stays_with_the_file_that_stays(store):
    catalog = Catalog(store)
    (first, prediction), (second, _) = (sample(catalog, n.encode(), sample=n) for n in "AB")
    assert delete(catalog, first, force=True) == {first}
    assert listed(catalog, sample="A") == []
    assert catalog.get(prediction).sources == (catalog.get(second).identity,)
    assert delete(catalog, second, force=True) == {second, prediction}


def test_deleting_by_label_needs_force_for_results_without_it(store):
    catalog = Catalog(store)
    dataset = create(catalog, b"dataset", sample="A")
    result = create(catalog, b"result", dataset, run="7")
    with pytest.raises(PreconditionError, match="force"):
        delete(catalog, sample="A")
    assert delete(catalog, sample="A", force=True) == {dataset.name, result.name}


def test_the_labels_of_release_0_1_0_are_claims_like_any_other(store):
    catalog = Catalog(store)
    for label in "AB":
        names = sample(catalog, b"file", sample=label)
    for name in names:
        Records(store, Entry).amend(name, lambda entry: entry.changed(claims=()))
    assert delete(catalog, sample="A") == set()
    assert delete(catalog, sample="B") == set(names)


def test_expiry_spares_what_is_made_again_or_made_from_it_meanwhile(store):
    catalog = Catalog(store)
    start, seen = datetime.now(UTC), create(catalog, b"dataset")
    assert not catalog.expire(seen, start)
    result = create(catalog, b"result", seen)
    assert catalog.expire(seen, datetime.now(UTC))
    assert listed(catalog) == [(result.name, {})]


@pytest.mark.parametrize("rare", ["a", "z"])
def test_two_labels_cost_the_reads_of_the_rarer(tmp_path, monkeypatch, rare):
    catalog, reads = Catalog(FolderStore(tmp_path)), []
    for number in range(12):
        labels = {"m": "all", "half": str(number % 2), rare: str(number)}
        create(catalog, b"%d" % number, **dict(sorted(labels.items())))
    get = FolderStore.get
    monkeypatch.setattr(FolderStore, "get", lambda *given: reads.append(given) or get(*given))
    assert len(listed(catalog, **dict(sorted({"m": "all", rare: "7"}.items())))) == len(reads) == 1
    assert len(listed(catalog, m="all", half="1")) == len(reads) - 1 == 6


def test_a_label_that_is_far_more_common_than_another_is_only_sampled(tmp_path, monkeypatch):
    catalog, starts = Catalog(FolderStore(tmp_path)), []
    late = (content for n in count() if content_hash(content := b"%d" % n) > "fc")
    for content in islice(late, 2):
        create(catalog, content, a="all")
    name = create(catalog, b"rare", a="all", b="rare").name
    whole = FolderStore.list
    monkeypatch.setattr(
        FolderStore, "list", lambda *given: starts.append(given[2]) or whole(*given)
    )
    assert listed(catalog, a="all", b="rare") == [(name, {"a": "all", "b": "rare"})]
    assert starts.count("") == 1


class KilledError(BaseException):
    pass


class Interrupted(FolderStore):
    """Calls `interrupt` before its write number `step`."""

    def at(self, step, interrupt):
        self.__dict__.update(writes=count(), step=step, interrupt=interrupt, reached=False)
        return self

    def _locked(self, key):
        if next(self.writes) == self.step:
            self.__dict__["reached"] = True
            self.interrupt()
        return super()._locked(key)


def every_step(tmp_path):
    """A new store for each write at which some work can be interrupted."""
    for step in count():
        store = Interrupted(tmp_path / str(step))
        store.create()
        yield step, store, Catalog(FolderStore(store.root))
        if not store.reached:
            assert step > 3
            return


def kill():
    raise KilledError


def is_anywhere(content, store):
    return any(content in path.read_bytes() for path in store.root.rglob("*") if path.is_file())


def test_a_writer_killed_at_any_step_shows_nothing_partial_and_leaves_nothing_for_ever(tmp_path):
    for step, store, catalog in every_step(tmp_path):
        dataset = create(catalog, b"dataset")
        with suppress(KilledError):
            create(Catalog(store.at(step, kill)), b"SECRET", dataset, sample="S1")
        assert len(listed(catalog, sample="S1")) == (not store.reached)
        delete(catalog, dataset.name, force=True)
        assert not is_anywhere(b"SECRET", store)


def test_a_deleter_killed_at_any_step_is_finished_by_its_retry(tmp_path):
    for step, store, catalog in every_step(tmp_path):
        dataset = create(catalog, b"SECRET", sample="SECRET")
        create(catalog, b"more SECRET", dataset)
        try:
            delete(Catalog(store.at(step, kill)), dataset.name, force=True)
        except KilledError:
            assert all(catalog.read(entry) for entry in catalog.list(FOLDER, {}))
            delete(catalog, dataset.name, force=True)
        assert not is_anywhere(b"SECRET", store)


def test_a_result_never_survives_the_deletion_of_its_source_at_any_step(tmp_path):
    for step, store, catalog in every_step(tmp_path):
        dataset = create(catalog, b"dataset")
        store.at(step, lambda c=catalog, d=dataset: delete(c, d.name, force=True))
        with suppress(ConflictError):
            create(Catalog(store), b"SECRET", dataset)
        assert is_anywhere(b"SECRET", store) != store.reached


def test_content_created_again_at_any_step_of_its_deletion_is_whole_or_gone(tmp_path):
    for step, store, catalog in every_step(tmp_path):
        name = create(catalog, b"SECRET", sample="S1").name
        store.at(step, lambda c=catalog: create(c, b"SECRET", sample="S1"))
        delete(Catalog(store), name)
        if step == 0 or not store.reached:  # it was created before the deletion took effect
            assert not is_anywhere(b"SECRET", store)
            with pytest.raises(NotFoundError):
                catalog.get(name)
        else:
            assert catalog.read(catalog.get(name)) == b"SECRET"
            assert listed(catalog, sample="S1") == [(name, {"sample": "S1"})]

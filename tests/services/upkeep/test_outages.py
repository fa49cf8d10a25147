"""A store that is full, hung or wrongly set up."""

import signal
from dataclasses import replace

import pytest

from orthocast.errors import AuthenticationError, LimitError, PreconditionError
from orthocast.store.layout import prepare
from orthocast_services.upkeep.check import check
from tests.servers import Minio, eventually
from tests.services.upkeep.conftest import Site
from tests.store.disks import fill, small_disk


@pytest.fixture(params=["folder", "minio"])
def small_site(request, tmp_path):
    with small_disk(tmp_path / "disk", 64) as disk:
        if request.param == "folder":
            yield disk, Site(tmp_path, {"store": str(disk / "store")})
        else:
            with Minio(disk) as minio:
                yield disk, Site(tmp_path, minio.settings("orthocast"))


def test_a_full_disk_still_lets_a_server_start_delete_and_revoke(
    small_site, dataset, simulated_model
):
    disk, site = small_site
    with site.serving() as server:
        lab = server.client(project="lab")
        key, alias = lab.create_key("reader"), lab.set_alias("production", simulated_model)
        kept, _ = lab.upload(dataset("kept")), lab.labelled(sample="A").effects(dataset(1))
    fill(disk)
    with site.serving() as server:
        lab = server.client(project="lab")

        def freed(step, *arguments, **options):
            fill(disk)
            step(*arguments, **options)

        with pytest.raises(LimitError, match="store is full"):
            lab.upload(dataset(2))
        freed(lab.revoke_key, key["name"])
        with pytest.raises(AuthenticationError):
            server.client(project="lab", api_key=key["secret"]).list("datasets")
        freed(lab.delete, labels={"sample": "A"})
        freed(lab.delete, alias["name"])
        freed(lab.delete, alias["model"])
        assert site.keys("projects/lab/archives") == [site.archive(kept)]
        assert (server.probe("/readyz").status, check(site.store)) == (200, [])
        (disk / "filler").unlink()
        eventually(lambda: accepts(lab, dataset(2)))


def accepts(client, dataset):
    try:
        return client.upload(dataset)
    except LimitError:
        return False


def test_a_hung_store_turns_the_server_unready_before_any_request_to_it_ends(tmp_path):
    with Minio(tmp_path) as minio, Site(tmp_path, minio.settings("hung")).serving() as server:
        minio._process.send_signal(signal.SIGSTOP)
        eventually(lambda: server.probe("/readyz").status == 503, seconds=25)  # a read takes 30
        minio._process.send_signal(signal.SIGCONT)
        eventually(lambda: server.probe("/readyz").status == 200)


def test_a_wrong_region_is_refused_at_once_by_its_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("MINIO_SITE_REGION", "eu-west-2")
    with Minio(tmp_path) as minio:
        for _ in "without a bucket", "with one":
            with (
                pytest.raises(PreconditionError, match="ORTHOCAST_S3_REGION"),
                Site(tmp_path, minio.settings("orthocast")).serving(s3_region="eu-north-1"),
            ):
                pass
            prepare(replace(minio.store("orthocast"), region="eu-west-2"))

"""The ingestion service: uploads, objects in buckets and GEO series → checked datasets."""

from collections.abc import Iterator
from functools import partial

from orthocast import limits
from orthocast.errors import InputError, NotFoundError
from orthocast.formats.sources import Upload
from orthocast.science.dataset import SPECIES, Dataset
from orthocast.store.catalog import Entry
from orthocast.store.s3 import Revision, S3Store
from orthocast.usecases.effects import DATASET, check_species, open_dataset
from orthocast.usecases.genes import GENES, gene_table
from orthocast.v1 import ingestion_pb2 as pb
from orthocast.v1.artifacts_pb2 import FileHeader
from orthocast.v1.experiment_pb2 import Experiment
from orthocast.wire.table import parts_of
from orthocast_services.runtime.call import Call, unpack_upload
from orthocast_services.runtime.inputs import allowed_object
from orthocast_services.runtime.service import Service
from orthocast_services.verbs import result_for

PORTABLE_BYTES = 16 * 2**20  # a larger upload is not copied to another process


def upload_dataset(
    call: Call, request: pb.UploadDatasetRequest
) -> Iterator[pb.UploadDatasetResponse]:
    if request.validate_only:
        options, dataset = Experiment(options=request.options), _parsed(request, _gather(call))
        account = result_for("validate", call, options, source=dataset).value
        return (pb.UploadDatasetResponse(account=part) for part in parts_of(account))

    def stage() -> Entry:
        if request.options.species not in ("", *SPECIES):
            raise InputError("BAD_OPTION", f"`species` is one of {', '.join(SPECIES)}.")
        work = partial(_staged, uploads := _gather(call))
        is_small = sum(len(upload.content) for upload in uploads) <= PORTABLE_BYTES
        return call.in_any_lane(work) if is_small else work(call)

    return iter([pb.UploadDatasetResponse(dataset=call.publish(stage))])


def describe_input(call: Call, request: pb.DescribeInputRequest) -> pb.Input:
    _, revision = _find(call, request.uri)
    return pb.Input(size_bytes=revision.size, etag=revision.etag)


def _staged(uploads: list[Upload], call: Call) -> Entry:
    """A patient's data that was sent by mistake must not stay."""
    request, options = call.request, call.request.options
    dataset = _parsed(request, uploads)
    if options.species or request.allowed_species:
        genes = call.consult(GENES, options.genes) if options.genes else None
        stated = options.species or None
        check_species(dataset, request.allowed_species, species=stated, genes=genes)
    return call.stage(DATASET, dataset)


def _parsed(request: pb.UploadDatasetRequest, uploads: list[Upload]) -> Dataset:
    files = uploads[: len(request.files)]
    extra = dict(zip(_extras(request), uploads[len(files) :], strict=True))
    return open_dataset(
        unpack_upload(DATASET, files[0].content) if request.packed and files else files,
        platform=extra.get("platform"),
        samples=extra.get("samples"),
        columns=dict(request.columns),
    )


def _extras(request: pb.UploadDatasetRequest) -> dict[str, FileHeader]:
    sent = (name for name in ("platform", "samples") if request.HasField(name))
    return {name: getattr(request, name) for name in sent}


def _gather(call: Call) -> list[Upload]:
    """Files that are sent and files in buckets count together, before any of them is read."""
    headers = [*call.request.files, *_extras(call.request).values()]
    limits.SAMPLES.check(len(headers) - 2)  # a file each, besides the platform and the sheet
    objects = {header.uri: _find(call, header.uri) for header in headers if header.uri}
    sent = [header for header in headers if not header.uri]
    stored = sum(objects[header.uri][1].size for header in headers if header.uri)
    limits.UPLOAD_BYTES.check(stored + sum(max(header.size_bytes, 0) for header in sent))
    call.hold(stored)
    received = iter(call.receive(sent))
    return [
        _read(*objects[header.uri]) if header.uri else Upload(header.filename, next(received))
        for header in headers
    ]


def _find(call: Call, uri: str) -> tuple[S3Store, Revision]:
    settings = call.process.settings
    location = allowed_object(uri, settings.input_buckets.get(call.project, ()))
    bucket = settings.open_bucket(location.bucket)
    if not (revision := bucket.describe(location.key)):
        raise NotFoundError("NO_SUCH_FILE", f"There is no object at {uri}.")
    return bucket, revision


def _read(bucket: S3Store, revision: Revision) -> Upload:
    return Upload(revision.key.rpartition("/")[2], bucket.read(revision))


SERVICE = Service(
    {pb.UploadDatasetRequest: upload_dataset, pb.DescribeInputRequest: describe_input},
    warm=gene_table,
    portable=True,
)

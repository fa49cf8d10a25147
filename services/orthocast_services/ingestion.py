"""The ingestion service: uploads, objects in buckets and GEO series → checked datasets."""

from collections.abc import Iterator, Sequence

from orthocast import limits
from orthocast.errors import InputError, NotFoundError
from orthocast.formats.sources import Upload
from orthocast.science.dataset import SPECIES, Dataset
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


def upload_dataset(
    call: Call, request: pb.UploadDatasetRequest
) -> Iterator[pb.UploadDatasetResponse]:
    if request.validate_only:
        options = Experiment(options=request.options)
        account = result_for("validate", call, options, source=_uploaded(call, request)).value
        return (pb.UploadDatasetResponse(account=part) for part in parts_of(account))
    dataset = call.create(DATASET, lambda: _accepted(call, request))
    return iter([pb.UploadDatasetResponse(dataset=dataset)])


def describe_input(call: Call, request: pb.DescribeInputRequest) -> pb.Input:
    _, revision = _find(call, request.uri)
    return pb.Input(size_bytes=revision.size, etag=revision.etag)


def _accepted(call: Call, request: pb.UploadDatasetRequest) -> Dataset:
    """A patient's data that was sent by mistake must not stay."""
    options = request.options
    stated = next((species for species in SPECIES if species == options.species), None)
    if options.species and not stated:
        raise InputError("BAD_OPTION", f"`species` is one of {', '.join(SPECIES)}.")
    dataset = _uploaded(call, request)
    if stated or request.allowed_species:
        genes = call.consult(GENES, options.genes) if options.genes else None
        check_species(dataset, request.allowed_species, species=stated, genes=genes)
    return dataset


def _uploaded(call: Call, request: pb.UploadDatasetRequest) -> Dataset:
    extras = [name for name in ("platform", "samples") if request.HasField(name)]
    headers = [*request.files, *(getattr(request, name) for name in extras)]
    uploads = _gather(call, headers)
    files = uploads[: len(request.files)]
    extra = dict(zip(extras, uploads[len(files) :], strict=True))
    return open_dataset(
        unpack_upload(DATASET, files[0].content) if request.packed and files else files,
        platform=extra.get("platform"),
        samples=extra.get("samples"),
        columns=dict(request.columns),
    )


def _gather(call: Call, headers: Sequence[FileHeader]) -> list[Upload]:
    """Files that are sent and files in buckets count together, before any of them is read."""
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
)

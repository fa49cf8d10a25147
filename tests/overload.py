"""Uploads that ask too much of a server."""

import gzip
import threading
from contextlib import contextmanager
from pathlib import Path

import grpc

from orthocast.formats.sources import Upload
from orthocast.usecases.genes import gene_table
from orthocast.v1.artifacts_pb2 import FileHeader
from orthocast.v1.ingestion_pb2 import UploadDatasetRequest

MIB = 2**20
UPLOAD = "/orthocast.v1.IngestionService/UploadDataset"


def wide_counts(samples, genes=16_000):
    """A small gzip file that takes 8 bytes for each gene and sample once it is read."""
    header = "".join(f"\t{'cd'[number % 2]}_{number}" for number in range(samples))
    row = "".join(f"\t{5 + number % 3}" for number in range(samples))
    symbols = gene_table().orthologs["mouse_symbol"][:genes]
    text = f"gene{header}\n" + "".join(f"{symbol}{row}\n" for symbol in symbols)
    return Upload("wide.tsv.gz", gzip.compress(text.encode(), 1))


@contextmanager
def stalled_uploads(address, key, project, count, *, with_header=True):
    """Calls that send an upload's header, or nothing, and then stay silent."""
    over = threading.Event()
    header = FileHeader(filename="a.tsv", size_bytes=MIB)
    first = UploadDatasetRequest(parent=f"projects/{project}", files=[header])

    def messages():
        if with_header:
            yield first.SerializeToString()
        over.wait()

    with grpc.insecure_channel(address) as channel:
        send = channel.stream_stream(UPLOAD)
        try:
            metadata = [("authorization", f"Bearer {key}")]
            calls = [send(messages(), metadata=metadata) for _ in range(count)]
            yield calls  # kept, because gRPC cancels a call that nothing refers to
        finally:
            over.set()


def peak_bytes(pid):
    """The most memory that a process has ever had resident."""
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])

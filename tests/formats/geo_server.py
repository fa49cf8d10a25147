"""A loopback server with NCBI's layout, holding real files."""

import gzip
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd

ARRAY_MATRIX = "/series/GSE55nnn/GSE55457/matrix/GSE55457_series_matrix.txt.gz"
ARRAY_ANNOTATION = "/platforms/GPLnnn/GPL96/annot/GPL96.annot.gz"
RNASEQ_MATRIX = "/series/GSE60nnn/GSE60450/matrix/GSE60450_series_matrix.txt.gz"
RNASEQ_COUNTS = "/rnaseq_counts/GSE60nnn/GSE60450_raw_counts_GRCm39_NCBI.tsv.gz"
RNASEQ_SUPPLEMENT = "/series/GSE60nnn/GSE60450/suppl/GSE60450_Lactation-GenewiseCounts.txt.gz"


def real_files(data):
    """GSE55457 (array) and GSE60450 (RNA-seq), by path.

    The annotation is real, but rewritten in the form that NCBI serves.
    """
    folder = data / "formats"
    probes = pd.read_csv(folder / "GPL96_probes.tsv", sep="\t")
    rows = "".join(f"{probe}\t{gene}\n" for probe, gene in probes.itertuples(index=False))
    annotation = f"^Annotation\n!platform_table_begin\nID\tGene symbol\n{rows}!platform_table_end\n"
    series = (folder / "GSE60450_series_matrix.txt").read_text()
    texts = {
        ARRAY_ANNOTATION: annotation,
        RNASEQ_MATRIX: series,
        RNASEQ_SUPPLEMENT: (folder / "GSE60450_Lactation-GenewiseCounts.txt").read_text(),
    }
    return {path: gzip.compress(text.encode(), 1) for path, text in texts.items()} | {
        ARRAY_MATRIX: (folder / "GSE55457_series_matrix.txt.gz").read_bytes()
    }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = self.server.files.get(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        self.send_response(
            fault if isinstance(fault, int) else 404 if body is None and not fault else 200
        )
        body = b"<title>Are you a robot?</title>" if fault == "page" else body or b""
        self.send_header("Content-Length", str(len(body) // 2 if fault == "short" else len(body)))
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        with suppress(ConnectionError):  # the client may have seen enough
            self.wfile.write(body[: len(body) // 2] if fault in ("cut", "short") else body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(files):
    """Set ORTHOCAST_GEO_URL to `.url`. `.faults` happen in turn: a status, cut, short or page."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files, server.faults, server.requests = dict(files), [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

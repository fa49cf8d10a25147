"""Every verb through Python, the command, gRPC and HTTP, on a usual input and ten times that.

python -m benchmarks.features [VERB...]

The inputs are simulated. Python is timed warm, and the command as a whole process. A call to the
server is made in a new project each time, so it uploads its files and finds nothing stored; only an
index is uploaded beforehand. Each figure is the best of three, or of one past a second.
"""

import secrets
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import orthocast
from benchmarks.measure import (
    IMPORT_PANDAS,
    ORTHOCAST,
    best_seconds,
    compile_source,
    print_header,
    print_row,
    process_cost,
    process_seconds,
)
from benchmarks.predicting import simulate
from orthocast.usecases.genes import gene_table
from orthocast.verbs import VERBS, verb_named
from orthocast.verbs.request import fields_of
from tests import lineages, records, simulated
from tests.servers import ADMIN_KEY, Http, Server, server_process

UNTIMED = {"fetch": "waits on NCBI", "import_fit_compendium": "needs the FIT licence"}
LONG = 1  # seconds


@dataclass(frozen=True)
class Job:
    verb: str
    size: str
    options: dict[str, Any]

    def in_python(self, verbs: Any = orthocast, **changes: Any) -> None:
        output = {"output": self.output()} if self.verb == "batch" else {}
        getattr(verbs, self.verb)(**self.options | output | changes)

    def command(self) -> list[Any]:
        words = [ORTHOCAST, *VERBS[self.verb].command.split(), "-o", self.output()]
        for field in fields_of(verb_named(self.verb).request):
            given = self.options.get(field.name, [])
            flag = "" if field.option.argument else f"--{field.name.replace('_', '-')}="
            words += [f"{flag}{each}" for each in (given if isinstance(given, list) else [given])]
        return words

    def over_http(self, http: Http, **changes: Any) -> None:
        form = self.options | changes | ({"report": True} if "report" in self.options else {})
        if "studies" in form:
            table = pd.read_table(form["studies"])
            uploads = (http.post("/datasets", file=Path(file)) for file in table["file"])
            table["file"] = [upload.json()["name"] for upload in uploads]
            form["studies"] = self.output()
            table.to_csv(form["studies"], sep="\t", index=False)
        reply = http.post(":translate" if self.verb == "predict" else f":{self.verb}", **form)
        assert reply.status in (200, 202), reply.data
        operation = reply.json() if reply.status == 202 else {"done": True}
        while not operation.get("done"):
            operation = http.request("POST", f"/v1/{operation['name']}:wait").json()
        assert "error" not in operation, operation

    def output(self) -> Path:
        """A new one each time, or a batch would find its work done."""
        return Path(f"{secrets.token_hex(4)}.{'json' if self.verb == 'applicability' else 'tsv'}")


def written(table: pd.DataFrame, name: str) -> Path:
    table.to_csv(name, sep="\t", index=table.index.name is not None)
    return Path(name)


def bundled_jobs(times: int) -> Iterator[Job]:
    if times == 1:
        yield Job("demo", "", {})
        yield Job("atlas", "one condition", {"name": "nash"})
    size = 1500 * times
    pairs = gene_table().orthologs[:size]
    columns = {
        f"{species}_{column}": pairs[f"{species}_{ours}"]
        for species in ("human", "mouse")
        for column, ours in (("entrez_gene", "entrez"), ("symbol", "symbol"))
    }
    report = pd.DataFrame(columns).assign(human_ensembl_gene="-", mouse_ensembl_gene="-")
    report = report.assign(support="Ensembl,NCBI,HomoloGene")
    yield Job("import_genes", f"{size:,} orthologs", {"orthologs": written(report, "hcop.tsv")})


def experiment_jobs(times: int) -> Iterator[Job]:
    size, matrix = f"{10 * times} samples", simulate(10 * times, "counts")
    source = {"source": written(matrix, "matrix.tsv")}
    for verb in "validate", "effects", "predict", "applicability", "cell_types":
        yield Job(verb, size, source)
    yield Job("predict", f"{size} with a report", source | {"report": Path("report.html")})
    yield Job("explain", size, source | {"gene": "Il1b"})
    yield Job("targets", size, source | {"disease": "nash"})

    arms = simulate(2 * 3 * (2 + times), "counts")
    healthy, ill = arms.iloc[:, :6:2], arms.iloc[:, 1::2].iloc[:, : 3 * (1 + times)]
    levels = ["healthy", "vehicle", *(f"drug{number}" for number in range(times))]
    arms = healthy.join(ill).set_axis([f"{arm}_{n}" for arm in levels for n in range(3)], axis=1)
    size, source = f"{len(levels)} arms", {"source": written(arms, "arms.tsv")}
    yield Job("contrasts", size, source | {"control": "vehicle"})
    yield Job("rescue", size, source)

    rng, symbols = np.random.default_rng(0), gene_table().orthologs["human_symbol"]
    sets = ("\t".join([f"set{n}", "", *rng.choice(symbols, 100)]) for n in range(200 * times))
    (gmt := Path("sets.gmt")).write_text("\n".join(sets))
    mice = [written(simulate(10, "log values", n), f"mouse{n}.tsv") for n in range(3 * times)]
    yield Job("pathways", f"{200 * times:,} sets", {"source": mice[0], "gene_sets": gmt})
    size = f"{len(mice)} experiments"
    for verb in "predict_many", "compare":
        yield Job(verb, size, {"experiments": mice})
    manifest = pd.DataFrame({"id": range(len(mice)), "file": mice})
    yield Job("batch", size, {"manifest": written(manifest, "manifest.tsv")})


def training_jobs(times: int) -> Iterator[Job]:
    studies, pairs = simulated.write_studies(Path(), copies=2 * times)
    orthocast.save(orthocast.build_compendium(studies, pairs=pairs), "compendium")
    size = f"{6 * times} pairs"
    yield Job("build_compendium", size, {"studies": studies, "pairs": pairs})
    for verb in "train", "evaluate":
        yield Job(verb, size, {"compendium": Path("compendium")})
    cohorts = pd.read_table(studies).query("species == 'human'")
    yield Job("build_atlas", f"{len(cohorts)} cohorts", {"studies": written(cohorts, "human.tsv")})


def matching_jobs(times: int) -> Iterator[Job]:
    table = records.simulated_records(copies=25 * times)
    table.to_json("records.jsonl", orient="records", lines=True)
    orthocast.save(orthocast.build_index(table), "index")
    query = written(records.result_table("colitis"), "query.tsv")
    size, index = f"{len(table):,} records", {"index": Path("index")}
    yield Job("build_index", size, {"sources": Path("records.jsonl")})
    yield Job("match", size, index | {"source": query, "text": "DSS colitis"})
    yield Job("suggest_pairs", size, index)
    gene = records.orthologs()["human_symbol"].iloc[0]
    yield Job("correlated_genes", size, index | {"human_genes": gene})


def lineage_jobs(times: int) -> Iterator[Job]:
    tissue = lineages.tissue(genes=20_000, samples=50 * times).round(3).rename_axis("gene")
    standards = written(lineages.standards(range(20), range(20, 40)), "standards.tsv")
    options = {"matrices": [written(tissue, "tissue.tsv")], "standards": standards}
    yield Job("lineage", f"{50 * times} samples", options)


def best(once: Callable[[], Any]) -> Any:
    first = once()
    return first if np.ravel(first)[0] > LONG else min(first, once(), once())


def on_server(job: Job, server: Server, *, over_http: bool) -> float:
    project = f"p{secrets.token_hex(6)}"
    with server.client(project=project) as client:
        stored = {"index": client.upload(job.options["index"])} if "index" in job.options else {}
        http = Http(server, f"projects/{project}", ADMIN_KEY)
        call = partial(job.over_http, http) if over_http else partial(job.in_python, client)
        return best_seconds(partial(call, **stored), 1)


def time_job(job: Job, server: Server) -> list[str]:
    """Milliseconds through each interface, and the command's peak megabytes."""
    command, megabytes = best(lambda: process_cost(job.command()))
    seconds = [best(partial(best_seconds, job.in_python, 1)), command, None, None]
    if VERBS[job.verb].service or job.verb == "batch":
        seconds[2] = best(partial(on_server, job, server, over_http=False))
    if VERBS[job.verb].service:
        seconds[3] = best(partial(on_server, job, server, over_http=True))
    return [*(f"{1000 * each:,.0f}" if each else "" for each in seconds), f"{megabytes:,.0f}"]


def print_sizes(rows: list[tuple[Job, list[str]]]) -> None:
    """One job at each of its sizes, as one row."""
    jobs, figures = zip(*rows, strict=True)
    size = " → ".join([*(job.size.split()[0] for job in jobs[:-1]), jobs[-1].size])
    cells = (" → ".join(filter(None, column)) for column in zip(*figures, strict=True))
    print_row(f"`{VERBS[jobs[0].verb].command}`", size, *cells)


def main(verbs: set[str]) -> None:
    compile_source()
    print(f"`import pandas` takes {1000 * process_seconds(IMPORT_PANDAS):.0f} ms.")
    print_header("verb", "input", "Python, ms", "command, ms", "gRPC, ms", "HTTP, ms", "peak MB")
    timed = set(UNTIMED)
    with (
        tempfile.TemporaryDirectory() as root,
        server_process(Path(root), http_listen="127.0.0.1:0") as server,
    ):
        for jobs in experiment_jobs, training_jobs, matching_jobs, lineage_jobs, bundled_jobs:
            rows: dict[tuple[str, ...], list[tuple[Job, list[str]]]] = {}
            for times in 1, 10:
                with chdir(tempfile.mkdtemp(dir=root)):
                    for job in (job for job in jobs(times) if job.verb in verbs):
                        key = job.verb, *job.options
                        rows.setdefault(key, []).append((job, time_job(job, server)))
                        timed.add(job.verb)
            for sizes in rows.values():
                print_sizes(sizes)
    if missing := verbs - timed:
        sys.exit(f"No job times {', '.join(sorted(missing))}.")


if __name__ == "__main__":
    main(set(sys.argv[1:] or VERBS))

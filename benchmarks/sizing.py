"""How CPU time and memory grow with the number of studies, for docs/scale-out.md.

python -m benchmarks.sizing

All data is simulated. Each row is a new process. It takes CPU time, not wall time, so other load on
the machine matters little. It needs 8 GB of memory and 4 GB of disk.
"""

import os
import re
import tempfile
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import orthocast
from benchmarks.measure import print_header, print_row
from orthocast.formats.writing import write_table
from orthocast.science.compendium.collection import ARRAYS
from orthocast.science.compendium.growth import Entry, empty_compendium, grow
from orthocast.science.compendium.studies import checked_studies
from orthocast.usecases.compendium import COMPENDIUM
from orthocast.usecases.genes import gene_table
from orthocast.usecases.matching import INDEX
from tests.cluster.nodes import running

SPECIES, DISEASES, TISSUES = ("mouse", "human"), 10, 5
SAMPLES, FACTORS = 10, 8  # ten samples give the most factors that a compendium keeps
MATRICES = 1000
PROFILE_GENES = 500
LARGEST = 10_000

Work = Callable[[], object]


def diseases(count: int) -> int:
    return max(DISEASES, count // 20)


def studies(count: int) -> pd.DataFrame:
    """Half are mouse, and each has one partner."""
    rows = np.arange(count)
    disease = rows // 2 % diseases(count)
    columns = {"id": rows, "disease": disease, "tissue": disease % TISSUES}
    return checked_studies(pd.DataFrame(columns).assign(species=np.take(SPECIES, rows % 2)))


def write_matrices(folder: Path) -> None:
    random, orthologs = np.random.default_rng(0), gene_table().orthologs
    names = [f"{'cd'[number % 2]}_{number}" for number in range(SAMPLES)]
    for species in SPECIES:
        values = random.normal(
            random.normal(8, 2, (len(orthologs), 1)), 0.4, (len(orthologs), SAMPLES)
        )
        matrix = pd.DataFrame(values.round(3), columns=names)
        matrix.insert(0, "gene", orthologs[f"{species}_symbol"])
        write_table(matrix, folder / f"{species}.tsv")


def write_compendium(count: int, path: Path) -> None:
    """Up to MATRICES of the studies are matrices, and the rest result tables."""
    random, orthologs, table = np.random.default_rng(0), gene_table().orthologs, studies(count)
    normal = partial(random.standard_normal, dtype=np.float32)
    responses = normal((diseases(count), len(orthologs)))

    def entry(number: int, disease: str) -> Entry:
        effect = 0.5 * responses[int(disease)] + normal(len(orthologs))
        arrays = dict.fromkeys(ARRAYS, effect) | {"qvalue": np.exp(-(effect**2))}
        facts = {"n_case": SAMPLES // 2, "n_control": SAMPLES // 2, "n_orthologs": len(orthologs)}
        return Entry(
            "",
            arrays,
            facts,
            normal((FACTORS * (number < MATRICES), len(orthologs))).astype(np.float16),
        )

    entries = list(map(entry, range(count), table["disease"]))
    COMPENDIUM.save(grow(empty_compendium(orthologs, "moderated"), table, entries, None), path)


def write_index(count: int, path: Path) -> None:
    random, orthologs = np.random.default_rng(0), gene_table().orthologs
    words = [f"term{number}" for number in range(3000)]

    def record(number: int) -> dict[str, object]:
        species = SPECIES[number % 2]
        genes = orthologs[f"{species}_entrez"].to_numpy()[random.permutation(len(orthologs))]
        values = random.standard_normal(PROFILE_GENES).round(2).tolist()
        return {
            "id": str(number),
            "species": species,
            "title": " ".join(words[at] for at in random.integers(len(words), size=100)),
            "profile": dict(zip(map(str, genes[:PROFILE_GENES].tolist()), values, strict=True)),
        }

    INDEX.save(orthocast.build_index(pd.DataFrame(map(record, range(count)))), path)


def building(count: int, folder: Path) -> Work:
    """Every study reads one of two files, which costs what a file of its own would."""
    table = studies(count)
    table = table.assign(file=f"{folder}/" + table["species"] + ".tsv")
    return partial(build, table, folder / "built")


def build(table: pd.DataFrame, path: Path) -> None:
    COMPENDIUM.save(orthocast.build_compendium(table), path)


def training(count: int, folder: Path) -> Work:
    return partial(orthocast.train, folder / f"compendium{count}")


def matching(count: int, folder: Path) -> Work:
    return partial(orthocast.suggest_pairs, index=folder / f"index{count}")


JOBS = {
    "`compendium build`": (building, (20, 200)),
    "`train`": (training, (100, 1000, LARGEST)),
    "`suggest-pairs`": (matching, (1000, 4000)),
}


def usage(pid: int) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of a running process."""
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    return sum(psutil.Process(pid).cpu_times()[:2]), int(peak) / 1024


def cost(work: Work, settings: dict[str, str]) -> tuple[float, float]:
    os.environ.update(settings)
    work()
    return usage(os.getpid())


def on_dask(new: Executor, folder: Path) -> None:
    with running(folder) as nodes:
        nodes.staff(2)
        with nodes.used():
            caller = new.submit(cost, training(LARGEST, folder), nodes.settings).result()
        print_row("`train` on Dask: the caller", f"{LARGEST:,}", *caller)
        print_row("the scheduler", "", *usage(nodes.scheduler.pid))
        for worker in nodes.workers:
            print_row("a worker", "", *usage(worker.pid))


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads spin, which would count
    with (
        tempfile.TemporaryDirectory() as name,
        ProcessPoolExecutor(1, max_tasks_per_child=1) as new,
    ):
        folder = Path(name)
        write_matrices(folder)
        for count in JOBS["`train`"][1]:
            new.submit(write_compendium, count, folder / f"compendium{count}").result()
        for count in JOBS["`suggest-pairs`"][1]:
            new.submit(write_index, count, folder / f"index{count}").result()
        print_header("job", "studies", "CPU s", "peak MB")
        for job, (prepare, counts) in JOBS.items():
            for count in counts:
                print_row(job, f"{count:,}", *new.submit(cost, prepare(count, folder), {}).result())
        on_dask(new, folder)
        print_header("file", "studies", "MB")
        for kind, count in ("compendium", 1000), ("compendium", LARGEST), ("index", 4000):
            print_row(kind, f"{count:,}", (folder / f"{kind}{count}").stat().st_size / 2**20)


if __name__ == "__main__":
    main()

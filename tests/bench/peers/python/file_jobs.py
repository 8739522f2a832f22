"""Times jobs on files, from start to exit, in the weft command, Polars and DuckDB."""

from __future__ import annotations

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CSV_ROWS, PARQUET_ROWS, WRITTEN_ROWS, KEYS = 5_250_000, 11_000_000, 4_000_000, 1000

PIPELINES = {
    "filter": {
        "inputs": {"price": "f64[n]", "x": "f64[n]"},
        "steps": {"total": "sum(price[x > 0])"},
        "outputs": ["total"],
    },
    "group": {
        "inputs": {"key": "i32[n]", "price": "f64[n]"},
        "steps": {"keys, prices": "group_by(price, key)", "total": "sum(prices, axis=1)"},
        "outputs": ["keys", "total"],
    },
    "write": {
        "inputs": {"id": "i64[n]", "key": "i32[n]", "price": "f64[n]", "x": "f64[n]"},
        "outputs": ["id", "key", "price", "x"],
    },
}

QUERIES = {
    "filter": "SELECT sum(price) FROM '{}' WHERE x > 0",
    "group": "SELECT sum(price) FROM '{}' GROUP BY key ORDER BY key",
}


@dataclass(frozen=True)
class Job:
    kind: str  # a key of PIPELINES
    source: str
    target: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.target or self.source}"


JOBS = [
    Job("filter", "table.csv"),
    Job("group", "table.csv"),
    Job("filter", "table.parquet"),
    Job("group", "table.parquet"),
    Job("group", "tenfold.parquet"),
    Job("write", "table.arrow", "out.csv"),
    Job("write", "table.arrow", "out.parquet"),
]


def make_inputs() -> None:
    """Writes the files that the jobs read. The CSV and the Parquet table take about 200 MB each."""
    import numpy as np
    import polars as pl

    def table(rows: int) -> pl.DataFrame:
        random = np.random.default_rng(0)
        key = random.integers(0, KEYS, rows, dtype=np.int32)
        price = np.round(1000 * random.random(rows), 2)
        return pl.DataFrame(
            {"id": np.arange(rows), "key": key, "price": price, "x": random.standard_normal(rows)}
        )

    table(CSV_ROWS).write_csv("table.csv")
    table(WRITTEN_ROWS).write_ipc("table.arrow")
    table(PARQUET_ROWS).write_parquet("table.parquet", compression="snappy")
    pl.concat([pl.scan_parquet("table.parquet")] * 10).sink_parquet("tenfold.parquet", compression="snappy")


def run_polars(job: Job) -> list[float]:
    import polars as pl

    if job.target.endswith(".csv"):
        pl.read_ipc(job.source).write_csv(job.target)
        return []
    if job.target:
        pl.read_ipc(job.source).write_parquet(job.target, compression="snappy")
        return []
    rows = pl.scan_csv(job.source) if job.source.endswith(".csv") else pl.scan_parquet(job.source)
    total = pl.col("price").sum()
    sums = (
        rows.filter(pl.col("x") > 0).select(total)
        if job.kind == "filter"
        else rows.group_by("key").agg(total).sort("key")
    )
    return list(sums.collect(engine="streaming")["price"])


def run_duckdb(job: Job) -> list[float]:
    import duckdb

    if not job.target:
        return [row[0] for row in duckdb.sql(QUERIES[job.kind].format(job.source)).fetchall()]
    import pyarrow as pa

    duckdb.register("source", pa.ipc.open_file(pa.memory_map(job.source)).read_all())
    duckdb.sql(f"COPY source TO '{job.target}'")
    return []


PEERS = {"polars": run_polars, "duckdb": run_duckdb}


@dataclass(frozen=True)
class Run:
    user: float  # seconds
    wall: float
    peak: float  # MB
    sums: list[float]


def measure(command: list[str]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{command} failed")
    total: Any = json.loads(printed)["total"] if printed.startswith("{") else []
    return Run(
        usage.ru_utime, wall, usage.ru_maxrss * 1024 / 1e6, total if isinstance(total, list) else [total]
    )


def commands(job: Job, weft: Path) -> dict[str, list[str]]:
    Path("job.yaml").write_text(json.dumps(PIPELINES[job.kind]))
    output = ["--out", job.target] if job.target else ["--json"]
    ours = [str(weft), "run", "job.yaml", "--device", "cpu", "--in", job.source, *output]
    return {"weft": ours} | {
        peer: [sys.executable, __file__, "--peer", peer, str(JOBS.index(job))] for peer in PEERS
    }


def report(job: Job, weft: Path, repeats: int) -> str:
    """Returns a row of the table: the medians of runs that take turns, and whose sums must agree."""
    rounds = [[measure(command) for command in commands(job, weft).values()] for _ in range(repeats)]
    cells = [str(job)]
    for runs in zip(*rounds, strict=True):
        if not all(math.isclose(a, b) for a, b in zip(runs[0].sums, rounds[0][0].sums, strict=True)):
            sys.exit(f"{job}: the sums differ")
        user, wall, peak = (
            statistics.median(getattr(run, figure) for run in runs) for figure in ("user", "wall", "peak")
        )
        cells.append(f"{user:.2f} / {wall:.2f} / {peak:.0f}")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", type=Path, default=Path("build/weft"), help="the command")
    parser.add_argument(
        "--folder", type=Path, help="where to keep the inputs, which take 2.5 GB, for another run"
    )
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", default="", help="time only the jobs whose names hold this text")
    parser.add_argument("--peer", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--make-inputs", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        print(json.dumps({"total": PEERS[options.peer[0]](JOBS[int(options.peer[1])])}))
        return
    if options.make_inputs:
        make_inputs()
        return
    weft = options.weft.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(options.folder or scratch)
        if not Path(
            "tenfold.parquet"
        ).exists():  # A child's peak memory starts at this process's, so another makes them.
            subprocess.run([sys.executable, __file__, "--make-inputs"], check=True)
        print("| User s / wall s / peak MB | Weft | Polars | DuckDB |\n| --- | --- | --- | --- |")
        for job in JOBS:
            if options.only in str(job):
                print(report(job, weft, options.repeats), flush=True)


if __name__ == "__main__":
    main()

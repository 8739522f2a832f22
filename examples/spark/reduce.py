"""Reduce a Spark DataFrame by a Weft pipeline of one pass, and print the outputs as JSON.

    spark-submit reduce.py examples/tpch/q1.yaml lineitem/

Each partition is piped through `weft run --partial`, so only partials leave the executors. If one is lost,
Spark runs its partitions again. Positions count through the partitions in Spark's order of them.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession


def partials_of(table: DataFrame, weft: str, pipeline: str) -> list[bytes]:
    """Return the partial of each partition that has rows, in order. The pipeline is given as text."""

    def run_partition(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        if (first := next(batches, None)) is None:
            return
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            file.write(pipeline)
            file.flush()
            command = [weft, "run", file.name, "--in", "-", "--format", "arrows", "--partial", "-"]
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
                with pa.ipc.new_stream(process.stdin, first.schema) as stream:
                    for batch in chain([first], batches):
                        stream.write_batch(batch)
                partial, _ = process.communicate()
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        yield pa.record_batch({"partial": [partial]})

    return [bytes(row.partial) for row in table.mapInArrow(run_partition, "partial binary").collect()]


def merge(partials: list[bytes], weft: str, pipeline: Path) -> None:
    """Print the outputs that the partials give together."""
    with tempfile.TemporaryDirectory() as folder:
        for number, partial in enumerate(partials):
            Path(folder, f"{number:09}.arrow").write_bytes(partial)
        subprocess.run([weft, "merge", pipeline, folder, "--json"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline", type=Path)
    parser.add_argument("table", help="Parquet files, as Spark names them")
    parser.add_argument("--weft", default="weft", help="the command, on every machine")
    args = parser.parse_args()
    table = SparkSession.builder.getOrCreate().read.parquet(args.table)
    merge(partials_of(table, args.weft, args.pipeline.read_text()), args.weft, args.pipeline)


if __name__ == "__main__":
    main()

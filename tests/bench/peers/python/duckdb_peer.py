"""Times DuckDB on the TPC-H queries, and writes its answers.

Each line of the input has a query, a size and a folder of tables as Parquet files. The tables are
loaded into memory first, with their times as dates. Each answer goes into that folder as a CSV file.
"""

import functools
import statistics
import sys
import time
from pathlib import Path

import duckdb

QUERIES = Path(__file__).parents[4] / "examples" / "tpch"
CALLS = 7


@functools.cache
def load(folder: Path) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect()
    database.execute("set TimeZone = 'UTC'")
    for file in folder.glob("*.parquet"):
        table = database.read_parquet(str(file))
        columns = (f"{name}::date as {name}" if name.endswith("date") else name for name in table.columns)
        table.select(", ".join(columns)).create(file.stem)
    return database


def measure(database: duckdb.DuckDBPyConnection, sql: str) -> float:
    start = time.perf_counter()
    database.execute(sql).fetchall()
    return time.perf_counter() - start


def main() -> None:
    for line in sys.stdin:
        query, size, folder = line.rstrip("\n").split("\t")
        database, sql = load(Path(folder)), (QUERIES / f"{query}.sql").read_text()
        database.sql(sql).write_csv(str(Path(folder) / f"{query}.csv"))
        seconds = statistics.median(measure(database, sql) for _ in range(CALLS))
        print(f"{query}\t{size}\tduckdb\t{seconds * 1e6:.1f}", flush=True)


if __name__ == "__main__":
    main()

"""Polars."""

from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from inputs import Array
from peer import BEAM, SESSION_GAP, TOP, Peer, Results

# How many of a workload's first inputs are the offsets of one list.
DEPTHS = {"ragged_take3": 2, "ragged_take4": 3} | dict.fromkeys(
    [
        "segment_sum",
        "segment_argmax",
        "segment_scan",
        "prune",
        "ragged_softmax",
        "ragged_take",
        "spmv",
        "frontier",
    ],
    1,
)

X = pl.col("x")


class Polars(Peer):
    def adopt(self, workload: str, inputs: list[Array]) -> list[Array]:
        depth = DEPTHS.get(workload, 0)
        if workload == "argwhere":
            return [pl.Series("x", inputs[0].ravel()), inputs[0].shape]
        first = pl.Series("x", inputs[depth])
        for offsets in reversed(inputs[:depth]):
            first = as_list(pa.array(offsets, pa.int64()), first)
        return [first, *map(pl.Series, inputs[depth + 1 :])]

    def to_numpy(self, results: Results) -> list[np.ndarray[Any, Any]]:
        arrays = []
        for result in results:
            levels = []
            while isinstance(result, pl.Series) and result.dtype == pl.List:
                levels.append(np.append(0, result.list.len().cum_sum()))
                result = pl.Series(result.to_arrow().flatten())
            arrays += [np.asarray(result), *levels]
        return arrays

    def argwhere(self, x: pl.Series, shape: tuple[int, ...]) -> Results:
        strides = [int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]
        axes = [
            (X // stride % size).alias(str(axis))
            for axis, (stride, size) in enumerate(zip(strides, shape, strict=True))
        ]
        return ((x != 0).arg_true().to_frame().select(axes),)

    def findall(self, x: pl.Series) -> Results:
        return (x.arg_true(),)

    def cumsum(self, x: pl.Series) -> Results:
        return (x.cum_sum(),)

    def cumprod(self, x: pl.Series) -> Results:
        return (x.cum_prod(),)

    def argmin(self, x: pl.Series) -> Results:
        return (x.arg_min(),)

    def argmax(self, x: pl.Series) -> Results:
        return (x.arg_max(),)

    def argmin_rows(self, x: pl.Series) -> Results:
        return (x.arr.arg_min(),)

    def sort_pairs(self, keys: pl.Series, values: pl.Series) -> Results:
        return tuple(pl.DataFrame({"x": keys, "values": values}).sort("x", maintain_order=True))

    def topk(self, x: pl.Series) -> Results:
        if x.dtype == pl.Array:
            raise NotImplementedError
        best = x.to_frame().with_row_index().top_k(TOP, by="x").sort("x", "index", descending=[True, False])
        return best["x"], best["index"]

    def histogram_256(self, x: pl.Series) -> Results:
        return ((x * 256).cast(pl.UInt8).value_counts().sort("x")["count"],)

    def filter_scan(self, x: pl.Series) -> Results:
        return select(x, X.filter(X > 0.5).pow(2).cum_sum())

    def drawdown(self, x: pl.Series) -> Results:
        return select(x, ((X.cum_max() - X) / X.cum_max()).arg_max())

    def stats(self, x: pl.Series) -> Results:
        return select(x, X.sum(), (X * X).sum(), X.arg_min(), X.arg_max(), (X > 0.5).sum())

    def split_lines(self, text: pl.Series) -> Results:
        return select(text, (X.eq(ord("\n")) & (X.eq(ord('"')).cum_sum() & 1 == 0)).arg_true())

    def tpch_q6(self, *columns: pl.Series) -> Results:
        lines, (shipped, quantity, price, discount) = table(columns)
        kept = lines.filter(shipped.is_between(731, 1095), discount.is_between(0.045, 0.075), quantity < 24)
        return tuple(kept.select((price * discount).sum()).collect())

    def tpch_q1(self, *columns: pl.Series) -> Results:
        lines, (shipped, quantity, price, discount, tax, returned, status) = table(columns)
        discounted = price * (1 - discount)
        sums = [term.sum() for term in (quantity, price, discounted, discounted * (1 + tax))]
        totals = named(*sums, quantity.mean(), price.mean(), discount.mean(), pl.len())
        groups = lines.filter(shipped <= 2436).group_by(returned, status).agg(totals)
        return tuple(
            groups.sort(returned, status)
            .drop(returned.meta.output_name(), status.meta.output_name())
            .collect()
        )

    def sessions(self, *columns: pl.Series) -> Results:
        events, (time, spend) = table(columns)
        ids = (time.diff() > SESSION_GAP).fill_null(False).cum_sum().set_sorted()
        return tuple(events.group_by(ids, maintain_order=True).agg(spend.sum()).select(spend).collect())

    def segment_sum(self, x: pl.Series) -> Results:
        return (x.list.sum(),)

    def segment_argmax(self, x: pl.Series) -> Results:
        return (x.list.arg_max().cast(pl.Int64).fill_null(-1),)

    def segment_scan(self, x: pl.Series) -> Results:
        return (x.list.eval(pl.element().cum_sum()),)

    def prune(self, x: pl.Series) -> Results:
        return (x.list.eval(pl.element().filter(pl.element() > pl.element().max() - BEAM)),)

    def ragged_softmax(self, x: pl.Series) -> Results:
        exponentials = (x - x.list.max()).list.eval(pl.element().exp())
        return (exponentials / exponentials.list.sum(),)

    def spmv(self, columns: pl.Series, a: pl.Series, x: pl.Series) -> Results:
        rows = columns.to_arrow()
        return (as_list(rows.offsets, a * x.gather(pl.Series(rows.values))).list.sum(),)

    def ragged_take(self, x: pl.Series, index: pl.Series) -> Results:
        return (x.gather(index),)

    def frontier(self, graph: pl.Series, frontier: pl.Series, visited: pl.Series) -> Results:
        neighbours = pl.Series(graph.gather(frontier).to_arrow().flatten())
        return (neighbours.filter(~visited.gather(neighbours)),)


def as_list(offsets: Any, values: pl.Series) -> pl.Series:
    return pl.Series("x", pa.LargeListArray.from_arrays(offsets, values.to_arrow()))


def named(*expressions: pl.Expr) -> list[pl.Expr]:
    return [expression.alias(f"result{i}") for i, expression in enumerate(expressions)]


def select(x: pl.Series, *expressions: pl.Expr) -> Results:
    return tuple(x.to_frame().lazy().select(named(*expressions)).collect())


def table(columns: tuple[pl.Series, ...]) -> tuple[pl.LazyFrame, list[pl.Expr]]:
    by_name = {f"column{i}": column for i, column in enumerate(columns)}
    return pl.LazyFrame(by_name), [pl.col(name) for name in by_name]

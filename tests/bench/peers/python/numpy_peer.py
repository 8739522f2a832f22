"""The workloads in NumPy's terms, which the other array libraries share."""

from types import ModuleType
from typing import Any

import numpy as np

from inputs import Array, row_ids
from peer import BEAM, SESSION_GAP, TOP, Peer, Results

# These get the row of each value free, as a last argument, as if the library kept them with its data.
USE_ROW_IDS = {"segment_sum", "segment_argmax", "segment_scan", "prune", "ragged_softmax", "spmv"}


class NumPy(Peer):
    xp: ModuleType = np

    def adopt(self, workload: str, inputs: list[Array]) -> list[Array]:
        return [*inputs, row_ids(self.source, inputs[0])] if workload in USE_ROW_IDS else inputs

    # The steps that libraries spell differently.

    def cast(self, x: Array, dtype: Any) -> Array:
        return x.astype(dtype)

    def positions(self, count: int, like: Array) -> Array:
        return self.xp.arange(count, dtype=self.xp.int32)

    def compress(self, keep: Array, x: Array) -> Array:
        return x.compress(keep)

    def running_sum(self, x: Array, dtype: Any = None) -> Array:
        return x.cumsum(dtype=dtype)

    def cummax(self, x: Array) -> Array:
        return np.maximum.accumulate(x)

    def offsets_of(self, lengths: Array) -> Array:
        return self.xp.pad(self.running_sum(lengths, self.xp.int32), (1, 0))

    def repeat(self, x: Array, offsets: Array, total: int) -> Array:
        return np.repeat(x, np.diff(offsets))

    def row_sum(self, offsets: Array, x: Array, ids: Array) -> Array:
        return reduce_rows(np.add, offsets, x)

    def row_max(self, offsets: Array, x: Array, ids: Array) -> Array:
        """Of an empty row, it gives anything."""
        return reduce_rows(np.maximum, offsets, x)

    def group_sums(self, groups: Array, weights: Array, count: int) -> Array:
        """Leaves out the group numbered count."""
        if self.xp is np:
            return np.bincount(groups, weights, minlength=count)[:count]
        # On a GPU, atomic additions to so few places are far slower than masked sums.
        return self.xp.stack([self.xp.where(groups == group, weights, 0).sum() for group in range(count)])

    # Dense arrays.

    def argwhere(self, x: Array) -> Results:
        return (self.xp.argwhere(x),)

    def findall(self, x: Array) -> Results:
        return (self.xp.flatnonzero(x),)

    def cumsum(self, x: Array) -> Results:
        return (self.running_sum(x),)

    def cumprod(self, x: Array) -> Results:
        return (x.cumprod(),)

    def argmin(self, x: Array) -> Results:
        return (x.argmin(),)

    def argmax(self, x: Array) -> Results:
        return (x.argmax(),)

    def argmin_rows(self, x: Array) -> Results:
        return (x.argmin(1),)

    def sort_pairs(self, keys: Array, values: Array) -> Results:
        # The position makes each key distinct, so that the fast, unstable sort will do.
        packed = np.sort(keys.astype(np.uint64) << 32 | np.arange(len(keys), dtype=np.uint64))
        return (packed >> 32).astype(np.uint32), values[packed.astype(np.uint32)]

    def topk(self, x: Array) -> Results:
        xp = self.xp
        best = xp.sort(xp.argpartition(x, -TOP, axis=-1)[..., -TOP:], axis=-1)
        at = xp.take_along_axis(
            best, xp.argsort(-xp.take_along_axis(x, best, -1), axis=-1, kind="stable"), -1
        )
        return xp.take_along_axis(x, at, -1), at

    def histogram_256(self, x: Array) -> Results:
        return (self.xp.histogram(x, 256, (0, 1))[0],)

    # Flat pipelines.

    def filter_scan(self, x: Array) -> Results:
        return (self.running_sum(self.compress(x > 0.5, x) ** 2),)

    def drawdown(self, x: Array) -> Results:
        peak = self.cummax(x)
        return (((peak - x) / peak).argmax(),)

    def stats(self, x: Array) -> Results:
        return x.sum(), (x * x).sum(), x.argmin(), x.argmax(), self.xp.count_nonzero(x > 0.5)

    def split_lines(self, text: Array) -> Results:
        quotes = self.running_sum(text == ord('"'), self.xp.uint8)
        return self.findall((text == ord("\n")) & (quotes & 1 == 0))

    def tpch_q6(self, shipped: Array, quantity: Array, price: Array, discount: Array) -> Results:
        keep = (shipped >= 731) & (shipped < 1096) & (discount > 0.045) & (discount < 0.075) & (quantity < 24)
        return (self.xp.where(keep, price * discount, 0).sum(),)

    def tpch_q1(
        self,
        shipped: Array,
        quantity: Array,
        price: Array,
        discount: Array,
        tax: Array,
        returned: Array,
        status: Array,
    ) -> Results:
        groups = self.xp.where(shipped <= 2436, 2 * returned + status, 4)
        discounted = price * (1 - discount)
        terms = quantity, price, discounted, discounted * (1 + tax), discount, self.xp.ones_like(tax)
        *sums, discounts, count = (self.group_sums(groups, term, 4) for term in terms)
        return *sums, sums[0] / count, sums[1] / count, discounts / count, count

    def session_ids(self, time: Array) -> Array:
        return self.offsets_of(self.xp.diff(time) > SESSION_GAP)

    def sessions(self, time: Array, spend: Array) -> Results:
        return (np.add.reduceat(spend, np.append(0, np.flatnonzero(np.diff(time) > SESSION_GAP) + 1)),)

    # Lists.

    def segment_sum(self, offsets: Array, x: Array, ids: Array) -> Results:
        return (self.row_sum(offsets, x, ids),)

    def segment_argmax(self, offsets: Array, x: Array, ids: Array) -> Results:
        xp = self.xp
        is_top = x == self.row_max(offsets, x, ids)[ids]
        first = -self.row_max(offsets, -xp.where(is_top, self.positions(len(x), x), len(x)), ids)
        return (self.cast(xp.where(xp.diff(offsets) > 0, first - offsets[:-1], -1), xp.int64),)

    def segment_scan(self, offsets: Array, x: Array, ids: Array) -> Results:
        total = self.running_sum(x, self.xp.float64)
        return (self.cast(total - (total - x)[offsets[ids]], x.dtype),)

    def prune(self, offsets: Array, x: Array, ids: Array) -> Results:
        keep = x > (self.row_max(offsets, x, ids) - BEAM)[ids]
        return self.compress(keep, x), self.offsets_of(keep)[offsets]

    def ragged_softmax(self, offsets: Array, x: Array, ids: Array) -> Results:
        exponentials = self.xp.exp(x - self.row_max(offsets, x, ids)[ids])
        return (exponentials / self.row_sum(offsets, exponentials, ids)[ids],)

    def spmv(self, offsets: Array, columns: Array, a: Array, x: Array, ids: Array) -> Results:
        return (self.row_sum(offsets, a * x[columns], ids),)

    def take_rows(self, offsets: Array, index: Array, total: int | None) -> tuple[Array, Array]:
        """Returns the offsets of the taken rows, and the old position of each of their values."""
        starts = offsets[index]
        taken = self.offsets_of(offsets[1:][index] - starts)
        total = int(taken[-1]) if total is None else total
        return taken, self.repeat(starts - taken[:-1], taken, total) + self.positions(total, index)

    def ragged_take(self, *inputs: Array) -> Results:
        *levels, x, index = inputs
        totals = [len(inner) - 1 for inner in levels[1:]] + [len(x)]
        results = []
        for offsets, total in zip(levels, totals, strict=True):
            taken, index = self.take_rows(offsets, index, total)
            results.append(taken)
        return x[index], *results

    def frontier(self, offsets: Array, edges: Array, frontier: Array, visited: Array) -> Results:
        neighbours = edges[self.take_rows(offsets, frontier, None)[1]]
        return (self.compress(~visited[neighbours], neighbours),)


def reduce_rows(operation: np.ufunc, offsets: Array, x: Array) -> Array:
    """Gives 0 for an empty row, where reduceat would give the next value."""
    filled = np.flatnonzero(offsets[1:] > offsets[:-1])
    out = np.zeros(len(offsets) - 1, x.dtype)
    out[filled] = operation.reduceat(x, offsets[filled])
    return out

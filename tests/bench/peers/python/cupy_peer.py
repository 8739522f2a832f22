"""CuPy."""

from typing import Any

import cupy as cp
import numpy as np

from inputs import Array, row_ids
from numpy_peer import NumPy
from peer import Results


class CuPy(NumPy):
    xp = cp

    def adopt(self, workload: str, inputs: list[Array]) -> list[Array]:
        if inputs[0].size >= 2**31:  # CuPy hands CUB only sizes that fit in 32 bits.
            raise NotImplementedError
        return super().adopt(workload, inputs)

    def finish(self, results: Results) -> None:
        for result in results:
            if result.ndim == 0:
                result.item()
        cp.cuda.get_current_stream().synchronize()

    def to_numpy(self, results: Results) -> list[np.ndarray[Any, Any]]:
        return [cp.asnumpy(result) for result in results]

    def compress(self, keep: Array, x: Array) -> Array:
        return x[keep]

    def cummax(self, x: Array) -> Array:
        raise NotImplementedError

    def offsets_of(self, lengths: Array) -> Array:
        offsets = cp.zeros(len(lengths) + 1, cp.int32)
        cp.cumsum(lengths, dtype=cp.int32, out=offsets[1:])
        return offsets

    def repeat(self, x: Array, offsets: Array, total: int) -> Array:
        return x[row_ids(cp, offsets)]

    def row_sum(self, offsets: Array, x: Array, ids: Array) -> Array:
        out = cp.zeros(len(offsets) - 1, x.dtype)
        cp.add.at(out, ids, x)
        return out

    def row_max(self, offsets: Array, x: Array, ids: Array) -> Array:
        out = cp.full(len(offsets) - 1, -(2**31), x.dtype)
        cp.maximum.at(out, ids, x)
        return out

    def sort_pairs(self, keys: Array, values: Array) -> Results:
        order = cp.argsort(keys)
        return keys[order], values[order]

    def sessions(self, time: Array, spend: Array) -> Results:
        return (cp.bincount(self.session_ids(time), spend),)

"""PyTorch, eager and compiled."""

from typing import Any

import numpy as np
import torch

from inputs import Array
from numpy_peer import NumPy
from peer import TOP, Results, Workload
from torch_applications_a import ApplicationsA
from torch_applications_b import ApplicationsB
from torch_jobs import Jobs
from torch_loops import Loops


class Torch(NumPy, ApplicationsA, ApplicationsB, Jobs, Loops):
    xp = torch

    def adopt(self, workload: str, inputs: list[Array]) -> list[Array]:
        return [torch.from_dlpack(x) for x in super().adopt(workload, inputs)]

    def finish(self, results: Results) -> None:
        for result in results:
            if result.ndim == 0:
                result.item()
        if self.on_gpu:
            torch.cuda.synchronize()

    def to_numpy(self, results: Results) -> list[np.ndarray[Any, Any]]:
        return [result.cpu().numpy() for result in results]

    def release(self) -> None:
        super().release()
        torch.cuda.empty_cache()

    def cast(self, x: Array, dtype: Any) -> Array:
        return x.to(dtype)

    def positions(self, count: int, like: Array) -> Array:
        return torch.arange(count, dtype=torch.int32, device=like.device)

    def compress(self, keep: Array, x: Array) -> Array:
        return x[keep]

    def running_sum(self, x: Array, dtype: Any = None) -> Array:
        return x.cumsum(0, dtype=dtype)

    def cummax(self, x: Array) -> Array:
        return x.cummax(0).values

    def offsets_of(self, lengths: Array) -> Array:
        return torch.nn.functional.pad(lengths.cumsum(0, dtype=torch.int32), (1, 0))

    def repeat(self, x: Array, offsets: Array, total: int) -> Array:
        return x.repeat_interleave(offsets.diff(), output_size=total)

    def row_sum(self, offsets: Array, x: Array, ids: Array) -> Array:
        return x.new_zeros(len(offsets) - 1).index_add_(0, ids, x)

    def row_max(self, offsets: Array, x: Array, ids: Array) -> Array:
        return x.new_full((len(offsets) - 1,), -(2**31)).scatter_reduce_(0, ids, x, "amax")

    def findall(self, x: Array) -> Results:
        return (x.nonzero(),)

    def cumprod(self, x: Array) -> Results:
        return (x.cumprod(0),)

    def sort_pairs(self, keys: Array, values: Array) -> Results:
        # PyTorch has few operations on unsigned types. Flipping the top bit keeps the order.
        flipped, order = (keys.view(torch.int32) ^ -(2**31)).sort(stable=True)
        return (flipped ^ -(2**31)).view(torch.uint32), values.view(torch.int32)[order].view(torch.uint32)

    def topk(self, x: Array) -> Results:
        return tuple(x.topk(TOP))

    def histogram_256(self, x: Array) -> Results:
        return (x.histc(256, 0, 1),)

    def sessions(self, time: Array, spend: Array) -> Results:
        ids = self.session_ids(time)
        return (spend.new_zeros(int(ids[-1]) + 1).index_add_(0, ids, spend),)


class CompiledTorch(Torch):
    compiles_each_size = True

    def compile(self, workload: Workload) -> Workload:
        torch._dynamo.config.capture_dynamic_output_shape_ops = True
        torch._dynamo.config.recompile_limit = 256
        compiled: Workload = torch.compile(workload, dynamic=False)
        return compiled

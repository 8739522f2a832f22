"""JAX. Its shapes are static, so a compaction pads its result with zeros and reports no length."""

import jax
import jax.numpy as jnp

from inputs import Array
from numpy_peer import NumPy
from peer import TOP, Results, Workload

jax.config.update("jax_enable_x64", True)


class Jax(NumPy):
    xp = jnp
    compiles_each_size = True

    def compile(self, workload: Workload) -> Workload:
        compiled: Workload = jax.jit(workload)
        return compiled

    def adopt(self, workload: str, inputs: list[Array]) -> list[Array]:
        return [jnp.from_dlpack(x) for x in super().adopt(workload, inputs)]

    def finish(self, results: Results) -> None:
        jax.device_get([result for result in results if result.ndim == 0])
        jax.block_until_ready(results)

    def compress(self, keep: Array, x: Array) -> Array:
        targets = jnp.where(keep, keep.cumsum(dtype=jnp.int32) - 1, len(x))
        return jnp.zeros_like(x).at[targets].set(x, mode="drop", unique_indices=True)

    def cummax(self, x: Array) -> Array:
        return jax.lax.cummax(x)

    def repeat(self, x: Array, offsets: Array, total: int) -> Array:
        return jnp.repeat(x, jnp.diff(offsets), total_repeat_length=total)

    def row_sum(self, offsets: Array, x: Array, ids: Array) -> Array:
        return jax.ops.segment_sum(x, ids, len(offsets) - 1, indices_are_sorted=True)

    def row_max(self, offsets: Array, x: Array, ids: Array) -> Array:
        return jax.ops.segment_max(x, ids, len(offsets) - 1, indices_are_sorted=True)

    def argwhere(self, x: Array) -> Results:
        return (jnp.stack(jnp.unravel_index(self.findall(x.ravel() != 0)[0], x.shape), axis=1),)

    def findall(self, x: Array) -> Results:
        return (self.compress(x, jnp.arange(len(x))),)

    def sort_pairs(self, keys: Array, values: Array) -> Results:
        return tuple(jax.lax.sort_key_val(keys, values))

    def topk(self, x: Array) -> Results:
        return tuple(jax.lax.top_k(x, TOP))

    def histogram_256(self, x: Array) -> Results:
        return (jnp.zeros(256, jnp.int32).at[(x * 256).astype(jnp.int32)].add(1),)

    def filter_scan(self, x: Array) -> Results:
        return (self.compress(x > 0.5, jnp.where(x > 0.5, x * x, 0).cumsum()),)

    def sessions(self, time: Array, spend: Array) -> Results:
        return (jax.ops.segment_sum(spend, self.session_ids(time), len(spend), indices_are_sorted=True),)

    def frontier(self, offsets: Array, edges: Array, frontier: Array, visited: Array) -> Results:
        taken, at = self.take_rows(offsets, frontier, len(edges))
        return (self.compress(~visited[edges[at]] & (jnp.arange(len(edges)) < taken[-1]), edges[at]),)

"""Makes inputs from their recipes, with the same values as tests/bench/recipe.go."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

# An array of NumPy, CuPy, PyTorch or JAX, or a Polars series.
type Array = Any

DTYPES = {"bool": "?", "u8": "u1", "u32": "u4", "f32": "f4", "f64": "f8"} | {
    f"i{8 * size}": f"i{size}" for size in (1, 2, 4, 8)
}
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
CHUNK = 1 << 25


@dataclass(frozen=True)
class Recipe:
    """One input."""

    kind: str
    type: str
    shape: tuple[int, ...]
    seed: int
    parameters: tuple[float, ...]

    @staticmethod
    def parse(text: str) -> "Recipe":
        kind, type_, shape, seed, *parameters = text.split()
        return Recipe(
            kind, type_, tuple(map(int, shape.split("x"))), int(seed), tuple(map(float, parameters))
        )

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(DTYPES[self.type])


def generate(xp: ModuleType, recipe: Recipe) -> Array:
    """Returns the input as an array of xp, which is NumPy or CuPy."""
    seed, count, dtype = recipe.seed, recipe.count, recipe.dtype
    match recipe.kind:
        case "bits":
            words = tabulate(xp, -(-count * dtype.itemsize // 8), np.uint64, lambda i: mix(seed, i))
            flat = words.view(dtype)[:count]
        case "steps":
            low, step, choices, slope = recipe.parameters
            flat = tabulate(xp, count, dtype, lambda i: low + slope * i + step * pick(seed, i, choices))
        case "text":
            letters = xp.asarray([*b'\n\n\n\n"', *(ord("a") + k % 26 for k in range(5, 200))], dtype)
            flat = tabulate(xp, count, dtype, lambda i: letters[pick(seed, i, 200).view(np.int64)])
        case "shuffle":
            flat = tabulate(xp, count, dtype, lambda i: shuffle(xp, i, int(recipe.parameters[0])))
        case "grid" | "rmat" | "rmat_rows":
            values = {"grid": grid_neighbours, "rmat": rmat_targets, "rmat_rows": rmat_offsets}[recipe.kind]
            flat = tabulate(xp, count, dtype, lambda i: values(xp, recipe, i.view(np.int64)))
        case _:
            flat = xp.zeros(count, dtype)
            xp.cumsum(
                tabulate(xp, count - 1, dtype, lambda i: row_lengths(xp, recipe, i)),
                dtype=dtype,
                out=flat[1:],
            )
            flat[-1] = int(recipe.parameters[0])
    return flat.reshape(recipe.shape)


def row_ids(xp: ModuleType, offsets: Array) -> Array:
    """Returns the row of each value."""
    return xp.searchsorted(offsets, xp.arange(int(offsets[-1]), dtype=offsets.dtype), side="right") - 1


def tabulate(xp: ModuleType, count: int, dtype: Any, values: Callable[[Array], Array]) -> Array:
    out = xp.empty(count, dtype)
    for start in range(0, count, CHUNK):
        out[start : start + CHUNK] = values(xp.arange(start, min(start + CHUNK, count), dtype=np.uint64))
    return out


def mix(seed: int, i: Array) -> Array:
    z = (i + np.uint64((seed << 40) + 1)) * GOLDEN
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


def pick(seed: int, i: Array, choices: float) -> Array:
    return (mix(seed, i) >> np.uint64(32)) * np.uint64(choices) >> np.uint64(32)


def shuffle(xp: ModuleType, x: Array, size: int) -> Array:
    bits = max(1, (size - 1).bit_length())
    for _ in range(3):
        x = (x * GOLDEN + np.uint64(1)) & np.uint64((1 << bits) - 1)
        x = x ^ x >> np.uint64((bits + 1) // 2)
    outside = xp.flatnonzero(x >= np.uint64(size))
    if len(outside):
        x[outside] = shuffle(xp, x[outside], size)
    return x


def grid_neighbours(xp: ModuleType, recipe: Recipe, i: Array) -> Array:
    rows, cols = map(int, recipe.parameters[:2])
    row = i // 4 // cols + xp.asarray([-1, 0, 0, 1])[i % 4]
    col = i // 4 % cols + xp.asarray([0, -1, 1, 0])[i % 4]
    return row.clip(0, rows - 1) * cols + col.clip(0, cols - 1)


def rmat_offsets(xp: ModuleType, recipe: Recipe, vertex: Array) -> Array:
    scale, share = int(recipe.parameters[0]), xp.zeros(len(vertex))
    for bit in range(scale):
        share = xp.where(vertex >> bit & 1, 0.76 + share * 0.24, share * 0.76)
    return xp.floor(xp.maximum(share, vertex >> scale) * recipe.parameters[1] + 0.5)


def rmat_targets(xp: ModuleType, recipe: Recipe, i: Array) -> Array:
    share, target = (i + 0.5) / recipe.parameters[1], xp.zeros_like(i)
    for bit in range(int(recipe.parameters[0])):
        low = share < 0.76
        share = xp.where(low, share / 0.76, (share - 0.76) / 0.24)
        drawn = pick(recipe.seed, (32 * i + bit).view(np.uint64), 2400).view(np.int64)
        target = 2 * target + (drawn < xp.where(low, 600, 500))
    return target


def row_lengths(xp: ModuleType, recipe: Recipe, row: Array) -> Array:
    _, most, period, _ = recipe.parameters
    if recipe.kind == "skewed":
        lengths = xp.minimum(most, 2 * (1 - pick(recipe.seed, row, 1 << 24) * 2.0**-24) ** (-1 / 1.1))
    else:
        lengths = pick(recipe.seed, row, most + 1)
    return lengths * (row % np.uint64(period) < np.uint64(1000))

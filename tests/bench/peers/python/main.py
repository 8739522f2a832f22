"""Times one library on the cases that `bench cases` prints, and prints a row for each."""

import argparse
import functools
import importlib
import itertools
import math
import multiprocessing
import os
import re
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from inputs import DTYPES, Array, Recipe, generate
from peer import Peer, Workload

# Each library's module and class. A module is imported only when it is wanted.
LIBRARIES = {
    "torch": ("torch_peer", "Torch"),
    "torch_compiled": ("torch_peer", "CompiledTorch"),
    "cupy": ("cupy_peer", "CuPy"),
    "jax": ("jax_peer", "Jax"),
    "numpy": ("numpy_peer", "NumPy"),
    "polars": ("polars_peer", "Polars"),
}
COMPILERS = {"torch_compiled", "cupy", "jax"}
# Cases with more bytes of input than this share a few workers, or the GPU could not hold them all.
HUGE_BYTES = 3 << 29
HUGE_WORKERS = 3


@dataclass(frozen=True)
class Case:
    who: str
    device: str
    workload: str
    size: str
    digests: tuple[float, ...]
    recipes: tuple[Recipe, ...]

    @staticmethod
    def parse(who: str, device: str, line: str) -> "Case":
        workload, size, digests, *recipes = line.rstrip("\n").split("\t")
        wanted = tuple(float(digest) for digest in digests.split(",") if digest)
        return Case(who, device, workload, size, wanted, tuple(map(Recipe.parse, recipes)))

    @property
    def label(self) -> str:
        return f"{self.workload}\t{self.size}\t{self.who}"

    @property
    def bytes(self) -> int:
        return sum(recipe.count * recipe.dtype.itemsize for recipe in self.recipes)


@functools.cache
def load(who: str, device: str) -> Peer:
    source = importlib.import_module("cupy" if device == "cuda" else "numpy")
    module, name = LIBRARIES[who]
    peer: Peer = getattr(importlib.import_module(module), name)(source)
    return peer


@functools.cache
def compiled(case: Case) -> Workload:
    peer = load(case.who, case.device)
    return peer.compile(getattr(peer, re.sub(r"(_[iuf]\d+|(?<=take)\d)$", "", case.workload)))


def arguments(peer: Peer, case: Case, copies: int) -> list[list[Array]]:
    inputs = [generate(peer.source, recipe) for recipe in case.recipes]
    adopted = [peer.adopt(case.workload, [x.copy() for x in inputs] if i else inputs) for i in range(copies)]
    peer.wait_for_source()
    return adopted


def check(peer: Peer, case: Case) -> None:
    """Makes the first call, which compiles, and compares its results with the reference's digests."""
    if not case.digests and not peer.compiles_each_size:
        return
    results = compiled(case)(*arguments(peer, case, 1)[0])
    peer.finish(results)
    if not case.digests:
        return
    # PyTorch and NumPy promise no order among a top-k's ties, so only its values count.
    digests = case.digests[:1] if case.workload.startswith("top") else case.digests
    arrays = peer.to_numpy(results)
    for i, want in enumerate(digests):
        flat = arrays[i].ravel()
        got = float((flat.astype(np.float64) * (1 + np.arange(len(flat)) % 251)).sum())
        if not math.isclose(got, want, rel_tol=1e-3 if flat.dtype.kind == "f" else 1e-10):
            raise ValueError(f"result {i} is wrong")


def measure(peer: Peer, case: Case) -> None:
    workload, copies = compiled(case), arguments(peer, case, 2)

    def call(side: int) -> float:
        start = time.perf_counter()
        peer.finish(workload(*copies[side]))
        return time.perf_counter() - start

    # The warm-up also fills the library's pools. A slow call is not repeated much.
    warm = 0.0
    while warm < 0.005:
        warm += call(1)
    times: list[float] = []
    while not times or (len(times) < 5 and sum(times) < 0.1) or (len(times) < 100 and sum(times) < 0.01):
        times.append(call(len(times) % 2))
    print(f"{case.label}\t{statistics.median(times) * 1e6:.1f}", flush=True)


def attempt(step: Callable[[Peer, Case], None], case: Case) -> bool | None:
    """Returns whether the step succeeded, or None if the library lacks the workload."""
    peer = load(case.who, case.device)
    try:
        step(peer, case)
        return True
    except NotImplementedError:
        return None
    except Exception as error:  # Libraries fail in many ways, and one case must not stop the rest.
        print(f"{case.label}: {type(error).__name__}: {str(error)[:300]}", file=sys.stderr, flush=True)
        return False
    finally:
        if case.bytes > HUGE_BYTES // 16:
            peer.release()


def hire(who: str, device: str) -> list[Executor]:
    """Returns a worker for each core, if the library compiles."""
    count = min(os.cpu_count() or 1, 16) if who in COMPILERS else 1
    if who == "torch_compiled":  # Its compiler is Python, so threads would take turns.
        return [ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) for _ in range(count)]
    load(who, device)
    return [ThreadPoolExecutor(1) for _ in range(count)]


def share(cases: list[Case], workers: int) -> list[int]:
    """Returns the worker for each case."""
    if workers <= HUGE_WORKERS:
        return [i % workers for i in range(len(cases))]
    huge, others = itertools.cycle(range(HUGE_WORKERS)), itertools.cycle(range(HUGE_WORKERS, workers))
    return [next(huge if case.bytes > HUGE_BYTES else others) for case in cases]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("who", choices=LIBRARIES)
    parser.add_argument("device", choices=["cuda", "cpu"])
    options = parser.parse_args()
    cases = [Case.parse(options.who, options.device, line) for line in sys.stdin]
    cases = [case for case in cases if all(recipe.type in DTYPES for recipe in case.recipes)]

    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    workers = hire(options.who, options.device)
    placed = [(workers[i], case) for i, case in zip(share(cases, len(workers)), cases, strict=True)]

    # All the workers compile at once. Then each case is timed alone, in the worker that compiled it.
    checks = [worker.submit(attempt, check, case) for worker, case in placed]
    outcomes = [future.result() for future in checks]
    for i, (worker, case) in enumerate(placed):
        if outcomes[i]:
            outcomes[i] = worker.submit(attempt, measure, case).result()
    return int(False in outcomes)


if __name__ == "__main__":
    sys.exit(main())

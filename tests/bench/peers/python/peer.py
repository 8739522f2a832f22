"""What the runner needs of a library."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from inputs import Array

TOP = 100
BEAM = 0.25
SESSION_GAP = 32

# A workload returns its results: of a list, the values and then any new offsets, outermost first.
type Results = tuple[Array, ...]
type Workload = Callable[..., Results]


class Peer:
    """A library. It has a method for each workload, named as the workload is, less its type."""

    compiles_each_size = False

    def __init__(self, source: ModuleType) -> None:
        """The source, NumPy or CuPy, makes the inputs."""
        self.source = source
        self.on_gpu = source is not np

    def wait_for_source(self) -> None:
        if self.on_gpu:
            self.source.cuda.Device().synchronize()

    def compile(self, workload: Workload) -> Workload:
        return workload

    def adopt(self, workload: str, inputs: list[Array]) -> list[Array]:
        """Turns arrays of the source into a workload's arguments."""
        return inputs

    def finish(self, results: Results) -> None:
        """Waits until arrays are complete and scalars are on the host."""

    def to_numpy(self, results: Results) -> list[np.ndarray[Any, Any]]:
        return [np.asarray(result) for result in results]

    def release(self) -> None:
        """Gives back the memory that the library keeps in pools."""
        if self.on_gpu:
            self.source.get_default_memory_pool().free_all_blocks()

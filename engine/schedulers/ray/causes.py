"""Why Ray core placed or refused an ask."""

from dataclasses import dataclass

from ...scenario.workload import Strategy
from ...simulation.causes import Cause


@dataclass(frozen=True, slots=True)
class HadRoom(Cause):
    resources: tuple[tuple[str, float], ...]
    borrows_gpu_node: bool
    """The ask needs no GPU, but only nodes with GPUs had room."""


@dataclass(frozen=True, slots=True)
class GroupHadRoom(Cause):
    strategy: Strategy
    bundles: int


@dataclass(frozen=True, slots=True)
class SplitGpuRefused(Cause):
    """More than one GPU, but not a whole number of them."""

    job: str
    gpus: float

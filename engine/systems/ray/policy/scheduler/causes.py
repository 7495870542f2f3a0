"""Why Ray core placed or refused an ask."""

from .....scenario.model.workload import Strategy
from .....simulation.causes import Cause


class HadRoom(Cause, frozen=True):
    resources: tuple[tuple[str, float], ...]
    borrows_gpu_node: bool
    """The ask needs no GPU, but only nodes with GPUs had room."""


class GroupHadRoom(Cause, frozen=True):
    strategy: Strategy
    bundles: int


class SplitGpuRefused(Cause, frozen=True):
    """More than one GPU, but not a whole number of them."""

    job: str
    gpus: float

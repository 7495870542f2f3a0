"""A workload as admission sees it. The workload controller keeps it true, and admission only reads it."""

from collections.abc import Iterable, Mapping
from typing import Protocol

from .state import Ask, JobState


class Admissible(Protocol):
    """It is admitted and evicted whole: one submission of an application, however often that restarts, or one pod."""

    name: str
    jobs: tuple[JobState, ...]
    """One for each of its pod sets."""
    is_elastic: bool
    is_active: bool
    """False while it is suspended, or has been deactivated."""
    resizes: int
    """How often an action has changed its size."""
    starts_admitted: bool

    def pod_counts(self) -> Mapping[JobState, int]:
        """For how many pods of each set it needs quota now, whether or not they exist."""

    def placed(self) -> Iterable[Ask]:
        """Its pods that are on a node and have not been told to stop."""

    @property
    def is_ready(self) -> bool:
        """All its admitted pods are ready, or have succeeded."""

    @property
    def is_stopping(self) -> bool:
        """It is of a kind that keeps its quota after an eviction until its pods have gone, and some have not."""

    @property
    def ends_when_evicted(self) -> bool:
        """Its pods are then deleted for good. Any that replace them are workloads of their own."""

    @property
    def is_finished(self) -> bool: ...

"""What a run's charts, figures and bills go by: its queues or, for pods that are in none, their namespaces."""

from collections.abc import Mapping
from dataclasses import dataclass

from .queues import ROOT, Queue
from .workload import Job


@dataclass(frozen=True)
class Groups:
    """A namespace has the path root.NAME, so that whatever reads a queue's figures can read a namespace's."""

    are_namespaces: bool
    tree: dict[str, Queue]
    """Every group by its path, with parents before their children."""

    @property
    def noun(self) -> str:
        return "namespace" if self.are_namespaces else "queue"

    def of(self, job: Job) -> str:
        return namespace_path(job.namespace) if self.are_namespaces else job.queue

    def label(self, path: str) -> str:
        return path.removeprefix(f"{ROOT}.") if self.are_namespaces else path

    def named(self, path: str) -> str:
        """For a sentence, where a namespace's bare name could be taken for a job's."""
        return f"namespace {self.label(path)}" if self.are_namespaces else path

    def by_namespace(self, by_path: Mapping[str, object]) -> dict[str, object]:
        """The `namespaces` entry of some JSON, from its `queues`. There is none if the groups are queues."""
        named = {self.label(path): figures for path, figures in by_path.items() if path != ROOT}
        return {"namespaces": named} if self.are_namespaces else {}


def namespace_path(namespace: str) -> str:
    """Kubernetes allows neither capitals nor dots in a namespace's name."""
    return f"{ROOT}.{namespace.lower().replace('.', '-')}"

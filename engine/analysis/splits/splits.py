"""The splits of one run, in seconds and dollars, and what to say beside them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...notation.durations import TICKS_PER_SECOND
from ...registry import Feature
from ...run import Run
from ...scenario.model.child_clusters import SECTION
from ...scenario.model.children import children_of
from .bill import Bill
from .parts import CostPart, WaitPart
from .waits import WaitTotals, wait_totals

_DIGITS = 9


class WaitSplit(NamedTuple):
    """Means over some asks, in seconds."""

    asks: int
    parts: dict[WaitPart, float]
    own_startup: float

    @classmethod
    def of(cls, jobs: Collection[WaitTotals]) -> "WaitSplit":
        asks = sum(job.asks for job in jobs)
        divisor = (asks or 1) * TICKS_PER_SECOND
        parts = {part: sum(job.parts[part] for job in jobs) / divisor for part in WaitPart}
        return cls(asks, parts, sum(job.own_startup for job in jobs) / divisor)

    @property
    def total(self) -> float:
        return round(sum(self.parts.values()), _DIGITS)

    def to_data(self) -> dict[str, Any]:
        parts = {part.name.lower(): round(seconds, _DIGITS) for part, seconds in self.parts.items()}
        return {"asks": self.asks, "wait_mean": self.total, "parts": parts, "own_startup": self.own_startup}


class CostSplit(NamedTuple):
    parts: dict[CostPart, float]

    @classmethod
    def of(cls, *payers: Sequence[float]) -> "CostSplit":
        return cls({part: round(sum(each[part] for each in payers), _DIGITS) for part in CostPart})

    @property
    def total(self) -> float:
        return round(sum(self.parts.values()), _DIGITS)

    def share_of(self, whole: "CostSplit") -> float:
        return whole.total and round(self.total / whole.total, _DIGITS)

    def to_data(self, whole: "CostSplit") -> dict[str, Any]:
        parts = {part.name.lower(): dollars for part, dollars in self.parts.items()}
        return {"cost": self.total, "cost_share": self.share_of(whole), "parts": parts}


@dataclass(frozen=True)
class Splits:
    """It keeps totals and no log, so a worker can send it to the dashboard."""

    job_waits: dict[str, WaitTotals]
    wait: WaitSplit
    cost: CostSplit
    clusters: dict[str, CostSplit]
    other_work: CostSplit
    nobody: CostSplit
    has_pods: bool
    has_children: bool

    @classmethod
    def of(cls, run: Run) -> "Splits":
        waits, bill = wait_totals(run), Bill(run)
        return cls(
            job_waits=waits,
            wait=WaitSplit.of([job for job in waits.values() if job.is_counted]),
            cost=CostSplit.of(*bill.clusters.values(), bill.other_work, bill.nobody),
            clusters={name: CostSplit.of(parts) for name, parts in bill.clusters.items()},
            other_work=CostSplit.of(bill.other_work),
            nobody=CostSplit.of(bill.nobody),
            has_pods=run.scenario.has(Feature.PODS),
            has_children=bool(children_of(run.scenario)),
        )

    def jobs(self) -> list[str]:
        """Those that had an ask, the longest total wait first. Ray's workers and DaemonSets come last."""
        waits = self.job_waits
        return sorted(waits, key=lambda job: (not waits[job].is_counted, -sum(waits[job].parts)))

    def wait_of(self, job: str | None) -> WaitSplit | None:
        """For no job, the run's. It is None for a job that had no ask in this run."""
        if job is None:
            return self.wait
        return WaitSplit.of([self.job_waits[job]]) if job in self.job_waits else None

    def shares(self) -> dict[str, CostSplit]:
        """Who the bill goes to, by title. It is empty if there is no Ray cluster inside Kubernetes."""
        clusters = {f"Ray cluster {name}": split for name, split in self.clusters.items()}
        rest = {"Other pods": self.other_work, "Booting and empty nodes": self.nobody}
        return clusters and clusters | {title: split for title, split in rest.items() if split.total}

    def to_data(self) -> dict[str, Any]:
        return {
            "wait": self.wait.to_data(),
            "jobs": {name: WaitSplit.of([job]).to_data() for name, job in self.job_waits.items()},
            "cost": self.cost.to_data(self.cost),
            SECTION: {name: split.to_data(self.cost) for name, split in self.clusters.items()},
            "other_work": self.other_work.to_data(self.cost),
            "nobody": self.nobody.to_data(self.cost),
        }


def wait_notes(runs: Iterable[Splits]) -> str:
    sentences = [
        "Each wait follows the node or worker on which the work started, and at other times the suitable ones that "
        "were on their way."
    ]
    if any(each.has_children for each in runs):
        sentences.append(
            "A task also waits for what holds its worker's pod, or its head's. A RayJob's tasks wait only from their "
            "submission: its head's job shows the time before that."
        )
    return " ".join(sentences)


def cost_notes(runs: Collection[Splits]) -> str:
    if not any(each.cost.total for each in runs):
        return "Nothing was paid for. Give the pools a price_per_hour or a machine_type to see where the money goes."
    sentences = [
        "A node counts as being as full as its fullest resource, and that part of its price is shared by the size of "
        "the requests on it. Working means requested: real use is not modelled."
    ]
    if any(each.clusters for each in runs):
        sentences.append(
            "A Ray pod works as far as tasks hold its fullest resource, so a head is mostly idle. A Ray cluster also "
            "pays its part of the spare room beside its pods."
        )
    if not all(each.has_pods for each in runs):
        sentences.append("Where Ray runs on machines, each node is a worker or the head, and its free room is idle.")
    return " ".join(sentences)

"""Reads a run's log once, and collects what both its figures and its findings need."""

from typing import Any

from ...notation.durations import TICKS_PER_SECOND, ticks
from ...run import Run
from ...scenario.model.actions import SetQueue
from ...scenario.model.children import children_of
from ...scenario.model.queues import ROOT, lineage
from ...simulation.events import (
    ActionTaken,
    AskEnded,
    AskPlaced,
    AsksHeld,
    AsksSubmitted,
    ChildClusterEvent,
    CpusLent,
    Event,
    NodeLaunched,
    NodeReady,
    NodeRemoved,
)
from ...simulation.ledger import TICKS_PER_HOUR, Ledger, spread
from .demand import Demand, ticks_covered
from .node_costs import NodeCosts
from .submissions import Submissions

_DIGITS = 9


def figures(run: Run) -> dict[str, Any]:
    """The run's summary with every other figure of `FIGURES`, and under `queues` those of each queue, parents too."""
    return Measurements(run).figures()


class Measurements:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.ledger = Ledger(run.scenario)
        self.node_costs = NodeCosts(self.ledger.space)
        self.demand = Demand(run.scenario, self.ledger)
        self.submissions = Submissions(run.scenario)
        self._children = children_of(run.scenario)
        self._inside = {name: Submissions(child.scenario) for name, child in self._children.items()}
        self._pods_for_tasks = {job for each in self._children.values() if each.scenario.jobs for job in each.templates}
        self._changed: dict[str, None] = {}
        now = 0
        for event in run.events:
            if event.time > now:
                self.demand.recount(self._changed, now)
                self._changed.clear()
                now = event.time
            self.ledger.apply(event)
            self._apply(event)
        self.demand.recount(self._changed, now)
        self.demand.close(run.end)
        self.node_costs.close(run.end)

    def _apply(self, event: Event) -> None:
        if isinstance(event, AskPlaced | AskEnded):
            self._changed[event.job] = None
            job, ends = self.ledger.jobs[event.job], isinstance(event, AskEnded)
            if event.node:
                step, size = -1 if ends else 1, job.size(placeholder=event.placeholder)
                self.node_costs.hold(event.node, event.time, job.queue, size, step, in_use=not event.placeholder)
                self.node_costs.nodes[event.node].keepers += step * (not job.is_daemon)
            if isinstance(event, AskEnded) and not event.placeholder:
                self.submissions.ended(event)
        elif isinstance(event, AsksSubmitted) and not event.placeholder:
            self._changed[event.job] = None
            self.submissions.submitted(event)
        elif isinstance(event, CpusLent):
            self._changed[event.job] = None
            job, step = self.ledger.jobs[event.job], 1 if event.lent else -1
            self.node_costs.hold(event.node, event.time, job.queue, self.ledger.less_cpus(job, 1, 1), step)
            self.node_costs.hold(event.node, event.time, job.queue, job.amounts, -step)
        else:
            self._apply_rarer(event)

    def _apply_rarer(self, event: Event) -> None:
        match event:
            case ChildClusterEvent():
                self._inside[event.cluster].apply(event.event)
            case AsksHeld():
                self._changed[event.job] = None
            case NodeLaunched():
                self.node_costs.launch(event)
            case NodeReady() if self.node_costs.nodes[event.node].ready_at is None:
                self.node_costs.nodes[event.node].ready_at = event.time
            case NodeRemoved():
                self.node_costs.remove(event.node, event.time)
            case ActionTaken(action=SetQueue() as action):
                self.demand.set_queue(action, event.time)
            case _:
                self.submissions.apply(event)

    def figures(self) -> dict[str, Any]:
        node_costs, pools = self.node_costs, self.ledger.pools.values()
        jobs: dict[str, list[str]] = {path: [] for path in self.demand.queues}
        for name, job in self.ledger.jobs.items():
            for path in lineage(job.queue):
                jobs[path].append(name)
        summary, offered = self.ledger.summary(self.run.end), node_costs.offered_hours()
        launched, terminated = sum(pool.launched for pool in pools), sum(pool.terminated for pool in pools)
        shortfalls = (each for queue in self.demand.queues.values() for each in queue.shortfalls)
        queues = {path: self._queue(path, names, summary["cost"]) for path, names in jobs.items()}
        return summary | {
            "idle_cost": round(node_costs.idle_cost(), _DIGITS),
            "utilisation": round(node_costs.utilisation(), _DIGITS),
            "resource_utilisation": {
                name: round(hours / offered[name], _DIGITS) if offered[name] else 0.0
                for name, hours in summary["resource_hours"].items()
            },
            "below_guarantee": ticks_covered(shortfalls) / TICKS_PER_SECOND,
            "node_churn": launched + terminated,
            "launched": launched,
            "terminated": terminated,
            "peak_nodes": node_costs.peak_nodes(),
            "node_hours": sum(node.ticks for node in node_costs.nodes.values()) / TICKS_PER_HOUR,
            **self._work(jobs[ROOT], summary["rejected"]),
            "queues": queues,
            **self.ledger.groups.by_namespace(queues),
        }

    def _queue(self, path: str, jobs: list[str], whole_cost: float) -> dict[str, Any]:
        ledger, demand = self.ledger, self.demand.queues[path]
        totals = ledger.totals((ledger.jobs[name] for name in jobs), self.run.end)
        leaves = dict.fromkeys(ledger.jobs[name].queue for name in jobs)
        cost = sum(self.node_costs.by_queue.get(leaf, 0.0) for leaf in leaves)
        return {
            "cost": round(cost, _DIGITS),
            "cost_share": round(cost / whole_cost, _DIGITS) if whole_cost else 0.0,
            **totals,
            "below_guarantee": ticks_covered(demand.shortfalls) / TICKS_PER_SECOND,
            "peak_demand": ledger.space.amounts(demand.peak()),
            "p95_demand": ledger.space.amounts(demand.p95()),
            **self._work(jobs, totals["rejected"]),
        }

    def _work(self, names: list[str], rejected: int) -> dict[str, Any]:
        """A child cluster's tasks count with its head, and in place of its pods."""
        tallies, end, overdue = self.ledger.jobs, self.run.end, list[tuple[int, int]]()
        jobs = [(self.submissions, name, tallies[name]) for name in names if name not in self._pods_for_tasks]
        for child in filter(None, (tallies[name].head_of for name in names)):
            jobs += [(self._inside[child], name, job) for name, job in self.ledger.children[child].jobs.items()]
            overdue += self._inside[child].never_submitted(ticks(self._children[child].entry.at), end)
        dropped = sum(submissions.dropped(name) for submissions, name, _ in jobs)
        unfinished = sum(submissions.unfinished(name, job.pending, job.running) for submissions, name, job in jobs)
        unfinished += sum(asks for asks, _ in overdue)
        spans = [span for submissions, name, _ in jobs for span in submissions.turnarounds(name, end)]
        spans += [late_by for _, late_by in overdue]
        return {
            **spread("turnaround", spans),
            "work_lost": sum(job.lost_ticks for _, _, job in jobs) / TICKS_PER_HOUR,
            "dropped": dropped,
            "unfinished": unfinished,
            "undone": rejected + dropped + unfinished,
        }

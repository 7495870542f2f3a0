"""Whether the simulation, at 0s, has every pod of a dump where the dump has it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

from ..analysis.answers import Explainer
from ..analysis.wording import wording_for
from ..kubernetes.manifests.pods import DumpedPod
from ..notation.phrases import counted, some_of
from ..run import Run, simulate
from ..scenario.model.scenario import Scenario
from ..simulation.events import AskPlaced, AskPreempted
from ..simulation.reasons import Question

_MOST_EXPLAINED = 50
"""Each answer takes a search, so only this many jobs get one."""


@dataclass(frozen=True)
class Disagreement:
    pod: str
    """As NAMESPACE/NAME."""
    job: str
    kubernetes: str
    """How the dump has it, with Kubernetes' own message."""
    simulation: str


@dataclass(frozen=True)
class Agreement:
    pods: int
    disagreements: tuple[Disagreement, ...]

    @property
    def sentence(self) -> str:
        if not self.disagreements:
            return f"At 0s the simulation agrees with the dump about every pod ({self.pods:,})."
        share = f"{len(self.disagreements):,} of {counted(self.pods, 'pod')}"
        return f"At 0s the simulation disagrees with the dump about {share}."

    def to_data(self) -> dict[str, Any]:
        return asdict(self)


def agreement_with(pods: Sequence[DumpedPod], scenario: Scenario) -> Agreement:
    run = simulate(scenario.model_copy(update={"duration": 0.0}))
    return Agreement(len(pods), (*_misplaced(pods, run), *_preemptions(pods, run)))


def _disagreement(pod: DumpedPod, simulation: str) -> Disagreement:
    state = f"It is on {pod.node}." if pod.node else "It is pending."
    message = pod.message or ("" if pod.node else "The scheduler has not said why, so it may not have tried yet.")
    return Disagreement(pod.name, pod.job, f"{state} {message}".strip(), simulation)


def _misplaced(pods: Sequence[DumpedPod], run: Run) -> Iterator[Disagreement]:
    """A job's pods are alike, so any of its placements on a node stands for any of its pods there."""
    placements: dict[str, dict[str, list[AskPlaced]]] = {}
    for event in run.events:
        if isinstance(event, AskPlaced) and not event.placeholder:
            placements.setdefault(event.job, {}).setdefault(event.node, []).append(event)
    unmatched = []
    for pod in pods:
        if there := placements.get(pod.job, {}).get(pod.node):
            there.pop(0)
        else:
            unmatched.append(pod)
    spare = {job: [each for events in by_node.values() for each in events][::-1] for job, by_node in placements.items()}
    explainer, words = Explainer(run), wording_for(run.scenario)
    nodes = {node.name for pool in run.scenario.pools for node in pool.nodes}

    @cache
    def why_pending(job: str) -> str:
        answers = explainer.job(job, 0).answers if why_pending.cache_info().currsize < _MOST_EXPLAINED else ()
        return " ".join(["It is pending.", *(each.text for each in answers if each.question is Question.PENDING)])

    for pod in sorted(unmatched, key=lambda each: not each.node):
        missing = f"{pod.node} is not among the files. " if pod.node and pod.node not in nodes else ""
        if spare.get(pod.job):
            placed = spare[pod.job].pop()
            yield _disagreement(pod, f"{missing}It is placed on {placed.node}, because {words.describe(placed.cause)}.")
        elif pod.node and not pod.is_terminating:
            yield _disagreement(pod, missing + why_pending(pod.job))


def _preemptions(pods: Sequence[DumpedPod], run: Run) -> Iterator[Disagreement]:
    """The real scheduler has had its turn, so what it preempts is terminating already, for a nominated pod."""
    events = [event for event in run.events if isinstance(event, AskPreempted)]
    victims = Counter((event.job, event.node) for event in events)
    preemptors = {(event.job, event.node): event.for_job for event in events}
    taken: dict[str | None, list[str]] = {}
    for pod in pods:
        if victims[pod.job, pod.node] and not pod.is_terminating:
            victims[pod.job, pod.node] -= 1
            taken.setdefault(preemptor := preemptors[pod.job, pod.node], []).append(pod.name)
            yield _disagreement(pod, f"It is preempted{f' for {preemptor}' if preemptor else ''}.")
    for pod in pods:
        if not (pod.node or pod.has_preempted) and pod.job in taken:
            yield _disagreement(pod, f"It is pending, and has preempted {some_of(taken.pop(pod.job))}.")

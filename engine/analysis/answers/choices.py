"""Why an event of the log went as it did: its own cause, and the candidates that lost."""

from collections.abc import Iterator, Sequence

from ...simulation import decisions, events
from ...simulation.decisions import Decision
from ...simulation.events import Event
from ...simulation.reasons import Question, Reason
from ...simulation.reasons.choice import LoggedCause, ThisMany
from ..wording import Wording, wording_for
from .answer import Answer
from .replay import Replay


def explain_choices(replay: Replay, chosen: Sequence[Event]) -> list[tuple[Answer, ...]]:
    """For some events of one instant, which the replay must not have reached. They may be any cluster's."""
    time, found = chosen[0].time, dict[int, list[Reason]]()
    own = [
        (replay.children[each.cluster], each.event) if isinstance(each, events.ChildClusterEvent) else (replay, each)
        for each in chosen
    ]

    def inspect(cluster: Replay, batch: Sequence[Decision]) -> None:
        for number, (whose, event) in enumerate(own):
            decisions_for_it = (each for each in batch if _led_to(each, event))
            if whose is cluster and number not in found and (decision := next(decisions_for_it, None)):
                policy = cluster.autoscaler if isinstance(decision, decisions.Scaling) else cluster.scheduler
                decider = cluster.admission if isinstance(decision, decisions.Admitting) else policy
                found[number] = list(decider.why_chosen(decision, batch, time) if decider else ())

    replay.watch(time, inspect)
    words = {whose: wording_for(whose.cluster.scenario) for whose in dict(own)}
    return [tuple(_answers(event, found.get(number, []), words[whose])) for number, (whose, event) in enumerate(own)]


def _answers(event: Event, choices: list[Reason], words: Wording) -> Iterator[Answer]:
    """A note is its own explanation."""
    cause = None if isinstance(event, events.Noted) else getattr(event, "cause", None)
    for reason in [LoggedCause(cause), *choices] if cause else choices:
        count = reason.launched if isinstance(reason, ThisMany) else 1
        yield Answer(Question.CHOICE, reason.code, count, f"{words.describe(reason)}.", (reason,))


def _led_to(decision: Decision, event: Event) -> bool:
    match decision, event:
        case decisions.Place() | decisions.Reserve(), events.AskPlaced() | events.NodeReserved():
            return (decision.ask.id, decision.node.name, decision.cause) == (event.ask, event.node, event.cause)
        case decisions.Preempt(), events.AskPreempted():
            return decision.victim.id == event.ask
        case decisions.Admit() | decisions.EvictWorkload(), events.WorkloadAdmitted() | events.WorkloadEvicted():
            return (decision.workload.name, decision.cause) == (event.workload, event.cause)
        case decisions.EvictWorkload(), events.AskPreempted():
            return decision.cause == event.cause
        case decisions.Launch(), events.NodeLaunched():
            pools = (decision.pool, *decision.fallbacks)
            return decision.cause == event.cause and any(pool.spec.name == event.pool for pool in pools)
        case (
            decisions.Cordon() | decisions.Drain() | decisions.Terminate(),
            events.NodeDraining() | events.NodeRemoved(),
        ):
            return (decision.node.name, decision.cause) == (event.node, event.cause)
    return False

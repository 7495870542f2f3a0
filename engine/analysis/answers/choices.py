"""Why an event of the log went as it did: its own cause, and the candidates that lost."""

from collections.abc import Iterator, Sequence

from ...simulation import decisions, events
from ...simulation.decisions import Decision
from ...simulation.events import Event
from ...simulation.reasons import Decided, Question, Reason
from .answer import Answer, sentence
from .replay import Replay


def explain_choice(replay: Replay, event: Event) -> Iterator[Answer]:
    """The replay must not have reached the event's instant."""
    found: list[Reason] = []
    seen = False

    def witness(batch: Sequence[Decision]) -> None:
        nonlocal seen
        if not seen and (decision := next((each for each in batch if _led_to(each, event)), None)):
            seen = True
            policy = replay.autoscaler if isinstance(decision, decisions.Scaling) else replay.scheduler
            found.extend(policy.why_chosen(decision, batch, event.time) if policy else ())

    if cause := getattr(event, "cause", None):
        replay.watch(event.time, witness)
        for reason in [*([] if isinstance(event, events.Noted) else [Decided(cause)]), *found]:
            yield Answer(Question.CHOICE, reason.code, getattr(reason, "launched", 1), sentence(reason), (reason,))


def _led_to(decision: Decision, event: Event) -> bool:
    match decision, event:
        case (decisions.Place(), events.AskPlaced()) | (decisions.Reserve(), events.NodeReserved()):
            return (decision.ask.id, decision.node.name, decision.cause) == (event.ask, event.node, event.cause)
        case decisions.Preempt(), events.AskPreempted():
            return decision.victim.id == event.ask
        case decisions.Launch(), events.NodeLaunched():
            pools = (decision.pool, *decision.fallbacks)
            return decision.cause == event.cause and any(pool.spec.name == event.pool for pool in pools)
        case (
            decisions.Cordon() | decisions.Drain() | decisions.Terminate(),
            events.NodeDraining() | events.NodeRemoved(),
        ):
            return (decision.node.name, decision.cause) == (event.node, event.cause)
    return False

"""What the log says about admitted quota, and about the flavors in which pods ran."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from ..simulation.events import AskEnded, AskPlaced, AsksHeld, AsksSubmitted, Event, QuotaReleased, WorkloadAdmitted


class Admitted(NamedTuple):
    quota: pd.DataFrame
    """A row for each `amount` that was admitted or, below zero, released: `time`, `queue`, `flavor`, `resource`."""
    flavors: pd.DataFrame
    """By the index of each event that places or ends an admitted pod: its flavor for each resource, as a column."""


def read_admitted(events: Sequence[Event]) -> Admitted:
    """A pod has the flavors of the admission that let it through or, if it was never held, those of its workload."""
    rows: list[tuple[int, str, str, str, float]] = []
    latest: dict[tuple[str | None, str], Mapping[str, str]] = {}  # By workload and job. `None` is any workload.
    of_ask: dict[int, Mapping[str, str]] = {}
    of_event = {}
    for index, event in enumerate(events):
        if isinstance(event, WorkloadAdmitted | QuotaReleased):
            sign = 1 if isinstance(event, WorkloadAdmitted) else -1
            rows += [(event.time, event.queue, flavor, name, sign * amount) for flavor, name, amount in event.quota]
        if isinstance(event, WorkloadAdmitted):
            latest |= {(name, job): each for job, each in event.flavors.items() for name in (event.workload, None)}
        elif isinstance(event, AsksSubmitted) and (event.submission, event.job) in latest:
            of_ask |= dict.fromkeys(event.asks, latest[event.submission, event.job])
        elif isinstance(event, AsksHeld) and not event.held:
            of_ask |= dict.fromkeys(event.asks, latest.get((None, event.job), {}))
        elif isinstance(event, AskPlaced | AskEnded) and (None, event.job) in latest:
            of_event[index] = of_ask.setdefault(event.ask, latest[None, event.job])
    quota = pd.DataFrame(rows, columns=["time", "queue", "flavor", "resource", "amount"])
    return Admitted(quota, pd.DataFrame(list(of_event.values()), index=list(of_event)))

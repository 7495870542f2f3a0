"""What the log says about admitted quota, and about the flavors in which pods ran."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from ..simulation.events import AskEnded, AskPlaced, AsksHeld, Event, QuotaReleased, WorkloadAdmitted


class Admitted(NamedTuple):
    quota: pd.DataFrame
    """A row for each `amount` that was admitted or, below zero, released: `time`, `queue`, `flavor`, `resource`."""
    flavors: pd.DataFrame
    """By the index of each event that places or ends an admitted pod: its flavor for each resource, as a column."""


def read_admitted(events: Sequence[Event]) -> Admitted:
    rows: list[tuple[int, str, str, str, float]] = []
    of_job: dict[str, Mapping[str, str]] = {}
    of_ask: dict[int, Mapping[str, str]] = {}
    of_event = {}
    for index, event in enumerate(events):
        if isinstance(event, WorkloadAdmitted | QuotaReleased):
            sign = 1 if isinstance(event, WorkloadAdmitted) else -1
            rows += [(event.time, event.queue, flavor, name, sign * amount) for flavor, name, amount in event.quota]
            of_job |= event.flavors if isinstance(event, WorkloadAdmitted) else {}
        elif isinstance(event, AsksHeld) and not event.held:
            of_ask |= dict.fromkeys(event.asks, of_job.get(event.job, {}))
        elif isinstance(event, AskPlaced | AskEnded) and event.job in of_job:
            of_event[index] = of_ask.setdefault(event.ask, of_job[event.job])
    quota = pd.DataFrame(rows, columns=["time", "queue", "flavor", "resource", "amount"])
    return Admitted(quota, pd.DataFrame(list(of_event.values()), index=list(of_event)))

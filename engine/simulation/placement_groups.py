"""Which placement group a demand stands for."""

from collections.abc import Iterator

from .state import Application, JobState


class WaitingGroups:
    """Use one for each pass. A repeating job has one demand for each of its waiting groups, in the same order."""

    def __init__(self) -> None:
        self._left: dict[JobState, Iterator[Application]] = {}

    def next_of(self, job: JobState) -> Application:
        if job not in self._left:
            self._left[job] = iter(dict.fromkeys(ask.application for ask in job.asks if ask.node is None))
        # Demand that is reported late may be of a group that has started since.
        return next(self._left[job], None) or Application(job.spec.name, job.spec.queue, (job,), None)

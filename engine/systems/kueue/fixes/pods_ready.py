"""Candidates that change waitForPodsReady."""

from collections.abc import Iterator

from ....analysis.answers import Answer
from ....analysis.fixes.candidates.candidate import Candidate, Change, lengthen, only, shorten, through
from ....analysis.fixes.situation import Situation, reasons
from ....notation.durations import TICKS_PER_SECOND
from ..reasons.pending import AdmissionBlocked, Inactive, QuotaHolders
from ..settings import KueueSettings

_TIMEOUT = "admission.pods_ready_timeout"
_SHORTEST_TIMEOUT = 60
"""Real pods need this long to pull their images."""
_MORE_REQUEUES = 10


def _settings(situation: Situation) -> KueueSettings:
    return KueueSettings.of(situation.scenario.admission)


def evict_idle_holders(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    held = (each for reason in reasons(answer, QuotaHolders) for each in reason.flavors)
    if any(reasons(answer, AdmissionBlocked)) or any(each.idle for each in held):
        timeout = _settings(situation).pods_ready_timeout
        seconds = situation.run.duration if timeout == "never" else timeout
        remark = "so that a workload whose pods do not start gives its quota back sooner"
        yield from shorten(_TIMEOUT, seconds, _SHORTEST_TIMEOUT, remark)


def wait_longer_for_pods(situation: Situation, _: Answer) -> Iterator[Candidate]:
    if (timeout := _settings(situation).pods_ready_timeout) != "never" and timeout < situation.run.duration:
        yield from lengthen(_TIMEOUT, timeout, situation.run.end / TICKS_PER_SECOND)


def shorten_backoff(situation: Situation, _: Answer) -> Iterator[Candidate]:
    yield from shorten("admission.backoff_base", _settings(situation).backoff_base, floor=1)
    yield from shorten("admission.backoff_max", _settings(situation).backoff_max, floor=1)


def requeue_more_often(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    limit = _settings(situation).backoff_limit_count
    if limit is not None and any(reason.timeouts for reason in reasons(answer, Inactive)):
        yield from through("admission.backoff_limit_count", range(limit + 1, limit + 1 + _MORE_REQUEUES))


def unblock_admission(_: Situation, __: Answer) -> Iterator[Candidate]:
    yield only(Change({"admission.block_admission": False}, "switch off waitForPodsReady's blockAdmission"))


def admit_one_at_a_time(situation: Situation, _: Answer) -> Iterator[Candidate]:
    settings = _settings(situation)
    if not settings.block_admission and settings.pods_ready_timeout != "never":
        words, remark = "switch on waitForPodsReady's blockAdmission", "so that workloads do not each start in part"
        yield only(Change({"admission.block_admission": True}, words, remark))

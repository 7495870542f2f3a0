"""Candidates that correct or loosen what a job demands of a node's labels and taints."""

from collections.abc import Iterable, Iterator, Sequence

from ....notation.label_selectors import format_selector, parse_selector
from ....notation.phrases import listed, verb
from ....scenario.editing.paths import path_within
from ....scenario.model.near_misses import Unmatched, near_tolerations
from ....scenario.model.node_filters import as_expressions
from ....scenario.model.scenario import Scenario
from ....scenario.model.workload import Job
from ....simulation.reasons.pending import NeverFits
from ...answers import Answer
from ..situation import Situation, reasons
from .candidate import Candidate, Change, joined, only

STRONGEST = 100
"""The weight of a preference that replaces a requirement."""


def tolerating(scenario: Scenario, job: Job, taints: Sequence[str]) -> Change:
    """A toleration that nearly matches one of the taints is corrected."""
    owner = next((each for each in scenario.jobs if each.child_job() == job), job)  # Nested tasks have their parent's.
    wrong = {each.toleration: each.taint for each in near_tolerations(scenario, job.tolerations, taints)}
    added = [taint for taint in taints if taint not in wrong.values()]
    words = [f"change job {owner.name}'s toleration from {old} to {new}" for old, new in wrong.items()]
    if added:
        had = f"which has only {listed(job.tolerations)}" if job.tolerations else "which has none"
        words.append(
            f"add the {verb(len(added), 'toleration', 'tolerations')} {listed(added)} to job {owner.name}, {had}"
        )
    tolerations = [*(wrong.get(each, each) for each in job.tolerations), *added]
    return Change({f"jobs[{owner.name}].tolerations": tolerations}, ", and ".join(words))


def correct_selector(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    unmatched = [each for reason in reasons(answer, NeverFits) for each in reason.unmatched]
    for job in situation.waiting(answer):
        changes = [*_corrected_labels(job, unmatched), *_corrected_terms(job, "node_affinity", unmatched)]
        if changes:
            yield only(joined(changes))


def _corrected_labels(job: Job, unmatched: Iterable[Unmatched]) -> Iterator[Change]:
    own, path = {str(each): each for each in as_expressions(job.label_selector)}, f"jobs[{job.name}].label_selector"
    for each in dict.fromkeys(unmatched):
        if each.meant and each.expression in own:
            (meant,) = parse_selector(each.meant)
            condition = f"in({','.join(meant.values)})" if meant.values[1:] else meant.values[0]
            settings = {path_within(path, each.key): None} | {path_within(path, meant.key): condition}
            yield Change(settings, f"change job {job.name}'s node selector from {each.expression} to {each.meant}")


def corrected_terms(job: Job, field: str, unmatched: Iterable[Unmatched]) -> Iterator[Candidate]:
    return map(only, _corrected_terms(job, field, unmatched))


def _corrected_terms(job: Job, field: str, unmatched: Iterable[Unmatched]) -> Iterator[Change]:
    meant = {each.expression: parse_selector(each.meant)[0] for each in unmatched if each.meant}
    for index, term in enumerate(getattr(job, field)):
        right = format_selector(meant.get(str(each), each) for each in parse_selector(term.selector or ""))
        if term.selector and term.weight is None and right != term.selector:
            words = f"change job {job.name}'s {field.replace('_', ' ')} from {term.selector} to {right}"
            yield Change({f"jobs[{job.name}].{field}[{index}].selector": right}, words)


def prefer_node_affinity(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for job in situation.waiting(answer):
        required = {index: term.selector for index, term in enumerate(job.node_affinity) if term.weight is None}
        if required and situation.reads(job, "node_affinity"):
            settings = {f"jobs[{job.name}].node_affinity[{index}].weight": STRONGEST for index in required}
            words = f"change job {job.name}'s node affinity for {listed(required.values())} from required to preferred"
            yield only(Change(settings, words))

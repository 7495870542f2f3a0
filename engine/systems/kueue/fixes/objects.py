"""Candidates for a workload that is kept out whatever the quota: missing objects, stop policies and selectors."""

from collections.abc import Iterator

from ....analysis.answers import Answer
from ....analysis.fixes.candidates import selectors
from ....analysis.fixes.candidates.candidate import Candidate, Change, only
from ....analysis.fixes.candidates.quotas import limit_path
from ....analysis.fixes.situation import MOST_ALIKE, Situation, reasons
from ....notation.phrases import listed, verb
from ....scenario.editing.paths import path_within
from ..queue_tree import cluster_queues
from ..reasons.pending import FlavorsFail, FlavorsMissing, NamespaceNotSelected, NoLocalQueue, Stopped
from ..settings import KueueJobSettings, KueueQueueSettings, KueueSettings


def add_local_queue(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """A job whose LocalQueue is missing may have no ClusterQueue either, so its namespace's are tried."""
    queues = {path: KueueQueueSettings.of(queue) for path, queue in cluster_queues(situation.scenario).items()}
    missing = {(reason.name, reason.namespace) for reason in reasons(answer, NoLocalQueue)}
    for job in situation.waiting(answer):
        if ((name := KueueJobSettings.of(job).local_queue), job.namespace) not in missing:
            continue
        listed_ones = ((path, each) for path, queue in queues.items() for each in queue.local_queues)
        for path, local in [each for each in listed_ones if each[1].namespace == job.namespace][:MOST_ALIKE]:
            settings = {f"jobs[{job.name}].local_queue": local.name, f"jobs[{job.name}].queue": path}
            yield only(Change(settings, f"send job {job.name} to the LocalQueue {local.name} in place of {name}"))
        for path in [job.queue] if job.queue in queues else list(queues)[:MOST_ALIKE]:
            entry = f"scheduler.queues[{path}].local_queues[{len(queues[path].local_queues)}]"
            new = {entry: {"name": name, "namespace": job.namespace}, f"jobs[{job.name}].queue": path}
            yield only(Change(new, f"create the LocalQueue {name} in namespace {job.namespace}, pointing to {path}"))


def add_flavors(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    known = len(KueueSettings.of(situation.scenario.admission).flavors)
    for reason in reasons(answer, FlavorsMissing):
        settings = {f"admission.flavors[{at}]": {"name": name} for at, name in enumerate(reason.flavors, known)}
        flavors = f"{verb(len(reason.flavors), 'ResourceFlavor', 'ResourceFlavors')} {listed(reason.flavors)}"
        yield only(Change(settings, f"create the {flavors}", "here with no node labels"))


def select_namespace(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, NamespaceNotSelected):
        settings = {f"scheduler.queues[{reason.queue}].namespaces": [*reason.selected, reason.namespace]}
        yield only(Change(settings, f"have the namespaceSelector of {reason.queue} select {reason.namespace}"))


def lift_stop_policy(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, Stopped):
        paths, queue = [limit_path(situation, reason.queue, "stop_policy")], reason.queue
        if reason.local_queue:
            entries = enumerate(KueueQueueSettings.of(situation.queues[reason.queue]).local_queues)
            within, queue = limit_path(situation, reason.queue, "local_queues"), f"LocalQueue {reason.local_queue}"
            namespaces = {job.namespace for job in situation.waiting(answer)}
            own = (at for at, each in entries if each.name == reason.local_queue and each.namespace in namespaces)
            paths = [f"{within}[{at}].stop_policy" for at in own]
        if paths:
            words = f"change the stop policy of {queue} from {reason.policy} to None"
            yield only(Change(dict.fromkeys(paths, "None"), words))


def suit_flavors(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    failures = dict.fromkeys(each for reason in reasons(answer, FlavorsFail) for each in reason.failures)
    for job in situation.waiting(answer):
        for failure in [each for each in failures if not each.shortages][:MOST_ALIKE]:
            remark = f"so that it may get flavor {failure.flavor}"
            keys = [key for label in failure.labels if (key := label.partition("=")[0]) in job.label_selector]
            if failure.taints:
                change = selectors.tolerating(situation.scenario, job, failure.taints)
                yield only(Change(change.settings, change.words, remark))
            elif keys:
                settings = dict.fromkeys(path_within(f"jobs[{job.name}].label_selector", key) for key in keys)
                yield only(Change(settings, f"remove {listed(keys)} from the node selector of job {job.name}", remark))
    if any(failure.labels for failure in failures):
        yield from selectors.prefer_node_affinity(situation, answer)

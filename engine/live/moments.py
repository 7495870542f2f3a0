"""One moment of a recording, as a scenario with every pod where it is."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from statistics import median

from ..formats import Value
from ..importing.files import File, Imported, file_of, import_files
from ..kubernetes.manifests.annotations import RUNTIME
from ..kubernetes.manifests.objects import Identity
from ..notation.durations import TICKS_PER_SECOND, format_duration, parse_duration, ticks
from ..notation.errors import ScenarioError, quote, refuse
from ..scenario.checks.validation import from_data, to_data
from ..scenario.imported.caveats import bounded
from ..scenario.model.scenario import Scenario
from ..simulation.events import Outcome
from .booting import as_example, booting_nodes, booting_sentence, fixed_pools, resize, take_out, without_booting
from .entries import Document, key_of, kind_of
from .observed import ObservedCluster, PodHistory
from .reader import Source
from .trimming.kinds import PODS, watchings
from .values import NAME, value_of

_FROM_FINISHED_PODS = (
    "Where a workload has finished pods, its others run for their median time. If all its pods are running already, "
    "the median time that they have run is taken off."
)


def cluster_at(source: Source, at: str | None) -> ObservedCluster:
    """`at` is a time since the start, or a date and time. `None` is the end. Raises `ScenarioError`."""
    time = None if at is None else _tick(source, at)
    cluster = ObservedCluster(source, time)
    if time is not None and time > cluster.end:
        end = format_duration(cluster.end // TICKS_PER_SECOND)
        raise refuse("--at", f"{quote(at)} is past the end of the recording. Use {end} or less.")
    return cluster


def _tick(source: Source, at: str) -> int:
    with suppress(ValueError):
        return ticks(parse_duration(at))
    try:
        moment = datetime.fromisoformat(at.strip()).astimezone()
    except (ValueError, OverflowError):
        remedy = "Give the time since the recording began, such as 10m, or a date and time, such as 2026-03-01T14:05Z."
        raise refuse("--at", f"{quote(at)} is not a time. {remedy}") from None
    began = ObservedCluster(source, 0).began_at or moment
    if moment < began.replace(microsecond=0):
        raise refuse("--at", f"The recording began at {began:%Y-%m-%dT%H:%M:%SZ}. Use that time or a later one.")
    return max(ticks((moment - began).total_seconds()), 0)


def objects_of(cluster: ObservedCluster) -> list[Document]:
    """The objects that an import reads, as they are at the cluster's `end`."""
    documents = [cluster.objects[key] for key in cluster.objects]
    for system in watchings():
        documents = system.to_import(documents)
    return documents


def import_moment(cluster: ObservedCluster, files: Sequence[File] = (), tolerated: Collection[str] = ()) -> Imported:
    """The cluster at its `end`, merged with any other files. Raises `ScenarioError`."""
    name = f"{cluster.run().scenario.name} at {format_duration(cluster.end // TICKS_PER_SECOND)}"
    documents, runtimes = objects_of(cluster), _runtimes(cluster)
    for document in documents if runtimes else ():
        with suppress(KeyError, TypeError):  # The import says what is wrong with a malformed object.
            metadata = document["metadata"]
            seconds = runtimes[key_of(document["kind"], metadata["namespace"], metadata["name"])]
            metadata.setdefault("annotations", {})[RUNTIME] = f"{seconds:.3f}s"
    booting = booting_nodes(documents, cluster.date_of(cluster.end))
    documents = [*without_booting(documents, booting), *map(as_example, booting.values())]
    imported = import_files([file_of(NAME, documents), *files], tolerated=tolerated)
    scenario = _launched_again(imported.scenario, booting) if booting else imported.scenario
    if runtimes:
        imported.report.assumed(_FROM_FINISHED_PODS)
    lines = cluster.limitations(of_the_end=True) + ([booting_sentence(booting)] if booting else [])
    for line in lines:
        imported.report.warning(line)
    ignored = bounded([*lines, *scenario.ignored])
    own = {"name": name, "description": cluster.header.note, "ignored": ignored}
    return replace(imported, scenario=scenario.model_copy(update=own))


def _launched_again(scenario: Scenario, booting: Collection[str]) -> Scenario:
    data, fixed = to_data(scenario), fixed_pools(scenario)
    for pool in data.get("pools", ()):
        names = [node["name"] for node in pool.get("nodes", ())]
        for name in filter(booting.__contains__, names):
            take_out(name, pool)
        if pool["name"] in fixed and len(pool.get("nodes", ())) < len(names):
            resize(data, pool, 0, len(names))
    return from_data(data)


def _runtimes(cluster: ObservedCluster) -> dict[str, float]:
    """In seconds, by the key of a pod or of a Job that has yet to create its pods."""
    finished, live = _finished(cluster), defaultdict[Identity, list[PodHistory]](list)
    # A service's pod ends as Succeeded when its node shuts down, which says nothing of how long the others run.
    services = {job.name for job in cluster.run().scenario.jobs if job.runtime == "forever"}
    for pod in cluster.pods:
        if pod.ended is None and pod.belonging.family in finished and pod.job not in services:
            live[pod.belonging.workload].append(pod)
    runtimes: dict[str, float] = {}
    for workload, pods in live.items():
        seconds, owner = finished[pods[0].belonging.family], value_of(cluster.objects[key_of(*workload)])
        to_come = owner["spec"]["completions"].integer() - owner["status"]["succeeded"].integer() - len(pods)
        if to_come <= 0 and all(pod.placed is not None for pod in pods):
            seconds -= median(_has_run(pod, cluster) for pod in pods)
        if seconds > 0:  # Otherwise they have outlasted their like, and nothing says for how long they will run.
            runtimes |= {pod.key or key_of(*workload): max(seconds, 0.001) for pod in pods}
    return runtimes


def _finished(cluster: ObservedCluster) -> dict[Identity, float]:
    """Each family's median runtime. A pod that was not watched from start to end may still have both in its status."""
    seconds, timed = defaultdict[Identity, list[float]](list), set()
    for pod in cluster.pods:
        if pod.outcome is Outcome.COMPLETED and pod.placed and pod.ended and not (pod.failed or pod.ended_in_gap):
            seconds[pod.belonging.family].append((pod.ended - pod.placed) / TICKS_PER_SECOND)
            timed.add(pod.key)
    for key in (key for key in cluster.objects if kind_of(key) == PODS.kind and key not in timed):
        with suppress(ScenarioError, ValueError, TypeError):
            if (done := value_of(cluster.objects[key]))["status"]["phase"].text() == "Succeeded":
                spans = [each["state"]["terminated"] for each in done["status"]["containerStatuses"]]
                span = max(_time(each["finishedAt"]) for each in spans) - min(
                    _time(each["startedAt"]) for each in spans
                )
                seconds[cluster.family_of(done)].append(span.total_seconds())
    return {family: median(each) for family, each in seconds.items()}


def _has_run(pod: PodHistory, cluster: ObservedCluster) -> float:
    """In seconds. A pod that was running when the recording began counts from the time in its status."""
    seconds = (cluster.end - (pod.placed or 0)) / TICKS_PER_SECOND
    with suppress(ValueError, TypeError):
        if not pod.placed and cluster.began_at:
            started = _time(value_of(cluster.objects[pod.key])["status"]["startTime"])
            return seconds + (cluster.began_at - started).total_seconds()
    return seconds


def _time(timestamp: Value) -> datetime:
    return datetime.fromisoformat(timestamp.text())

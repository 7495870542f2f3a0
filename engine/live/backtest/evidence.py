"""From a recording or a trace to a scenario of what was submitted, and a history of what came of it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ...formats import Data
from ...importing.files import File, file_of, import_files
from ...machines.catalogue import catalogue
from ...notation.durations import TICKS_PER_SECOND, format_clock, ticks
from ...notation.errors import ScenarioError, refuse
from ...notation.fields import FOR_PEOPLE
from ...notation.phrases import counted, some_of
from ...scenario.checks.validation import from_data, to_data
from ...scenario.imported.caveats import bounded
from ...scenario.imported.stand_ins import accepted, marked
from ...scenario.model.scenario import Scenario
from ...scenario.storing.files import parse_scenario
from ...simulation.events import AskPreempted, NodeLaunched
from ..booting import booting_sentence
from ..reader import Source
from ..trimming.kinds import watchings
from ..values import NAME
from .arrivals import Arrivals
from .history import History, Stay, history_of
from .nodes import Nodes
from .submissions import Recorded

_SETTINGS = ("autoscaler", "scheduler", "admission", "faults", "instance_types")
_OPERATORS_PODS = (
    "Pods whose owners are not modelled arrive when their owner created them, and go when it deleted them, so that "
    "part of the work does not react to the model's decisions"
)


@dataclass(frozen=True)
class Evidence:
    scenario: Scenario
    observe: Callable[[Scenario], History]
    """Is given the scenario as it is run, and uses its queues and prices. Nothing of this goes into the run."""
    began_at: float | None
    """0s, in seconds since 1970, if the evidence has dates."""
    notes: list[str]
    jobs: frozenset[str] | None = None
    """Those that were observed, if not all were."""
    made_later: frozenset[str] = frozenset()
    """The jobs whose real pods do not exist while their workload waits for admission."""


def from_recording(source: Source, files: Sequence[File]) -> Evidence:
    """Raises `ScenarioError`."""
    recorded = Recorded(source)
    arrivals, nodes, run = Arrivals(recorded), Nodes(recorded), recorded.run
    if not (run.end and recorded.submissions):
        raise refuse("", "The recording shows no work, so there is nothing to replay. Record for longer.")
    scenarios = {file.name: _scenario_in(file) for file in files}
    documents = [*arrivals.documents(), *nodes.examples()]
    for system in watchings():
        documents = system.to_import(documents)
    others = [file for file in files if not scenarios[file.name]]
    merged = import_files([file_of(NAME, documents), *others])
    imported = merged.scenario
    data = to_data(imported)
    arrivals.complete(data)
    notes = [*nodes.complete(data, imported), *_on_timings(arrivals), *merged.report.lines("Does not add up")]
    for settings in filter(None, scenarios.values()):
        _take_settings(data, settings)
    left_out = [*run.limitations, *_left_out(recorded)]
    data |= {"name": run.scenario.name.replace("Recording", "Replay", 1), "duration": run.duration}
    data |= {"description": recorded.cluster.header.note, "ignored": bounded([*left_out, *imported.ignored])}
    scenario = marked(accepted(from_data(data), nodes.measured), (f"jobs[{job}].runtime" for job in arrivals.estimated))
    began_at = recorded.cluster.began_at.timestamp() if recorded.cluster.began_at else None
    observe = partial(_observed, recorded, arrivals, nodes)
    return Evidence(scenario, observe, began_at, notes, made_later=frozenset(arrivals.made_later))


def _scenario_in(file: File) -> Scenario | None:
    """If it is a scenario with a mistake, the import says what that is."""
    with suppress(ScenarioError):
        return parse_scenario(file.content)
    return None


def _take_settings(data: Data, settings: Scenario) -> None:
    """The work and the first nodes stay the recording's."""
    given = settings.model_dump(mode="json", exclude_unset=True, context=FOR_PEOPLE)
    for section in given.keys() & _SETTINGS:
        data[section] = data.get(section, {}) | given[section] if isinstance(given[section], dict) else given[section]
    pools = {pool["name"]: pool for pool in data.get("pools", ())}
    for pool in given.get("pools", ()):
        own = {key: value for key, value in pool.items() if key not in ("nodes", "initial")}
        pools[pool["name"]] = pools.get(pool["name"], {"initial": 0}) | own
    data["pools"] = list(pools.values())


def _on_timings(arrivals: Arrivals) -> list[str]:
    notes = []
    if arrivals.usual_startup is not None:
        usual = format_clock(arrivals.usual_startup / TICKS_PER_SECOND)
        notes.append(f"Start-up times are measured for each workload. Their median is {usual}.")
    if arrivals.estimated:
        notes.append(
            f"The runtimes of {counted(len(arrivals.estimated), 'job')} were not seen to their end, so they are "
            "stand-ins: the mean of their own pods or of similar ones that ran for longer, or else twice the time "
            "that was seen and at least 30m."
        )
    return notes


def _left_out(recorded: Recorded) -> list[str]:
    kinds = {each.pods[0].belonging.workload.kind for each in recorded.submissions if each.is_owned_pod}
    lines = [f"{_OPERATORS_PODS} ({some_of(sorted(kinds))})."] if kinds else []
    kinds |= {each.owner.kind for each in recorded.submissions if each.owner}
    lines += [each.unseen_work for each in watchings() if each.unseen_work and kinds & {own.kind for own in each.kinds}]
    if resized := sorted({each.owner.name for each in recorded.submissions if each.owner and each.resizes}):
        lines.append(
            f"Some workloads changed their size ({some_of(resized)}). They ask for each size at its recorded time, "
            "whenever the model admits them. One that stops as a whole keeps its first size."
        )
    lines += [booting_sentence(recorded.booting)] if recorded.booting else []
    controllers = (each for each in recorded.submissions if not (each.is_pod or each.owner))
    shapes = ({pod.belonging.requests: pod.belonging.workload.name for pod in each.pods} for each in controllers)
    if rolled := sorted({name for each in shapes if len(each) > 1 for name in each.values()}):
        lines.append(
            f"Some workloads' pods differ in their requests, as after a rollout ({some_of(rolled)}). The model makes "
            "new pods from each one's first template."
        )
    if changed := sorted({key.partition("/")[0] for key in recorded.reconfigured}):
        lines.append(
            f"Some configuration was added or changed during the recording ({some_of(changed)}). The model has the "
            "first version of each object throughout."
        )
    return lines


def _observed(recorded: Recorded, arrivals: Arrivals, nodes: Nodes, tested: Scenario) -> History:
    run, pools, types = recorded.run, {pool.name: pool for pool in tested.pools}, catalogue(tested)

    def launch_of(event: NodeLaunched) -> tuple[int, float]:
        """At the scenario's prices, so that an error in cost is the model's and not the price list's."""
        machine, pool = event.machine, pools.get(nodes.pool_names.get(event.pool, ""))
        price = machine.price_per_hour
        if known := types.get(machine.instance_type):
            price = known.price(spot=machine.spot, discount=tested.autoscaler.spot_discount)
        time = min(recorded.launches.get(event.node, event.time), event.time)
        return time, pool.price_per_hour if pool and pool.price_per_hour else price

    history = history_of(run, launch_of)
    pods = [pod for pod in recorded.cluster.pods if not pod.belonging.is_placeholder]
    stays = {pod.ask: stay for pod, stay in zip(pods, history.stays or (), strict=True)}
    groups, jobs = tested.groups(), {job.name: job for job in tested.jobs}
    preempted = {event.ask: event.time for event in run.events if isinstance(event, AskPreempted)}
    for each in arrivals.jobs:
        for pod in each.pods:
            if not (job := jobs.get(arrivals.job_of(each, pod))):
                continue
            stays[pod.ask].queue = groups.of(job)
            # A Job creates a replacement only after its backoff. The model counts that as waiting.
            if job.controller == "Job" and not each.later_roles and (earlier := recorded.replaces.get(pod.ask)):
                lost_at = earlier.ended if job.pod_failure_policy else preempted.get(earlier.ask)
                stays[pod.ask].submitted = min(lost_at or earlier.ended or pod.submitted, pod.submitted)
    # The victims that were stopping when the recording began had been preempted before.
    history.preemptions = list(filter(None, history.preemptions or ()))
    history.gaps = history.node_gaps = [
        (gap.start, run.end if gap.end is None else gap.end) for gap in recorded.cluster.gaps
    ]
    if "nodes" in recorded.cluster.unseen:
        history.nodes = history.prices = None
    return history


def from_files(files: Sequence[File]) -> Evidence:
    """The work is a trace's or a scenario's. Raises `ScenarioError`."""
    imported = import_files(files)
    scenario, starts = imported.scenario, imported.trace.starts
    jobs = [job for job in scenario.jobs if job.name in starts]
    notes = [line for line in imported.report.lines("Read") if line.startswith("These columns")]
    notes += [*imported.report.lines("Does not add up"), *imported.report.lines("Assumed")]
    if not jobs:
        return Evidence(scenario, lambda _: History(), imported.trace.began_at, notes)
    spans = {
        job.name: (ticks(starts[job.name]), ticks(job.runtime) if isinstance(job.runtime, float) else None)
        for job in jobs
    }
    if others := [job.name for job in scenario.jobs if job.name not in starts]:
        notes.append(f"Jobs with no recorded arrival and start take room, but are not judged ({some_of(others)}).")

    def observe(tested: Scenario) -> History:
        groups, stays = tested.groups(), []
        queues = {job.name: groups.of(job) for job in tested.jobs}
        for job in (job for job in jobs if job.name in queues):
            start, runtime = spans[job.name]
            end = None if runtime is None else start + runtime
            stays += [Stay(job.name, queues[job.name], job.resources, ticks(job.at), start, end)] * job.count
        return History(stays)

    end = max(start + (runtime or 0) for start, runtime in spans.values())
    scenario = scenario.model_copy(update={"duration": end / TICKS_PER_SECOND})
    return Evidence(scenario, observe, imported.trace.began_at, notes, frozenset(spans))

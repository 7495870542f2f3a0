"""The scenario: the only input of a simulation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, JsonValue, ValidationInfo, field_validator, model_validator
from pydantic.fields import FieldInfo

from ...machines.catalogue import InstanceType, catalogue
from ...notation.caching import cached_by_identity
from ...notation.errors import LocatedProblem, quote, raise_any, suggest
from ...notation.fields import Duration, Section, Text, Whole, rare_setting, read_by, setting
from ...registry import Feature, Policy, default_scheduler, schedulers
from .actions import Action, RequestResources, SetQueue
from .admission import Admission
from .backtests import BacktestRecord
from .child_clusters import SECTION, ChildCluster, has_memory, served_jobs, with_implied_jobs
from .cluster import Autoscaler, Pool
from .expectations import Checkpoint
from .faults import Faults
from .figures import Figure
from .fingerprints import unchanged, with_figures
from .groups import Groups, namespace_path
from .namespaces import PodDisruptionBudget, ResourceQuota
from .pods import pod_setting
from .pool_machines import Machines, head_machine, machines
from .queues import DEFAULT_QUEUE, ROOT, Queue, Scheduler, SchedulerKind, lineage, parent_of
from .quotas import NoQuotas, Quotas, with_tolerations
from .untuned_marks import still_present
from .workload import Gang, Job

IMPORTED = "Imported cluster"
"""The name of an import whose files give none."""
FORMAT = 1

USUAL_RESOURCES = ("cpu", "memory", "gpu")
DESCRIPTIVE = (
    *("format", "name", "question", "description", "sliders", "expect"),
    *("stand_ins", "ignored", "imported_labels", "untuned", "set_aside", "backtest"),
)
"""The scenario's fields that change nothing in a run."""


def _known_format(number: int) -> int:
    if number != FORMAT:
        remedy = "Upgrade Scalescope to open it." if number > FORMAT else f"Write format: {FORMAT}."
        raise ValueError(f"This release reads format {FORMAT}, not {number}. {remedy}")
    return number


class Slider(Section):
    """A setting worth trying, which the Simulate page offers above the charts."""

    path: str = setting("Setting", "The setting path that the slider changes, such as pools[gpu].max.")
    label: str = setting("Label", "The name shown beside the slider.")
    values: tuple[int | float | str, ...] = setting(
        "Values", "The values that the slider offers, in order.", min_length=2, max_length=200
    )
    sweep: bool = setting(
        "Vary it in a sweep", "The sweep's form opens with the sliders that have this, or else with the first.", False
    )


class Scenario(Section):
    """A cluster, its queues and its workload."""

    find_problems: ClassVar[Callable[["Scenario"], Iterable[LocatedProblem]]]
    """The rules that span several sections. `engine.scenario` sets it when it is imported."""

    format: Annotated[Whole, AfterValidator(_known_format)] = setting(
        "Format", "The version of the file format.", FORMAT
    )
    name: Text = setting("Name", "The scenario's title.", "Untitled scenario")
    question: Text = setting("Question", "The question that the scenario answers.", "")
    description: Text = setting("Description", "What the scenario shows, in a few sentences.", "")
    seed: Whole = setting(
        "Seed", "A different seed gives different random arrivals, runtimes and faults.", 0, ge=-(2**63), le=2**64
    )
    duration: Duration | None = setting(
        "Duration", "How much time to simulate. Empty means until the run settles.", None
    )
    sliders: tuple[Slider, ...] = rare_setting(
        "Sliders", "Settings that the Simulate page offers as sliders.", (), max_length=4
    )
    pools: tuple[Pool, ...] = setting("Pools", "The cluster's groups of nodes.", ())
    instance_types: tuple[InstanceType, ...] = rare_setting(
        "Instance types", "Machines to add to the catalogue. One with the name of a built-in type replaces it.", ()
    )
    autoscaler: Autoscaler = setting("Autoscaler", "What adds and removes nodes.", Autoscaler())
    admission: Admission = setting("Admission", "What holds workloads until there is quota for them.", Admission())
    scheduler: Scheduler = setting("Scheduler", "What places pods or tasks on nodes.", Scheduler())
    ray_clusters: tuple[ChildCluster, ...] = pod_setting(
        "Ray clusters", "RayClusters and RayJobs, whose heads and workers are pods of this cluster.", ()
    )
    jobs: tuple[Job, ...] = setting("Jobs", "The work that arrives.", (), validate_default=True)
    disruption_budgets: tuple[PodDisruptionBudget, ...] = pod_setting(
        "Pod disruption budgets", "Limits on evicting pods, which may span several jobs.", ()
    )
    resource_quotas: tuple[ResourceQuota, ...] = pod_setting("Resource quotas", "Limits on namespaces' requests.", ())
    actions: tuple[Action, ...] = setting("Actions", "Changes and faults that happen at a given time.", ())
    faults: Faults = setting(
        "Faults", "Faults that happen at random or all the time. All are off by default.", Faults()
    )
    expect: tuple[Checkpoint, ...] = setting(
        "Expectations", "The figures that the check command compares the run with.", ()
    )
    stand_ins: dict[Text, Text] = rare_setting(
        "Stand-ins",
        "An import writes this: the setting path and a fingerprint of each value that it had to make up. An entry is "
        "removed when its value changes.",
        {},
    )
    set_aside: dict[str, JsonValue] = rare_setting(
        "Set aside",
        "The dashboard writes this when you switch one of the scenario's systems. It holds what the switch changed, "
        "so that switching back restores it. A run does not read it.",
        {},
    )
    ignored: tuple[Text, ...] = rare_setting(
        "Ignored by the import",
        "An import writes this: what the files hold that is not modelled and could change the result. These sentences "
        "are shown beside results. Delete any that does not matter to you.",
        (),
    )
    imported_labels: tuple[Text, ...] | None = rare_setting(
        "Imported labels",
        "An import writes this: the names of the labels of pools, nodes and pods that came from files. Links and "
        "reports leave out those that the run does not use. If an imported scenario lacks this field, all its labels "
        "count as imported.",
        None,
        validate_default=True,
    )
    untuned: dict[Text, Text] = rare_setting(
        "Not tuned by you",
        "An import writes this: fingerprints of the queues, pools and values that it made up, kept from the open "
        "scenario or took from one of several files. An export writes them into your own file only after you change "
        "them.",
        {},
    )
    backtest: BacktestRecord | None = rare_setting(
        "Backtest",
        "A backtest writes this: how closely the scenario reproduced a real cluster. Comparisons, recommendations and "
        "reports show it.",
        None,
    )

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """For a notebook, which would otherwise print every default of every job."""
        sizes = f"pools: {len(self.pools):,}, queues: {len(self.scheduler.queues):,}, jobs: {len(self.jobs):,}"
        return {"text/plain": f"<Scenario {self.name!r} ({sizes}). dump_scenario gives it as YAML.>"}

    @field_validator("jobs")
    @classmethod
    def _child_clusters_bring_their_usual_jobs(cls, jobs: tuple[Job, ...], info: ValidationInfo) -> tuple[Job, ...]:
        return with_implied_jobs(jobs, info.data.get(SECTION, ()))

    @field_validator("imported_labels")
    @classmethod
    def _unrecorded_labels_count_as_imported(
        cls, keys: tuple[str, ...] | None, info: ValidationInfo
    ) -> tuple[str, ...] | None:
        if keys is None and (info.data.get("stand_ins") or info.data.get("name") == IMPORTED):
            nodes = (each for pool in info.data.get("pools", ()) for each in (pool, *pool.nodes))
            return tuple(dict.fromkeys(key for each in (*nodes, *info.data.get("jobs", ())) for key in each.labels))
        return keys

    @field_validator("untuned")
    @classmethod
    def _removed_entries_lose_their_marks(cls, marks: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        return still_present(marks, info.data)

    @field_validator("stand_ins")
    @classmethod
    def _replaced_values_lose_their_marks(cls, marks: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        standing = unchanged(marks, info.data)
        kept = {each.path: marks[each.path] for each in standing}
        return kept | {each.path: each.fingerprint() for each in with_figures(standing) if each.path not in kept}

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        raise_any(Scenario.find_problems(self))
        return self

    @property
    def scheduler_kind(self) -> SchedulerKind:
        usual = self.admission.policy.usual_scheduler or self.node_autoscaler.usual_scheduler
        return self.scheduler.kind or usual or default_scheduler().kind

    @property
    def placement(self) -> Policy:
        return schedulers()[self.scheduler_kind]

    @property
    def node_autoscaler(self) -> Policy:
        return self.autoscaler.policy

    @property
    def policies(self) -> tuple[Policy, ...]:
        """The chosen system of each role."""
        return self.placement, self.node_autoscaler, self.admission.policy

    @property
    def queue_owner(self) -> Policy | None:
        """The chosen system that enforces the queues' quotas, if any does."""
        return next((policy for policy in self.policies if Feature.QUEUE_TREE in policy.has), None)

    @property
    def quotas(self) -> Quotas:
        return Quotas.of(owner) if (owner := self.queue_owner) else NoQuotas()

    @property
    def systems_in_words(self) -> str:
        """The chosen systems' titles, for the middle of a sentence."""
        admission = f"{self.admission.policy.title}, " if self.has(Feature.ADMISSION) else ""
        autoscaler = self.autoscaler.title if self.has(Feature.AUTOSCALER) else "no autoscaler"
        return f"{admission}{self.placement.title} and {autoscaler}"

    def has(self, feature: Feature) -> bool:
        """Whether one of the chosen systems has it, as they are set."""
        return feature in self.traits()

    def reads(self, field: FieldInfo) -> bool:
        """Whether one of the chosen systems takes any notice of a setting."""
        readers = read_by(field)
        return not readers or not self.traits().isdisjoint(readers)

    def traits(self) -> set[str]:
        """The chosen systems' names, features and variants, which is what a field's `only` can name."""
        kinds = {f"scheduler:{self.scheduler_kind}", f"autoscaler:{self.autoscaler.kind}"}
        kinds |= {f"admission:{self.admission.kind}", *self.admission.policy.has}
        return kinds | self.placement.traits(self.scheduler) | self.node_autoscaler.traits(self.autoscaler)

    def check_figure(self, figure: Figure) -> None:
        """Raises `ValueError` if the scenario lacks the figure's queue or resource."""
        if figure.queue and figure.queue not in (queues := self.groups().tree):
            raise ValueError(f"There is no queue {quote(figure.queue)}. {suggest(figure.queue, queues)}")
        if figure.resource and figure.resource not in (resources := self.resource_names()):
            raise ValueError(f"There is no resource {quote(figure.resource)}. {suggest(figure.resource, resources)}")

    def served_jobs(self) -> tuple[Job, ...]:
        """The jobs as they run. An operator adds to the pods of its child clusters, and decides their number."""
        return _served_jobs(self) if self.ray_clusters else self.jobs

    def as_admitted(self, jobs: Sequence[Job]) -> list[Job]:
        """Each with all the tolerations that admission may give its pods. Check these against nodes' taints."""
        additions = self.quotas.pod_additions(jobs, self.queue_versions(), self.admission)
        return [with_tolerations(job, additions.get(job.name, ())) for job in jobs]

    def jobs_with_children(self) -> list[Job]:
        """The jobs as they run, then each job's nested tasks as a job of their own."""
        nested = [job.child_job() for job in self.jobs] if self.has(Feature.NESTED_TASKS) else []
        return [*self.served_jobs(), *filter(None, nested)]

    @property
    def goes_by_namespace(self) -> bool:
        """Whether the scheduler places pods, and neither it nor any job has a queue."""
        has_queues = self.has(Feature.QUEUE_TREE) or any(job.queue != DEFAULT_QUEUE for job in self.jobs)
        return self.has(Feature.PODS) and not has_queues

    def groups(self) -> Groups:
        if not self.goes_by_namespace:
            return Groups(False, self.queue_tree())
        paths = dict.fromkeys([ROOT, *map(namespace_path, self.namespaces())])
        return Groups(True, {path: Queue.model_construct(path=path) for path in paths})

    def namespaces(self) -> list[str]:
        """Those of its jobs. Only pods have any."""
        return sorted({job.namespace for job in self.jobs}) if self.has(Feature.PODS) else []

    def pool_of_node(self, name: str) -> str:
        """A node that no pool lists is named after its pool, as gpu-3 is."""
        listing = (pool.name for pool in self.pools for node in pool.nodes if node.name == name)
        return next(listing, name.rpartition("-")[0])

    def queue_tree(self) -> dict[str, Queue]:
        """Every queue by its path, the implied ones too, with parents before their children."""
        listed = {queue.path: queue for queue in self.scheduler.queues}
        named = dict.fromkeys([ROOT, *listed, *(job.queue for job in self.jobs)])
        paths = dict.fromkeys(path for name in named for path in reversed(lineage(name)))
        return {path: listed.get(path) or Queue.model_construct(path=path) for path in paths}

    def leaf_queues(self) -> list[str]:
        tree = self.queue_tree()
        parents = {ROOT, *map(parent_of, tree)}
        return [path for path in tree if path not in parents]

    def queue_changes(self) -> list[tuple[int, SetQueue]]:
        """In order of time, each with its place among the actions."""
        changes = [(index, action) for index, action in enumerate(self.actions) if isinstance(action, SetQueue)]
        return sorted(changes, key=lambda change: change[1].at)

    def queue_versions(self) -> Iterator[Queue]:
        """The listed queues, and then each queue as an action leaves it."""
        latest = {queue.path: queue for queue in self.scheduler.queues}
        yield from self.scheduler.queues
        for _, action in self.queue_changes():
            latest[action.queue] = action.applied_to(
                latest.get(action.queue) or Queue.model_construct(path=action.queue)
            )
            yield latest[action.queue]

    def applications(self) -> list[list[Job]]:
        """The jobs of each application, in listed order."""
        groups: dict[tuple[bool, str], list[Job]] = {}
        can_detach = self.has(Feature.TASKS)
        for job in self.served_jobs():
            application = None if job.detached and can_detach else job.application
            groups.setdefault((application is None, application or job.name), []).append(job)
        return list(groups.values())

    def resource_names(self) -> tuple[str, ...]:
        """Every resource that the scenario names: cpu, memory and gpu first, then the rest by alphabet."""
        maps = [machine.resources for pool in self.pools for machine in machines(self, pool)]
        maps += [node.resources for pool in self.pools for node in pool.nodes]
        for pool in self.pools:
            types = {node.machine_type: node for node in pool.nodes if node.machine_type and not node.resources}
            known = [node for name, node in types.items() if name in catalogue(self)]
            maps += [Machines.of(self.node_autoscaler).of_node(self, pool, node, ()).resources for node in known]
        maps += [job.resources for job in self.jobs_with_children()]
        maps += [job.placeholder_resources for job in self.jobs if job.placeholder_resources]
        maps += [limit for queue in self.scheduler.queues for limit in (queue.guaranteed, queue.max)]
        if head := head_machine(self):
            maps.append(head.resources)
        for action in self.actions:
            if isinstance(action, SetQueue):
                maps += [action.guaranteed or {}, action.max or {}]
            elif isinstance(action, RequestResources):
                maps += [bundles.resources for bundles in action.bundles]
        names = {name for resources in maps for name in resources}
        names.update(*map(self.quotas.resources, self.queue_versions()))
        return (*(name for name in USUAL_RESOURCES if name in names), *sorted(names.difference(USUAL_RESOURCES)))


@cached_by_identity
def _served_jobs(scenario: Scenario) -> tuple[Job, ...]:
    return served_jobs(scenario.jobs, scenario.ray_clusters, any(map(has_memory, scenario.pools)))


def gang_of(jobs: list[Job]) -> Gang | None:
    """The gang that an application's jobs form. Several jobs are one unless they say `gang: false`."""
    choice = next((job.gang for job in jobs if job.gang is not None), Gang() if len(jobs) > 1 else False)
    return choice or None

"""Levers that let an ask fit a node. None makes the ask smaller."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import combinations

from ....machines.catalogue import catalogue
from ....notation.phrases import listed, some_of
from ....notation.quantities import describe_resources, format_quantity
from ....notation.selectors import matches, tolerates
from ....scenario.editing.paths import path_within
from ....scenario.model.cluster import Pool
from ....scenario.model.pool_machines import as_launched, machines
from ....scenario.model.scenario import Scenario, gang_of
from ....scenario.model.workload import TORCHRUN_TIMEOUT, Job
from ....simulation.reasons.pending import HalfStarted
from ...answers import Answer
from ..situation import MOST_ALIKE, Situation, reasons
from .candidate import Candidate, Change, change, joined, only, switch

Amounts = Mapping[str, float]


def make_it_fit(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    scenario = situation.scenario
    for job in situation.waiting(answer):
        bundles = job.count if job.placement_group == "STRICT_PACK" else 1
        asked = {name: amount * bundles for name, amount in job.resources.items() if amount}
        if not scenario.pools:
            sizes = {name: format_quantity(math.ceil(amount), name) for name, amount in asked.items()} or {"cpu": 1}
            words = f"add a pool with one node of {describe_resources(asked or {'cpu': 1})}"
            yield only(Change({"pools": [{"name": "nodes", "resources": sizes, "initial": 1}]}, words))
        proposals = [
            [*larger, *_admitted(scenario, job, pool)]
            for pool in scenario.pools
            for larger in _large_enough(scenario, pool, asked)
        ]
        for proposal in sorted(filter(None, proposals), key=lambda proposal: len(joined(proposal).settings))[
            :MOST_ALIKE
        ]:
            yield only(joined(proposal))


def _admitted(scenario: Scenario, job: Job, pool: Pool) -> Iterator[Change]:
    if taints := [taint for taint in pool.taints if not tolerates(job.tolerations, [taint])]:
        # Nested tasks have their parent's tolerations.
        owner = next((each for each in scenario.jobs if each.child_job() == job), job)
        yield change({f"jobs[{owner.name}].tolerations": [*job.tolerations, *taints]})
    offers = machines(scenario, pool)
    for label, condition in job.label_selector.items():
        if not any(matches({label: condition}, machine.labels) for machine in offers):
            if label not in offers[0].labels and matches({label: condition}, {label: condition}):
                yield change({path_within(f"pools[{pool.name}].labels", label): condition})
            else:
                path = path_within(f"jobs[{job.name}].label_selector", label)
                yield Change({path: None}, f"remove the selector {label}={condition} from job {job.name}")


def _lacking(scenario: Scenario, pool: Pool, asked: Amounts, **changed: object) -> Amounts:
    """What the closest of the pool's machines would fall short by."""
    # The ask has to fit both what the autoscaler reckons and what is really launched.
    offers = [(each, as_launched(scenario, each)) for each in machines(scenario, pool.model_copy(update=changed))]
    gaps = [
        {name: amount - min(each.resources.get(name, 0) for each in both) for name, amount in asked.items()}
        for both in offers
    ]
    return min(({name: gap for name, gap in each.items() if gap > 0} for each in gaps), key=len, default=asked)


def _large_enough(scenario: Scenario, pool: Pool, asked: Amounts) -> Iterator[list[Change]]:
    """The way to give the pool such nodes, if there is one. It is empty if the pool has them."""
    path, lacking = f"pools[{pool.name}]", partial(_lacking, scenario, pool, asked)
    devices = 1 << (math.ceil(asked.get("gpu", 1)) - 1).bit_length()  # Accelerators come in powers of two.
    if not (short := lacking()):
        yield []
    elif pool.accelerator_type and not lacking(accelerator_count=devices):
        yield [change({f"{path}.accelerator_count": devices})]
    elif pool.machine_type and (name := _cheapest_type(scenario, pool.machine_type, lacking)):
        yield [change({f"{path}.machine_type": name})]
    elif pool.resources or pool.machine_type:
        sizes = {name: math.ceil(machines(scenario, pool)[0].size.get(name, 0) + gap) for name, gap in short.items()}
        settings = {path_within(f"{path}.resources", name): format_quantity(size, name) for name, size in sizes.items()}
        yield [change(settings, "priced as before")]
    else:
        everything = range(len(pool.requirements))
        for dropped in [*combinations(everything, 1), *combinations(everything, 2), tuple(everything)]:
            if not lacking(requirements=[each for at, each in enumerate(pool.requirements) if at not in dropped]):
                yield [without_requirements(pool, dropped)]
                return


def _cheapest_type(scenario: Scenario, now: str, lacking: Callable[..., Amounts]) -> str | None:
    types = catalogue(scenario)
    alike = sorted((each for each in types.values() if each.cloud == types[now].cloud), key=lambda t: t.price_per_hour)
    return next((each.name for each in alike if not lacking(machine_type=each.name)), None)


def without_requirements(pool: Pool, dropped: tuple[int, ...]) -> Change:
    kept = [each for index, each in enumerate(pool.requirements) if index not in dropped]
    settings = {
        f"pools[{pool.name}].requirements": [each.model_dump(mode="json", exclude_defaults=True) for each in kept]
    }
    gone = (pool.requirements[index] for index in dropped)
    tests = listed(f"{each.key} {each.operator} {some_of(each.values)}".strip() for each in gone)
    return Change(settings, f"remove the requirement {tests} from pool {pool.name}")


def ask_less_variety(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for pool in situation.pools(answer):
        paths = [
            f"pools[{pool.name}].requirements[{at}].min_values"
            for at, each in enumerate(pool.requirements)
            if each.min_values
        ]
        if paths:
            yield only(change(dict.fromkeys(paths)))


def loosen_group(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for job in situation.waiting(answer):
        if situation.scenario.scheduler_kind == "ray" and (strategy := job.placement_group):
            yield from switch(f"jobs[{job.name}].placement_group", strategy, strategy.removeprefix("STRICT_"))


def time_out_rendezvous(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    holders = dict.fromkeys(each.job for reason in reasons(answer, HalfStarted) for each in reason.holders)
    for name in [name for name in holders if situation.jobs[name].rendezvous_timeout is None][-MOST_ALIKE:]:
        yield only(change({f"jobs[{name}].rendezvous_timeout": TORCHRUN_TIMEOUT}))


def disband_gang(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    waiting = {job.name for job in situation.waiting(answer)}
    for jobs in situation.scenario.applications() if situation.scenario.scheduler_kind == "yunikorn" else ():
        if gang_of(jobs) and not waiting.isdisjoint(job.name for job in jobs):
            members = [job for job in jobs if job.gang is not None] or jobs[:1]
            settings = {f"jobs[{job.name}].gang": False for job in members}
            yield only(change(settings, "if its asks can start one by one"))

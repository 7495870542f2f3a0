"""Candidates that let an ask fit on a node. None of them makes the ask smaller."""

import math
from collections.abc import Iterator, Mapping
from functools import partial

from ....machines.catalogue import catalogue
from ....machines.instance_type import ARCH
from ....machines.labels import type_labels
from ....notation.phrases import numbered
from ....notation.quantities import describe_resources, format_quantity
from ....notation.selectors import matches, tolerates
from ....registry import Feature
from ....scenario.editing.paths import path_within
from ....scenario.model.cluster import Pool
from ....scenario.model.near_misses import pool_labels
from ....scenario.model.node_filters import as_expressions
from ....scenario.model.pods import HOSTNAME
from ....scenario.model.pool_machines import as_launched, machines
from ....scenario.model.scenario import USUAL_RESOURCES, Scenario, gang_of
from ....scenario.model.workload import TORCHRUN_TIMEOUT, Job
from ....simulation.reasons.pending import HalfStarted
from ...answers import Answer
from ..situation import MOST_ALIKE, Situation, reasons
from .candidate import Candidate, Change, joined, only, switch
from .selectors import tolerating
from .system_part import Fixes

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
        options = [
            [*larger, *_allowed_in_pool(scenario, job, pool)]
            for pool in scenario.pools
            for larger in _large_enough(scenario, pool, asked)
        ]
        for option in sorted(filter(None, options), key=lambda option: len(joined(option).settings))[:MOST_ALIKE]:
            yield only(joined(option))


def _allowed_in_pool(scenario: Scenario, job: Job, pool: Pool) -> Iterator[Change]:
    (admitted,) = scenario.as_admitted([job])
    if taints := [taint for taint in pool.taints if not tolerates(admitted.tolerations, [taint])]:
        yield tolerating(scenario, job, taints)
    known = pool_labels(scenario, pool)
    for expression in as_expressions(job.label_selector):
        label, condition = expression.key, job.label_selector[expression.key]
        if not known.satisfy(expression):
            if not known.values_of(label) and matches({label: condition}, {label: condition}):
                yield Change({path_within(f"pools[{pool.name}].labels", label): condition})
            else:
                path = path_within(f"jobs[{job.name}].label_selector", label)
                yield Change({path: None}, f"remove the selector {label}={condition} from job {job.name}")


def _lacking(scenario: Scenario, pool: Pool, asked: Amounts, **changed: object) -> Amounts:
    """How much of each resource the best of the pool's machines lacks, with the pool's fields `changed`."""
    # The ask has to fit both the node that the autoscaler expects and the node that is really launched.
    offers = [(each, as_launched(scenario, each)) for each in machines(scenario, pool.model_copy(update=changed))]
    gaps = [
        {name: amount - min(each.resources.get(name, 0) for each in both) for name, amount in asked.items()}
        for both in offers
    ]
    return min(({name: gap for name, gap in each.items() if gap > 0} for each in gaps), key=len, default=asked)


def _large_enough(scenario: Scenario, pool: Pool, asked: Amounts) -> Iterator[list[Change]]:
    """The changes that give the pool large enough nodes, if that can be done. The list is empty if it has them."""
    path, lacking = f"pools[{pool.name}]", partial(_lacking, scenario, pool, asked)
    if not (short := lacking()):
        yield []
    elif own := Fixes.of(scenario.node_autoscaler).larger_machine(pool, asked, lambda **fields: not lacking(**fields)):
        yield [own]
    elif name := _cheapest_type(scenario, pool, asked):
        if pool.nodes:
            yield [_new_pool(scenario, pool, name)]
        else:
            typed: dict[str, object] = {f"{path}.machine_type": name} | (
                {f"{path}.resources": None} if pool.resources else {}
            )
            yield [Change(typed, f"change the machine type of pool {pool.name} from {pool.machine_type} to {name}")]
    elif (pool.resources or pool.machine_type) and not (pool.nodes and pool.machine_type):
        now = machines(scenario, pool)[0]
        sizes = {
            name: math.ceil({**now.size, **now.resources, **now.nominal}.get(name, 0) + gap)
            for name, gap in short.items()
        }
        settings = {path_within(f"{path}.resources", name): format_quantity(size, name) for name, size in sizes.items()}
        yield [Change(settings, remark="at the same price as before")]


def _cheapest_type(scenario: Scenario, pool: Pool, asked: Amounts) -> str | None:
    """Of the same cloud and architecture as the pool's machine type, if it has one."""
    if not pool.machine_type:
        return None
    now = catalogue(scenario)[pool.machine_type]
    roughly = [name for name in USUAL_RESOURCES if name in asked]
    large = (
        each
        for each in catalogue(scenario).of_cloud(now.cloud)
        if all(each.resources.get(name, 0) >= asked[name] for name in roughly)
    )
    alike = (
        each
        for each in sorted(large, key=lambda each: each.price_per_hour)
        if type_labels(each)[ARCH] == type_labels(now)[ARCH]
    )
    return next(
        (each.name for each in alike if not _lacking(scenario, pool, asked, machine_type=each.name, resources={})), None
    )


def _new_pool(scenario: Scenario, like: Pool, machine_type: str) -> Change:
    """The nodes that a pool lists are there already, and stay what they are."""
    of_type = type_labels(catalogue(scenario)[machine_type])
    labels = {key: of_type.get(key, value) for key, value in like.labels.items() if key != HOSTNAME}
    name = numbered("larger", (pool.name for pool in scenario.pools))
    pool = {"name": name, "machine_type": machine_type, "initial": 1, "boot_time": like.boot_time}
    pool |= {"labels": labels, "taints": list(like.taints)}
    words = f"add a pool like {like.name}, with one {machine_type} node"
    return Change({f"pools[{len(scenario.pools)}]": pool}, words)


def loosen_group(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for job in situation.waiting(answer):
        if situation.scenario.has(Feature.PLACEMENT_GROUPS) and (strategy := job.placement_group):
            yield from switch(f"jobs[{job.name}].placement_group", strategy, strategy.removeprefix("STRICT_"))


def time_out_rendezvous(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    holders = dict.fromkeys(each.job for reason in reasons(answer, HalfStarted) for each in reason.holders)
    for name in [name for name in holders if situation.jobs[name].rendezvous_timeout is None][-MOST_ALIKE:]:
        yield only(Change({f"jobs[{name}].rendezvous_timeout": TORCHRUN_TIMEOUT}))


def disband_gang(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    waiting = {job.name for job in situation.waiting(answer)}
    for jobs in situation.scenario.applications() if situation.scenario.has(Feature.GANGS) else ():
        if gang_of(jobs) and not waiting.isdisjoint(job.name for job in jobs):
            members = [job for job in jobs if job.gang is not None] or jobs[:1]
            settings = {f"jobs[{job.name}].gang": False for job in members}
            yield only(Change(settings, remark=f"if its {situation.scenario.placement.ask_noun}s can start one by one"))

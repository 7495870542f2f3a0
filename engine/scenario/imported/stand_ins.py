"""Stand-ins: values that an import made up because the files left them open. Each is marked until it is changed."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...notation.phrases import some_of
from ..model import fingerprints
from ..model.cluster import Pool
from ..model.scenario import Scenario
from ..model.workload import Job

STAND_IN = "stand-in"
"""How the names of made-up pools and jobs begin."""


@dataclass(frozen=True)
class StandIn:
    path: str
    """A setting path: `jobs[x]` or `pools[x]` for a whole entry, or one value such as `pools[x].boot_time`."""
    what: str
    """Such as `workload`, `nodes` or `boot time`."""
    of: str
    """The queue, pool or job that it belongs to. Empty for a setting of the autoscaler."""


def standing(scenario: Scenario) -> list[StandIn]:
    """The stand-ins whose values nobody has replaced. A job or a pool that stands in as a whole is listed once."""
    marks = fingerprints.unchanged(scenario.stand_ins, vars(scenario))
    whole, work = {each.path for each in marks if not each.field}, _made_up_work(marks)
    return [_described(each, work) for each in marks if _whole_of(each) not in whole]


def _whole_of(mark: fingerprints.Marked) -> str:
    """For a figure of a job or of a made-up pool, the path of that job or pool."""
    is_figure = isinstance(mark.owner, Job) or (
        isinstance(mark.owner, Pool) and (mark.key or mark.field in fingerprints.POOL_COUNTS)
    )
    return mark.path[: mark.path.rindex("].") + 1] if mark.field and is_figure else ""


def made_up_work(scenario: Scenario) -> set[str]:
    """The names of the jobs that were made up and have not been replaced in every figure."""
    return _made_up_work(fingerprints.unchanged(scenario.stand_ins, vars(scenario)))


def _made_up_work(marks: list[fingerprints.Marked]) -> set[str]:
    """A job that came from the files can have a stand-in too, but only for its times."""
    times = ("runtime", "startup_time")
    return {each.owner.name for each in marks if isinstance(each.owner, Job) and each.field not in times}


def _described(mark: fingerprints.Marked, work: set[str]) -> StandIn:
    owner = mark.owner
    if isinstance(owner, Job) and owner.name in work:
        place = (
            owner.queue if mark.path.startswith("jobs") else mark.path[mark.path.index("[") + 1 : mark.path.index("]")]
        )
        return StandIn(mark.path, "part of the workload" if mark.field else "workload", place)
    if isinstance(owner, Pool) and _whole_of(mark):
        return StandIn(
            mark.path, "number of nodes" if mark.field in fingerprints.POOL_COUNTS else "node size", owner.name
        )
    what = (type(owner).model_fields[mark.field].title or mark.field).lower() if mark.field else "nodes"
    return StandIn(mark.path, what, getattr(owner, "name", ""))


def stand_in_sentence(scenario: Scenario) -> str:
    """Plain text to put beside a result. Empty if nothing stands in."""
    owners: dict[str, dict[str, None]] = {}
    for each in standing(scenario):
        owners.setdefault(each.what, {})[each.of] = None
    parts = [f"{what} ({some_of(names)})" if any(names) else what for what, names in owners.items()]
    return f"These results rest on stand-ins, not on your own figures: {'; '.join(parts)}." if parts else ""


def marked(scenario: Scenario, paths: Iterable[str]) -> Scenario:
    """A copy in which the present values at these paths are stand-ins too."""
    found = fingerprints.find(dict.fromkeys(paths, ""), vars(scenario))
    marks = scenario.stand_ins | {each.path: each.fingerprint() for each in fingerprints.with_figures(found)}
    # A file that has marks but no list of imported labels is read as if all its labels were imported.
    labels = (scenario.imported_labels or ()) if marks else scenario.imported_labels
    return scenario.model_copy(update={"stand_ins": marks, "imported_labels": labels})


def accepted(scenario: Scenario, paths: Iterable[str]) -> Scenario:
    """A copy without these marks, for made-up values that the user says are right."""
    gone = set(paths)
    gone |= {each.path for each in fingerprints.find(scenario.stand_ins, vars(scenario)) if _whole_of(each) in gone}
    marks = {path: mark for path, mark in scenario.stand_ins.items() if path not in gone}
    return scenario.model_copy(update={"stand_ins": marks})

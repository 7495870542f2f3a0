"""A problem's setting path in the words that the forms use."""

import re
from dataclasses import replace

from pydantic import BaseModel

from ...machines.catalogue import InstanceType
from ...notation.errors import Problem
from ...notation.phrases import capitalised, uncapitalised
from ..checks.validation import section_in
from ..model.actions import ACTIONS
from ..model.admission import Admission
from ..model.child_clusters import SECTION, ChildCluster
from ..model.children import children_of
from ..model.cluster import Autoscaler, Pool
from ..model.faults import Faults
from ..model.namespaces import PodDisruptionBudget, ResourceQuota
from ..model.queues import Queue, Scheduler
from ..model.scenario import Scenario
from ..model.workload import Job

_OWNERS: dict[str, tuple[str, list[type[BaseModel]]]] = {
    "scheduler.queues": ("queue", [Queue]),
    "pools": ("pool", [Pool]),
    "jobs": ("job", [Job]),
    "actions": ("action", list(ACTIONS.values())),
    "instance_types": ("instance type", [InstanceType]),
    "disruption_budgets": ("budget", [PodDisruptionBudget]),
    "resource_quotas": ("quota", [ResourceQuota]),
    "faults": ("", [Faults]),
    "scheduler": ("", [Scheduler]),
    "admission": ("", [Admission]),
    "autoscaler": ("", [Autoscaler]),
}
_PATH = re.compile(rf"({'|'.join(map(re.escape, _OWNERS))})(?:\[([^\]]+)\])?(?:\.(\w+))?(.*)")
_CHILD_NOUNS = {"pools": "worker group", "jobs": "job", "actions": "action"}
_CHILD_PATH = re.compile(rf"{SECTION}\[([^\]]+)\](?:\.(\w+))?(?:\[([^\]]+)\])?(?:\.(\w+))?(.*)")


def form_title(scenario: Scenario, title: str) -> str:
    """A setting's title with the scheduler's own word, pod or task, in place of ask."""
    noun = scenario.placement.ask_noun
    return f"{noun.capitalize()}s" if title == "Asks" else title.replace("an ask", f"a {noun}")


def entry_noun(title: str) -> str:
    """What one entry of the list with this title is called."""
    if " by " in title:
        return title.rpartition(" ")[2]
    return uncapitalised(title.removesuffix("s") if title.endswith("s") else f"{title} term")


def in_words(scenario: Scenario, problem: Problem) -> Problem:
    """`scheduler.queues[root.a].max.gpu` becomes `Max of queue root.a (gpu)`. Actions are counted from 1."""
    models: list[type[BaseModel]]
    if inside := _CHILD_PATH.fullmatch(problem.path):
        name, section, entry, field, rest = inside.groups()
        own = ChildCluster.model_fields.get(section or "")
        models = (
            list(ACTIONS.values()) if section == "actions" else [*filter(None, [own and section_in(own.annotation)])]
        )
        noun, whole = _CHILD_NOUNS.get(section, ""), (own and own.title) or ""
        child, cluster = children_of(scenario).get(name), f"Ray cluster {name}"
        scenario = child.scenario if child else scenario
    elif match := _PATH.fullmatch(problem.path):
        section, entry, field, rest = match.groups()
        noun, models = _OWNERS[section]
        whole, cluster = (section in Scenario.model_fields and Scenario.model_fields[section].title) or section, ""
    else:
        return problem
    title = next((model.model_fields[field].title for model in models if field in model.model_fields), field)
    owner = entry and f"{noun} {int(entry) + 1 if noun == 'action' else entry}"
    place = " of ".join(filter(None, (title and form_title(scenario, title), owner))) or whole
    place = " in ".join(filter(None, (place, cluster)))
    rest = re.sub(r"^\[(\d+)\](\.?)", lambda row: f"row {int(row[1]) + 1}{row[2] and ', '}", rest)
    rest = re.sub(r"^\[([^\]]+)\]\.", r"\1, ", rest)
    return replace(problem, path=capitalised(place) + (rest and f" ({rest.strip('.[]')})"))

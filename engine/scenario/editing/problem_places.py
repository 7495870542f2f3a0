"""A problem's setting path in the words that the forms use."""

import re
from dataclasses import replace

from ...machines.catalogue import InstanceType
from ...notation.errors import Problem
from ...notation.fields import Section
from ...notation.phrases import capitalised, uncapitalised
from ..model.actions import ACTIONS
from ..model.admission import Admission
from ..model.cluster import Autoscaler, Pool
from ..model.faults import Faults
from ..model.namespaces import PodDisruptionBudget, ResourceQuota
from ..model.queues import Queue, Scheduler
from ..model.scenario import Scenario
from ..model.workload import Job

_OWNERS: dict[str, tuple[str, list[type[Section]]]] = {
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
    if not (match := _PATH.fullmatch(problem.path)):
        return problem
    section, entry, field, rest = match.groups()
    noun, models = _OWNERS[section]
    title = next((model.model_fields[field].title for model in models if field in model.model_fields), field)
    owner = entry and f"{noun} {int(entry) + 1 if noun == 'action' else entry}"
    whole = Scenario.model_fields[section].title if section in Scenario.model_fields else section
    place = " of ".join(filter(None, (title and form_title(scenario, title), owner))) or whole or section
    rest = re.sub(r"^\[(\d+)\](\.?)", lambda row: f"row {int(row[1]) + 1}{row[2] and ', '}", rest)
    rest = re.sub(r"^\[([^\]]+)\]\.", r"\1, ", rest)
    return replace(problem, path=capitalised(place) + (rest and f" ({rest.strip('.[]')})"))

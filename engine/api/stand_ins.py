"""Showing, replacing and accepting the values that an import made up, and dismissing what it ignored."""

from dataclasses import dataclass

from ..notation.fields import FOR_PEOPLE
from ..scenario.editing.stand_in_jobs import ASKS, JOBS, RATE, RESOURCE, RUNTIME, Row, stand_in_rows, with_figures
from ..scenario.forms.input_text import value_text
from ..scenario.forms.summaries import pool_summary
from ..scenario.imported.caveats import bounded, caveats, dismissed
from ..scenario.imported.stand_ins import accepted, made_up_work, stand_in_sentence, standing
from ..scenario.model.cluster import Pool
from ..scenario.model.fingerprints import Marked, unchanged
from ..scenario.model.scenario import Scenario
from ..scenario.model.workload import Job

__all__ = [
    "Row",
    "StandInGroup",
    "accept_group",
    "bounded",
    "caveats",
    "dismissed",
    "figure_titles",
    "stand_in_groups",
    "stand_in_rows",
    "stand_in_sentence",
    "with_figures",
]

_VALUES_SHOWN = 3
_USUAL_RESOURCES = {"cpu": "CPU", "memory": "Memory", "gpu": "GPU"}


@dataclass(frozen=True)
class StandInGroup:
    what: str
    """Such as `workload` or `boot time`."""
    values: str
    is_about_jobs: bool


def stand_in_groups(scenario: Scenario) -> list[StandInGroup]:
    by_path = {mark.path: mark for mark in unchanged(scenario.stand_ins, vars(scenario))}
    kinds: dict[str, dict[str, Marked]] = {}
    for each in standing(scenario):
        mark = by_path[each.path]
        kinds.setdefault(each.what, {})[getattr(mark.owner, "name", "autoscaler")] = mark
    made_up_jobs, groups = made_up_work(scenario), []
    for what, marks in kinds.items():
        shown = list(marks.items())[:_VALUES_SHOWN]
        is_about_jobs = isinstance(shown[0][1].owner, Job)
        # A made-up job's figures are shown in its row.
        values = [
            name if is_about_jobs and name in made_up_jobs else _describe(scenario, name, mark) for name, mark in shown
        ]
        if len(marks) > len(shown):
            values.append(f"and {len(marks) - len(shown):,} more")
        groups.append(StandInGroup(what, "; ".join(values), is_about_jobs))
    return groups


def _describe(scenario: Scenario, name: str, mark: Marked) -> str:
    if not mark.field:
        return f"{name}. {pool_summary(scenario, mark.owner)}" if isinstance(mark.owner, Pool) else name
    value = mark.owner.model_dump(mode="json", include={mark.field}, context=FOR_PEOPLE)[mark.field]
    if mark.key:  # Of a pool's resources, only these are still stand-ins.
        value = {key: each for key, each in value.items() if f"pools[{name}].resources.{key}" in scenario.stand_ins}
    currency = "$" if mark.field == "price_per_hour" else ""
    return f"{name}: {currency}{value_text(value).strip('{}')}"


def accept_group(scenario: Scenario, what: str) -> Scenario:
    return accepted(scenario, (each.path for each in standing(scenario) if each.what == what))


def figure_titles(rows: list[Row]) -> dict[str, str]:
    """The columns for these made-up jobs, by the figure's name. The runtime is last."""
    nouns = sorted({row.noun for row in rows}) or ["pod"]
    noun, plural = " or ".join(nouns), " or ".join(f"{each}s" for each in nouns)
    asked = (figure.removeprefix(RESOURCE) for row in rows for figure in row.figures if figure.startswith(RESOURCE))
    sizes = {RESOURCE + name: f"{_USUAL_RESOURCES.get(name, name)} per {noun}" for name in (*_USUAL_RESOURCES, *asked)}
    counts = {JOBS: "Jobs in all", RATE: "Jobs an hour", ASKS: f"{plural.capitalize()} in a job"}
    return counts | sizes | {RUNTIME: "Runtime"}

"""A run or a comparison as one HTML file that needs no network. The Compare page shows the same tables."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from ...analysis.comparing import Comparison
from ...analysis.comparing.settings import to_pass_on
from ...analysis.comparing.split_tables import cost_table, jobs_table, jobs_with_waits, shares_table, wait_table
from ...analysis.comparing.tables import figure_tables, findings_table, headlines, scenario_table, settings_table
from ...analysis.csv_text import csv_file
from ...analysis.timelines import Timelines
from ...registry import Feature
from ...run import Run
from ...scenario.checks.notes import notes
from ...scenario.model.scenario import Scenario
from ...scenario.storing.files import dump_scenario
from ..chart import Plot
from ..comparison import (
    RUN_COLOURS,
    Line,
    Picked,
    compared_cost_bars,
    compared_wait_bars,
    run_charts,
    shared_lines,
    shared_timelines,
)
from ..player.alone import player_page

_MOST_JOBS_WITH_BARS = 20
_HERE = Path(__file__).parent
TABLE_STYLES = _HERE / "tables.css"
REPORT_BEGINNING = (_HERE / "layout.html").read_text("utf-8").partition(" blob:")[0]
"""Every report of every release starts with this, which tells it from other HTML files."""


def _download(text: str, kind: str) -> str:
    content = csv_file(text) if kind == "csv" else text.encode()
    return f"data:text/{kind};base64,{b64encode(content).decode()}"


def _systems(scenario: Scenario) -> str:
    admission = [scenario.admission.policy.title] if scenario.has(Feature.ADMISSION) else []
    return " \u00b7 ".join([*admission, scenario.placement.title, scenario.autoscaler.title])


_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals |= {"colours": RUN_COLOURS, "headlines": headlines, "systems": _systems, "download": _download}


def part(name: str) -> Callable[..., str]:
    """A macro of parts.html, which escapes users' text."""
    macro: Callable[..., str] = getattr(_TEMPLATES.get_template("parts.html").module, name)
    return macro


def fragment(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(**values)


def render(template: str, **values: object) -> str:
    """A whole file, from a template that extends layout.html."""
    return fragment(template, **values, plotly=get_plotlyjs())


def _job_bars(comparison: Comparison) -> dict[str, Plot]:
    """For the jobs that waited longest in all. The table has the others."""
    bars = {job: compared_wait_bars(comparison, job) for job in jobs_with_waits(comparison)[:_MOST_JOBS_WITH_BARS]}
    return {job: plot for job, plot in bars.items() if plot["data"]}


class ReportPart(NamedTuple):
    """All that a report needs of one run's log, as plain data."""

    charts: dict[str, Plot]
    lines: list[Line | None]
    player: str

    @classmethod
    def of(cls, timelines: Timelines, picked: Picked) -> "ReportPart":
        return cls(run_charts(timelines, picked.resource), shared_lines(timelines, picked), player_page(timelines.run))


def picked_for_report(comparison: Comparison) -> Picked:
    return Picked(comparison.main_resource(), has_layers=comparison.has_layers)


def report_of(comparison: Comparison, runs: Sequence[Run]) -> str:
    """For a caller that holds the compared runs."""
    picked = picked_for_report(comparison)
    return report_html(comparison, [ReportPart.of(Timelines(run), picked) for run in runs])


def report_html(comparison: Comparison, parts: Sequence[ReportPart]) -> str:
    picked = picked_for_report(comparison)
    scenarios = to_pass_on([entry.scenario for entry in comparison.entries])
    is_observed = comparison.baseline.result.is_observed  # Then its scenario is none to run or to check.
    runs: list[dict[str, Any]] = [
        {
            "entry": entry,
            "charts": each.charts,
            "player": each.player,
            "notes": [] if is_observed else [str(note) for note in notes(entry.scenario) if note.path],
            "yaml": "" if is_observed else _download(dump_scenario(scenario), "yaml"),
        }
        for entry, scenario, each in zip(comparison.entries, scenarios, parts, strict=True)
    ]
    by_entry = shares_table(comparison), jobs_table(comparison)
    return render(
        "report.html",
        scenario=scenarios[0],
        several=bool(comparison.others),
        comparison=comparison,
        runs=runs,
        shared=shared_timelines(comparison, picked, [each.lines for each in parts]) if comparison.others else None,
        differences=settings_table(comparison) if comparison.others else None,
        observed=is_observed,
        settings=None if is_observed else scenario_table(scenarios[0]),
        findings=findings_table(comparison),
        splits=[
            (wait_table(comparison), compared_wait_bars(comparison)),
            (cost_table(comparison), compared_cost_bars(comparison)),
        ],
        job_bars=_job_bars(comparison),
        figures=[*figure_tables(comparison, picked.resource), *(table for table in by_entry if table.rows)],
    )

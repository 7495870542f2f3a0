"""A run's tables, charts, text and player. They need the libraries that running it does not."""

from collections.abc import Callable

import pandas as pd
import plotly.graph_objects as go

from ..analysis.idle_faults import idle_faults
from ..analysis.run_tables import TABLES
from ..analysis.timelines import Timelines
from ..charts.chart import Chart, unit_of
from ..charts.comparison import with_own_axes
from ..charts.layers import pods_chart, tasks_chart
from ..charts.nodes import nodes_chart
from ..charts.player.alone import player_page
from ..charts.preemptions import preemptions_chart
from ..charts.queues import first_resource, pending_chart, use_chart
from ..charts.reasons import reasons_chart
from ..charts.report import fragment
from ..cli.common import printable
from ..cli.tables import print_run
from ..run import Run
from ..scenario.checks.notes import notes
from .comparison import Comparison
from .showing import as_frame, over_time, pick, printed

_TIMES = ("time", "arrival", "start", "end", "wait", "launched", "ready", "removed")
_MOST_NOTES_SHOWN = 8


def notes_on(run: Run) -> list[str]:
    """What the `run` command writes to standard error."""
    return [*map(str, notes(run.scenario)), *filter(None, [run.stop_notice]), *map(str, idle_faults(run))]


def text(run: Run) -> str:
    whole = printed(lambda out: print_run(out, run, [run.snapshot()], [], every_figure=False))
    return "\n\n".join([whole, *(f"Note: {printable(each)}" for each in notes_on(run))])


def player(run: Run) -> str:
    found = notes_on(run)
    if more := found[_MOST_NOTES_SHOWN:]:
        found[_MOST_NOTES_SHOWN:] = [f"The run's notes have {len(more):,} more."]
    blocks = list(filter(None, [run.scenario.question, *found]))
    return fragment("notebook.html", title=run.scenario.name, blocks=blocks, player=player_page(run, in_notebook=True))


def table(run: Run, name: str) -> pd.DataFrame:
    frame = as_frame(pick("table", name, TABLES)(run), _TIMES)
    return frame.set_index(frame.columns[0]) if name in ("queues", "nodes") else frame


def chart(run: Run, name: str, resource: str | None) -> go.Figure:
    scenario, timelines = run.scenario, Timelines(run)
    shown = resource or first_resource(scenario)
    if resource:
        pick("resource", resource, dict.fromkeys(scenario.resource_names()))
    asks, group = f"{scenario.placement.ask_noun}s", timelines.groups.noun
    own: dict[str, tuple[str, Callable[[Timelines], Chart]]] = {
        "nodes": ("Nodes by pool", nodes_chart),
        "use": (f"{unit_of(shown).title} use by {group}", lambda each: use_chart(each, shown)),
        "pending": (f"Pending {asks} by {group}", pending_chart),
        "reasons": (f"Pending {'work' if run.has_layers else asks} by reason", reasons_chart),
        "preemptions": ("Preemptions", preemptions_chart),
    }
    if run.has_layers:
        own |= {"tasks": ("Ray tasks", tasks_chart), "pods": ("Pods", pods_chart)}
    if found := pick("chart", name, dict.fromkeys(["overview", "wait", "cost"]) | own):
        title, draw = found
        return over_time(with_own_axes(draw(timelines), run), f"{title}: {scenario.name}")
    return Comparison([run]).chart(name, resource=resource)

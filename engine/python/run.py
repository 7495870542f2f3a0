"""A run as Python's users get it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from .. import run as core
from .arguments import FilePath, Time, as_list, plain_data
from .scenarios import Source, load_scenario

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

    from .why import Why

TableName = Literal["asks", "events", "timelines", "queues", "nodes", "findings"]
ChartName = Literal["overview", "nodes", "use", "pending", "reasons", "preemptions", "tasks", "pods", "wait", "cost"]


class Run(core.Run):
    """A finished run. In a notebook it shows itself as the player. Times are seconds, or text such as "5m"."""

    @property
    def notes(self) -> list[str]:
        """What to know before relying on it: doubtful settings, an early end, and what an import made up."""
        from .run_views import notes_on

        return notes_on(self)

    def snapshot(self, at: Time | None = None) -> dict[str, Any]:
        """The state after every event up to and including that time; by default, the end."""
        return super().snapshot(plain_data(at))

    def snapshots(self, times: Iterable[Time]) -> list[dict[str, Any]]:
        """Several snapshots, in the order asked for."""
        return super().snapshots(as_list(times))

    def table(self, name: TableName = "asks") -> "pd.DataFrame":
        """Its asks, events, timelines, queues, nodes or findings, in seconds, dollars, cores and bytes."""
        from .run_views import table

        return table(self, name)

    def chart(self, name: ChartName = "overview", *, resource: str | None = None) -> "Figure":
        """A Plotly figure. `resource` is the one whose use is drawn: by default GPUs, if any job requests them."""
        from .run_views import chart

        return chart(self, name, resource)

    def why(
        self,
        *,
        job: str | None = None,
        queue: str | None = None,
        namespace: str | None = None,
        pool: str | None = None,
        node: str | None = None,
        events: bool = False,
        at: Time | None = None,
        fixes: bool = True,
    ) -> "Why":
        """Why work is pending or nodes are still up at a moment, by default the end, and which settings change that.

        Ask about one thing. Each fix is proved by a run, which `fixes=False` saves.
        """
        from .why import ask

        names = {"job": job, "queue": queue, "namespace": namespace, "pool": pool, "node": node}
        return ask(self, names | {"events": events or None}, at, fixes=fixes)

    def report(self, path: FilePath, *, force: bool = False) -> None:
        """Write one HTML file that works offline, with the player. Only `force` replaces another kind of file."""
        from .comparison import Comparison

        Comparison([self]).report(path, force=force)

    def __repr__(self) -> str:
        return f"<Run of {self.scenario.name!r}, {self.duration:g}s>"

    def __str__(self) -> str:
        from .run_views import text

        return text(self)

    def _repr_html_(self) -> str:
        from .run_views import player

        return player(self)


def simulate(scenario: Source, at_least: Time = 0) -> Run:
    """Run a scenario to its end. One without a duration that settles before `at_least` is prolonged to then."""
    return Run.of(load_scenario(scenario), plain_data(at_least))

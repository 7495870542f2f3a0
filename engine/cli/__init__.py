"""The `scalescope` command."""

import typer

from .check import check
from .dashboard import dashboard
from .presets import presets
from .run import run

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (run, check, presets, dashboard):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    """A flight simulator for cluster autoscaling and queue scheduling. With no command, it opens the dashboard."""
    if context.invoked_subcommand is None:
        dashboard()


def main() -> None:
    app()

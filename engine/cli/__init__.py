"""The `scalescope` command."""

from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup
from typer.main import get_command

from ..process import collect_garbage_seldom

_COMMANDS = {
    "run": "run",
    "check": "check",
    "why": "why",
    "import": "import_files",
    "export": "export",
    "compare": "compare",
    "sweep": "sweep",
    "report": "report",
    "presets": "presets",
    "dashboard": "dashboard",
}
"""Each is the function of that name, in the module of that name."""


class _LoadedOnUse(TyperGroup):
    """So that `run` does not wait for the libraries that other commands need."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _COMMANDS:
            return None
        name = _COMMANDS[cmd_name]
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(cmd_name)(getattr(import_module(f".{name}", __name__), name))
        return get_command(single)


app = typer.Typer(cls=_LoadedOnUse, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    """A flight simulator for cluster autoscaling and queue scheduling. With no command, it opens the dashboard."""
    if context.invoked_subcommand is None:
        from .dashboard import dashboard

        dashboard()


def main() -> None:
    collect_garbage_seldom()
    app()

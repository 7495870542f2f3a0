"""The `scalescope` command."""

import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_command

from ..process import collect_garbage_seldom, spare_libraries_idle_work
from ..version import VERSION

_COMMANDS = {
    "run": "run",
    "check": "check",
    "why": "why",
    "import": "import_files",
    "export": "export",
    "compare": "compare",
    "sweep": "sweep",
    "report": "report",
    "watch": "watch",
    "backtest": "backtest",
    "presets": "presets",
    "dashboard": "dashboard",
}
"""Each command's module, which has a function of the same name."""


class _LoadedOnUse(TyperGroup):
    """Loads a command only when it is used, so that `run` does not wait for the libraries that others need."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _COMMANDS:
            return None
        name = _COMMANDS[cmd_name]
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        function = getattr(import_module(f".{name}", __name__), name)
        single.command(cmd_name, short_help=function.__doc__.splitlines()[0])(function)  # Or --help cuts it off.
        return get_command(single)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in _COMMANDS:  # Typer suggests only commands that are loaded.
            from ..notation.errors import quote, suggest

            ctx.fail(f"There is no command {quote(args[0])}. {suggest(args[0], _COMMANDS)}")
        return super().resolve_command(ctx, args)


app = typer.Typer(cls=_LoadedOnUse, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"scalescope {VERSION}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _default(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """A flight simulator for cluster autoscaling and queue scheduling. With no command, it opens the dashboard."""
    if context.invoked_subcommand is None:
        from .dashboard import dashboard

        dashboard()


def main() -> None:
    collect_garbage_seldom()
    spare_libraries_idle_work()
    # These load most of the engine, which gains from the lines above.
    from .common import REFUSED
    from .output import StandardOutputError, checked_standard_output

    try:
        with checked_standard_output():
            app()
    except StandardOutputError as error:
        typer.echo(error, err=True)
        sys.exit(REFUSED)

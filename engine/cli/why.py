"""The `why` command."""

import json
from typing import Annotated

import typer
from pydantic_core import PydanticSerializationError

from .common import INTERRUPTED, AsJson, Assignments, Source, open_scenario, read_settings, refusing, warn
from .search_bar import SearchBar
from .why_replies import Choices, Reply, only_subject, run_to


def why(
    source: Source,
    at: Annotated[
        str | None, typer.Option("--at", metavar="TIME", help="The moment to ask about, such as 5m. Default: the end.")
    ] = None,
    job: Annotated[
        str | None, typer.Option(metavar="NAME", help="Explain why this job's pods or tasks are pending.")
    ] = None,
    queue: Annotated[
        str | None, typer.Option(metavar="PATH", help="Explain that for all jobs in and below this queue.")
    ] = None,
    namespace: Annotated[
        str | None, typer.Option(metavar="NAME", help="Explain that for all jobs in this Kubernetes namespace.")
    ] = None,
    pool: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Explain why this pool's nodes, or CLUSTER/GROUP's workers, are still up."),
    ] = None,
    node: Annotated[
        str | None, typer.Option(metavar="NAME", help="Explain that for one node, such as gpu-3 or CLUSTER/gpu-3.")
    ] = None,
    events: Annotated[
        bool,
        typer.Option("--events", help="Explain the choice of node, type, number or victim in the latest events."),
    ] = False,
    fixes: Annotated[
        bool, typer.Option(help="Search for settings that fix it, and check each one by running it.")
    ] = True,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Explain why work is pending or nodes are still up, and which settings would change that."""
    names = {"job": job, "queue": queue, "namespace": namespace, "pool": pool, "node": node}
    with refusing("why"):
        kind, name = only_subject(names | {"events": events or None}, "--")
    settings = read_settings(assignments)
    with refusing(source):
        scenario = open_scenario(source, settings)
    with refusing("--at"):
        run, time = run_to(scenario, at)
    if run.stop_notice:
        warn(f"Note: {run.stop_notice}")
    with refusing(f"--{kind}"):
        reply = Choices(run, time) if events else Reply(run, kind, name, time)
    if at is None and isinstance(reply, Reply) and not reply.explanation.answers:
        warn("Note: This answer is about the end of the run. To ask about an earlier moment, add --at, as in --at 5m.")
    if isinstance(reply, Reply) and fixes:
        _print_with_fixes(reply, as_json=as_json)
    else:
        typer.echo(json.dumps(reply.to_data()) if as_json else reply.text())


def _print_with_fixes(reply: Reply, *, as_json: bool) -> None:
    bar, status = SearchBar(), 0
    if not as_json:
        typer.echo(reply.opening())
    try:
        for fix in reply.search(bar.show):
            if not as_json:
                bar.hide()
                typer.echo(fix)
    except (KeyboardInterrupt, PydanticSerializationError) as error:
        if KeyboardInterrupt.__name__ not in repr(error):  # pydantic wraps one that comes while it writes a scenario.
            raise
        reply.interrupt()
        status = INTERRUPTED
    finally:
        bar.hide()
    for line in [json.dumps(reply.to_data())] if as_json else reply.closing():
        typer.echo(line)
    if as_json and reply.unfinished:
        warn(f"Note: {reply.unfinished}")
    raise typer.Exit(status)

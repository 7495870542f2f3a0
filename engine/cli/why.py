"""The `why` command."""

import json
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated, Any

import typer

from ..analysis.answers import Answer, Explainer, Explanation
from ..analysis.answers.answer import TITLES
from ..analysis.fixes import AnswerFixes, Fix, find_fixes
from ..notation.durations import TICKS_PER_SECOND
from ..notation.errors import refuse
from ..notation.phrases import counted
from ..run import check_reached, moment, simulate
from ..scenario.imported.caveats import caveats
from ..scenario.model.scenario import Scenario
from ..simulation.reasons import Question
from ..simulation.reasons.choice import Decided
from .common import AsJson, Assignments, open_scenario, printable, read_settings, refusing

_WIDEST = 110


def why(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A scenario file, or the name of a preset.")],
    at: Annotated[
        str | None, typer.Option("--at", metavar="TIME", help="The moment to ask about, such as 5m. Default: the end.")
    ] = None,
    job: Annotated[str | None, typer.Option(metavar="NAME", help="Why are this job's asks pending?")] = None,
    queue: Annotated[
        str | None, typer.Option(metavar="PATH", help="The same for all jobs in and below a queue.")
    ] = None,
    pool: Annotated[str | None, typer.Option(metavar="NAME", help="Why are this pool's nodes still up?")] = None,
    node: Annotated[str | None, typer.Option(metavar="NAME", help="The same for one node, such as gpu-3.")] = None,
    events: Annotated[
        bool,
        typer.Option("--events", help="Why this node, type, number or victim? For the latest events up to that time."),
    ] = False,
    fixes: Annotated[bool, typer.Option(help="Look for settings that cure it, and prove each by a run.")] = True,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Say why asks are pending or nodes are still up, and which settings would change that."""
    names = {"--job": job, "--queue": queue, "--pool": pool, "--node": node, "--events": "" if events else None}
    given = {flag: name for flag, name in names.items() if name is not None}
    with refusing("why"):
        if len(given) != 1:
            raise refuse("", "Ask about one thing: give one of --job, --queue, --pool, --node and --events.")
    settings = read_settings(assignments)
    with refusing(source):
        scenario = open_scenario(source, settings)
    with refusing("--at"):
        time = None if at is None else moment(at, scenario)
        run = simulate(scenario, (time or 0) / TICKS_PER_SECOND)
        time = run.end if time is None else time
        check_reached(run, time)
    if run.stop_notice:
        typer.echo(f"Note: {run.stop_notice}", err=True)
    ((flag, name),), explainer = given.items(), Explainer(run)
    if events:
        _tell_events(explainer.instant(time), scenario, as_json=as_json)
        return
    ask = {"--job": explainer.job, "--queue": explainer.queue, "--pool": explainer.pool, "--node": explainer.node}
    with refusing(flag):
        explanation = ask[flag](name, time)
    cures = find_fixes(run, explanation) if fixes else [AnswerFixes()] * len(explanation.answers)
    if as_json:
        answers = [answer.to_data() | cure.to_data() for answer, cure in zip(explanation.answers, cures, strict=True)]
        told = {"time": time / TICKS_PER_SECOND, "headline": explanation.headline, "answers": answers}
        typer.echo(json.dumps(told | {"caveats": caveats(scenario)}))
    else:
        lines = [_wrapped(explanation.headline), *_answers(explanation.answers), *_fixes(cures), *_caveats(scenario)]
        typer.echo("\n".join(lines))


def _tell_events(explanations: Sequence[Explanation], scenario: Scenario, *, as_json: bool) -> None:
    if as_json:
        answers: list[dict[str, Any]] = [
            answer.to_data() | AnswerFixes().to_data() | {"event": each.headline}
            for each in explanations
            for answer in each.answers
        ]
        typer.echo(json.dumps({"answers": answers, "caveats": caveats(scenario)}))
        return
    for each in explanations:
        contests = [_wrapped(answer.text, "  ") for answer in each.answers if answer.code != Decided.code]
        typer.echo("\n".join([_wrapped(each.headline), *contests]))
    if not explanations:
        typer.echo("Nothing has happened by then.")
    for line in _caveats(scenario):
        typer.echo(line)


def _answers(answers: Sequence[Answer]) -> Iterator[str]:
    for question, group in groupby(answers, lambda answer: answer.question):
        yield f"\n{TITLES[question]}"
        for answer in group:
            count = counted(answer.count, "node" if question is Question.STILL_UP else "ask")
            yield _wrapped(f"{answer.code} ({count}): {answer.text}", "  ")


def _fixes(cures: Sequence[AnswerFixes]) -> Iterator[str]:
    """A fix that cures several answers is shown once."""
    fixes: dict[str, Fix] = {fix.flags: fix for cure in cures for fix in cure.fixes}
    told = [*(cure.remark for cure in cures), *(cure.verdict for cure in cures)]
    notes = {} if fixes else dict.fromkeys(filter(None, told))
    if fixes or notes:
        yield "\nFixes, each proved by a run" if fixes else "\nNo fix was found"
    for flags, fix in fixes.items():
        yield _wrapped(fix.text, "  ")
        yield f"    {printable(flags)}"
    yield from (_wrapped(note, "  ") for note in notes)


def _caveats(scenario: Scenario) -> Iterator[str]:
    if sentences := caveats(scenario):
        yield "\nBefore you rely on this"
        yield from (_wrapped(sentence, "  ") for sentence in sentences)


def _wrapped(text: str, indent: str = "") -> str:
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    return textwrap.fill(
        printable(text), width, initial_indent=indent, subsequent_indent=indent * 2, break_on_hyphens=False
    )

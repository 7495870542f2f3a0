"""The `why` command."""

import json
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated

import typer

from ..analysis.answers import SUBJECTS, Answer, Chain, Explainer, Explanation
from ..analysis.fixes import AnswerFixes, Fix, find_fixes
from ..notation.durations import TICKS_PER_SECOND
from ..notation.phrases import counted
from ..run import check_reached, moment, simulate
from ..scenario.imported.caveats import caveats
from ..scenario.model.scenario import Scenario
from ..simulation.reasons.choice import LoggedCause
from .common import AsJson, Assignments, Source, open_scenario, printable, read_settings, refused, refusing, warn

_WIDEST = 110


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
    names = {"--job": job, "--queue": queue, "--namespace": namespace, "--pool": pool, "--node": node}
    names["--events"] = "" if events else None
    given = {flag: name for flag, name in names.items() if name is not None}
    if len(given) != 1:
        raise refused("why: Ask about one thing: give one of --job, --queue, --namespace, --pool, --node and --events.")
    settings = read_settings(assignments)
    with refusing(source):
        scenario = open_scenario(source, settings)
    with refusing("--at"):
        time = None if at is None else moment(at, scenario)
        run = simulate(scenario, (time or 0) / TICKS_PER_SECOND)
        time = run.end if time is None else time
        check_reached(run, time)
    if run.stop_notice:
        warn(f"Note: {run.stop_notice}")
    ((flag, name),), explainer = given.items(), Explainer(run)
    if events:
        _print_events(explainer.instant(time), scenario, as_json=as_json)
        return
    with refusing(flag):
        explanation = SUBJECTS[flag.removeprefix("--")](explainer, name, time, None)
    found = find_fixes(run, explanation) if fixes else [AnswerFixes()] * len(explanation.answers)
    if as_json:
        answers = [answer.to_data() | each.to_data() for answer, each in zip(explanation.answers, found, strict=True)]
        data = {"time": time / TICKS_PER_SECOND, "headline": explanation.headline, "answers": answers}
        typer.echo(json.dumps(data | _chain_data(explanation) | {"caveats": caveats(scenario)}))
    else:
        reasons = _answers(explanation.answers, scenario.placement.ask_noun)
        top = [_wrapped(explanation.headline), *_chain(explanation.chain)]
        typer.echo("\n".join([*top, *reasons, *_fixes(found), *_caveats(scenario)]))


def _print_events(explanations: Sequence[Explanation], scenario: Scenario, *, as_json: bool) -> None:
    if as_json:
        answers = [
            answer.to_data() | AnswerFixes().to_data() | {"event": each.headline}
            for each in explanations
            for answer in each.answers
        ]
        chains = [{"event": each.headline, **each.chain.to_data()} for each in explanations if each.chain]
        data = {"answers": answers, **({"chains": chains} if chains else {})}
        typer.echo(json.dumps(data | {"caveats": caveats(scenario)}))
        return
    for each in explanations:
        choices = [_wrapped(answer.text, "  ") for answer in each.answers if answer.code != LoggedCause.code]
        typer.echo("\n".join([_wrapped(each.headline), *choices, *_links(each.chain)]))
    if not explanations:
        typer.echo("Nothing has happened by that time.")
    for line in _caveats(scenario):
        typer.echo(line)


def _chain_data(explanation: Explanation) -> dict[str, object]:
    return {"chain": explanation.chain.to_data()} if explanation.chain else {}


def _chain(chain: Chain | None) -> list[str]:
    return ["", _wrapped(chain.lead), "\nThrough the layers (> marks the cause)", *_links(chain)] if chain else []


def _links(chain: Chain | None) -> Iterator[str]:
    for link in chain.links if chain else ():
        text = _wrapped(f"[{link.system}] {link.text}", "  ")
        yield f">{text[1:]}" if link.is_cause else text


def _answers(answers: Sequence[Answer], noun: str) -> Iterator[str]:
    for title, group in groupby(answers, lambda answer: answer.title):
        yield f"\n{title}"
        for answer in group:
            count = counted(answer.count, answer.noun(noun))
            yield _wrapped(f"{answer.code} ({count}): {answer.text}", "  ")


def _fixes(found: Sequence[AnswerFixes]) -> Iterator[str]:
    """A fix that helps several answers is shown once."""
    fixes: dict[str, Fix] = {fix.flags: fix for each in found for fix in each.fixes}
    remarks = [*(each.remark for each in found), *(each.verdict for each in found)]
    notes = {} if fixes else dict.fromkeys(filter(None, remarks))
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

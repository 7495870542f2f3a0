"""The reply to a question, as data and as text, for the `why` command and for Python."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from ..analysis.answers import SUBJECTS, Answer, Chain, Explainer, Explanation
from ..analysis.fixes import AnswerFixes, Fix, find_fixes
from ..notation.durations import TICKS_PER_SECOND
from ..notation.phrases import counted
from ..run import Run, check_reached, moment, simulate
from ..scenario.imported.caveats import caveats
from ..scenario.model.scenario import Scenario
from ..simulation.reasons.choice import LoggedCause
from .common import printable

_WIDEST = 110


def run_to(scenario: Scenario, at: float | str | None, run: Run | None = None) -> tuple[Run, int]:
    """A run that reaches the moment, which by default is its end, and the moment's tick. Raises `ScenarioError`."""
    time = None if at is None else moment(at, scenario)
    if run is None or (run.end < (time or 0) and not run.stopped_early):
        run = simulate(scenario, (time or 0) / TICKS_PER_SECOND)
    time = run.end if time is None else time
    check_reached(run, time)
    return run, time


class Reply:
    """About one of `SUBJECTS`. A name that the run does not have raises `ScenarioError`."""

    def __init__(self, run: Run, kind: str, name: str, time: int, *, fixes: bool) -> None:
        self._scenario = run.scenario
        self.explanation = explanation = SUBJECTS[kind](Explainer(run), name, time, None)
        self._found = find_fixes(run, explanation) if fixes else [AnswerFixes()] * len(explanation.answers)

    @property
    def fixes(self) -> list[Fix]:
        """A fix that helps several answers is there once."""
        return list({fix.flags: fix for each in self._found for fix in each.fixes}.values())

    def to_data(self) -> dict[str, Any]:
        explanation = self.explanation
        pairs = zip(explanation.answers, self._found, strict=True)
        answers = [answer.to_data() | each.to_data() for answer, each in pairs]
        data = {"time": explanation.time / TICKS_PER_SECOND, "headline": explanation.headline, "answers": answers}
        return data | _chain_data(explanation) | {"caveats": caveats(self._scenario)}

    def text(self) -> str:
        reasons = _answers(self.explanation.answers, self._scenario.placement.ask_noun)
        top = [_wrapped(self.explanation.headline), *_chain(self.explanation.chain)]
        return "\n".join([*top, *reasons, *_fixes(self.fixes, self._found), *_caveats(self._scenario)])


class Choices:
    """About the latest events at a moment."""

    fixes: Sequence[Fix] = ()

    def __init__(self, run: Run, time: int) -> None:
        self._scenario, self._explanations = run.scenario, Explainer(run).instant(time)

    def to_data(self) -> dict[str, Any]:
        answers = [
            answer.to_data() | AnswerFixes().to_data() | {"event": each.headline}
            for each in self._explanations
            for answer in each.answers
        ]
        chains = [{"event": each.headline, **each.chain.to_data()} for each in self._explanations if each.chain]
        return {"answers": answers, **({"chains": chains} if chains else {}), "caveats": caveats(self._scenario)}

    def text(self) -> str:
        lines = [] if self._explanations else ["Nothing has happened by that time."]
        for each in self._explanations:
            choices = [_wrapped(answer.text, "  ") for answer in each.answers if answer.code != LoggedCause.code]
            lines += [_wrapped(each.headline), *choices, *_links(each.chain)]
        return "\n".join([*lines, *_caveats(self._scenario)])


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


def _fixes(fixes: Sequence[Fix], found: Sequence[AnswerFixes]) -> Iterator[str]:
    remarks = [*(each.remark for each in found), *(each.verdict for each in found)]
    notes = {} if fixes else dict.fromkeys(filter(None, remarks))
    if fixes or notes:
        yield "\nFixes, each proved by a run" if fixes else "\nNo fix was found"
    for fix in fixes:
        yield _wrapped(fix.text, "  ")
        yield f"    {printable(fix.flags)}"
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

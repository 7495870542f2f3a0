"""The reply to a question, as data and as text, for the `why` command and for Python."""

import shutil
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from ..analysis.answers import SUBJECTS, Chain, Explainer, Explanation
from ..analysis.fixes.finder import AnswerFixes, Fix, FixFinder, fixes_for
from ..analysis.wording import wording_for
from ..notation.durations import TICKS_PER_SECOND
from ..notation.errors import refuse
from ..notation.phrases import counted, listed
from ..run import Run, build, check_reached, moment
from ..scenario.imported.caveats import caveats
from ..scenario.model.scenario import Scenario
from ..simulation.checkpoints import CheckpointKeeper
from ..simulation.reasons.choice import LoggedCause
from .common import printable

_WIDEST = 110
_CROWD = 20
"""With more waiting jobs than this, the text gives only the commonest case of each reason."""
_INTERRUPTED = "The search was interrupted, so there may be fixes that it had not reached."


def only_subject(names: Mapping[str, object], prefix: str = "") -> tuple[str, str]:
    """The kind and the name of the one that is given. `prefix` makes an option of a kind. Raises `ScenarioError`."""
    match [(kind, str(name)) for kind, name in names.items() if name is not None]:
        case [subject]:
            return subject
    kinds = listed((prefix + kind for kind in names), most=len(names))
    raise refuse("", f"Ask about one thing: give one of {kinds}.")


def run_to(scenario: Scenario, at: float | str | None, run: Run | None = None) -> tuple[Run, int]:
    """A run that reaches the moment, which by default is its end, and the moment's tick. Raises `ScenarioError`."""
    time = None if at is None else moment(at, scenario)
    if run is None or (run.end < (time or 0) and not run.stopped_early):
        run = _simulate(scenario, time)
    time = run.end if time is None else time
    check_reached(run, time)
    return run, time


def _simulate(scenario: Scenario, time: int | None) -> Run:
    """It keeps checkpoints up to the moment, so that the answer need not replay a long run from 0s."""
    simulation, checkpoints = build(scenario), CheckpointKeeper()
    simulation.prolong(time or 0)
    while simulation.step():
        if time is None or simulation.now < time:
            checkpoints.offer(simulation)
    run = Run(simulation, time or 0)
    run.checkpoints = checkpoints.kept
    return run


class Reply:
    """About one of `SUBJECTS`. A name that the run does not have raises `ScenarioError`."""

    def __init__(self, run: Run, kind: str, name: str, time: int) -> None:
        self._run, self._scenario = run, run.scenario
        self.explanation = SUBJECTS[kind](Explainer(run), name, time, None)
        self.fixes: list[Fix] = []
        """In the order in which they were proved."""
        self.unfinished = ""
        """What the search left out, if it was cut short."""
        self._found = [AnswerFixes()] * len(self.explanation.answers)

    def search(self, on_progress: Callable[[float], object] | None = None) -> Iterator[str]:
        """Yields each fix's text as it is proved. A long search reports the share of its limit that it has used."""
        finder = FixFinder(self._run, self.explanation)
        self.fixes = finder.fixes
        if on_progress and finder.budget and finder.budget.is_tight:
            finder.budget.on_progress = on_progress
        for found in finder.search():
            if isinstance(found, Fix):
                yield _fix(found, is_first=found is self.fixes[0])
        self._found = finder.by_answer()
        self.unfinished = finder.verdict() if finder.budget and finder.budget.was_reached else ""

    def interrupt(self) -> None:
        """Keeps the fixes that the search had proved."""
        own = (fixes_for(answer, self.fixes) for answer in self.explanation.answers)
        self._found = [AnswerFixes(each, verdict="" if each else _INTERRUPTED) for each in own]
        self.unfinished = _INTERRUPTED

    def to_data(self) -> dict[str, Any]:
        explanation = self.explanation
        pairs = zip(explanation.answers, self._found, strict=True)
        answers = [answer.to_data() | each.to_data() for answer, each in pairs]
        data = {"time": explanation.time / TICKS_PER_SECOND, "headline": explanation.headline, "answers": answers}
        return data | _chain_data(explanation) | {"caveats": caveats(self._scenario)}

    def opening(self) -> str:
        """The answer itself, which needs no search."""
        top = [_wrapped(self.explanation.headline), *_chain(self.explanation.chain)]
        return "\n".join([*top, *_answers(self.explanation, self._scenario)])

    def closing(self) -> list[str]:
        """The lines that follow the last fix."""
        if self.fixes:
            notes = ["", _wrapped(self.unfinished, "  ")] if self.unfinished else []
        else:
            said = [*(each.remark for each in self._found), *(each.verdict for each in self._found)]
            notes = [_wrapped(note, "  ") for note in dict.fromkeys(filter(None, said))]
            notes = notes and ["\nNo fix was found so far" if self.unfinished else "\nNo fix was found", *notes]
        return [*notes, *_caveats(self._scenario)]

    def text(self) -> str:
        fixes = (_fix(fix, is_first=fix is self.fixes[0]) for fix in self.fixes)
        return "\n".join([self.opening(), *fixes, *self.closing()])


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


def _answers(explanation: Explanation, scenario: Scenario) -> Iterator[str]:
    jobs = dict.fromkeys(job for answer in explanation.answers for job in answer.jobs)
    is_crowd = len(jobs) > _CROWD and not explanation.chain
    for title, group in groupby(explanation.answers, lambda answer: answer.title):
        yield f"\n{title}"
        for answer in group:
            count, text = counted(answer.count, answer.noun(scenario.placement.ask_noun)), answer.text
            if is_crowd and len(answer.jobs) > 1 and len(answer.reasons) > 1 and not answer.cluster:
                count += f" of {len(answer.jobs):,} jobs"
                text = f"The commonest case: {wording_for(scenario).sentences(answer.reason)}"
            yield _wrapped(f"{answer.code} ({count}): {text}", "  ")
    if is_crowd:
        yield ""
        yield _wrapped(f"{len(jobs):,} jobs wait. For one job's own figures, ask about it, such as {next(iter(jobs))}.")


def _fix(fix: Fix, *, is_first: bool) -> str:
    heading = "\nFixes, each proved by a run\n" if is_first else ""
    return f"{heading}{_wrapped(fix.text, '  ')}\n    {printable(fix.flags)}"


def _caveats(scenario: Scenario) -> Iterator[str]:
    if sentences := caveats(scenario):
        yield "\nBefore you rely on this"
        yield from (_wrapped(sentence, "  ") for sentence in sentences)


def _wrapped(text: str, indent: str = "") -> str:
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    return textwrap.fill(
        printable(text), width, initial_indent=indent, subsequent_indent=indent * 2, break_on_hyphens=False
    )

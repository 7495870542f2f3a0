"""Finds the fixes for each answer, or says why there are none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...notation.phrases import capitalised
from ...run import Run
from ...scenario.editing.paths import set_flags
from ...simulation.reasons import Question
from ..answers import Answer, Explanation
from .candidates.by_reason import why_no_setting
from .candidates.candidate import Settings
from .search import Search
from .situation import Situation
from .wording import cost_to_others, gain, rollouts, what_was_tried


@dataclass(frozen=True)
class Fix:
    set: Settings
    """Setting paths and their values, as `--set` and `with_settings` take them."""
    change: str
    gain: str
    others: str
    """What it costs other jobs."""
    codes: tuple[str, ...]
    """The reason codes of the answers that it resolves."""

    @property
    def text(self) -> str:
        return f"{self.change}: {self.gain}. {self.others}"

    @property
    def flags(self) -> str:
        return set_flags(self.set)


@dataclass(frozen=True)
class AnswerFixes:
    fixes: tuple[Fix, ...] = ()
    remark: str = ""
    """Why this answer has no fix."""
    verdict: str = ""
    """What was tried, if no answer has a fix. It is the same for all."""

    @property
    def note(self) -> str:
        """Why there are no fixes."""
        return f"{self.remark} {self.verdict}".strip()

    def to_data(self) -> dict[str, Any]:
        fixes = [{"set": dict(fix.set), "text": fix.text} for fix in self.fixes]
        return {"fixes": fixes, "no_fix": self.note} if self.note else {"fixes": fixes}


class FixFinder:
    def __init__(self, run: Run, explanation: Explanation) -> None:
        self._scenario, self._answers = run.scenario, explanation.answers
        self._situation = situation = Situation(run, explanation.time, explanation.answers)
        goal, self._resolved_by_any_start = situation.goal(), situation.resolved_by_any_start
        self._search = goal and Search(situation, goal)

    def fixes(self) -> Iterator[Fix]:
        """Yields each fix as soon as it is proved."""
        if search := self._search:
            for proof in search.proofs():
                change, resolved = proof.proposal.change, proof.proposal.codes | self._resolved_by_any_start
                codes = [answer.code for answer in self._answers if answer.code in resolved]
                yield Fix(
                    change.settings,
                    capitalised(change.instruction(self._scenario)),
                    gain(proof.trial, search.prover),
                    cost_to_others(proof.trial, search.prover) + rollouts(self._situation, change.settings),
                    tuple(codes or [self._answers[0].code]),
                )

    def by_answer(self, fixes: Sequence[Fix]) -> list[AnswerFixes]:
        """One for each answer, once all the fixes are in."""
        search = self._search
        verdict = what_was_tried(search.tried, search.prover) if search and not fixes else ""
        own = [tuple(fix for fix in fixes if answer.code in fix.codes) for answer in self._answers]
        return [
            AnswerFixes(each) if each else AnswerFixes((), self._remark(answer, others_have_fixes=bool(fixes)), verdict)
            for answer, each in zip(self._answers, own, strict=True)
        ]

    def _remark(self, answer: Answer, *, others_have_fixes: bool) -> str:
        if answer.question is Question.CHOICE:
            return ""
        if why := why_no_setting(self._scenario, answer.code):
            return why
        if not (search := self._search):
            return "No fix is needed, because this ends in the same instant."
        if not others_have_fixes:
            return ""
        tried = [(each, trial) for each, trial in search.tried if each.is_specific and answer.code in each.codes]
        if not tried:
            return "The fixes that were found address the other reasons, not this one."
        return what_was_tried(tried, search.prover, for_one_reason=True)


def find_fixes(run: Run, explanation: Explanation) -> list[AnswerFixes]:
    """One for each answer."""
    finder = FixFinder(run, explanation)
    return finder.by_answer(list(finder.fixes()))

"""The search for a scenario so large that the budget covers only a few of its runs."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..answers import Answer
from .candidates.candidate import Candidate
from .candidates.faults import fault_repairs
from .candidates.layers import candidates_in_layers
from .choosing import MOST_FIXES, Progress, Proof, Proposal, choose
from .search import Search


def _distinct(candidates: Iterable[Candidate]) -> Iterable[Candidate]:
    """Several jobs may each suggest raising the same limit, in steps of their own size. One run tells for them all."""
    first: dict[str, Candidate] = {}
    for each in (each for each in candidates if each.steps > 0):
        settings = each.largest.settings
        is_by_degrees = each.steps > 1 and "actions" not in settings
        first.setdefault(json.dumps(list(settings) if is_by_degrees else settings), each)
    return first.values()


class ThriftySearch(Search):
    """It cannot try everything and then choose, so it begins with the most promising and offers what works."""

    narrowing_runs = 4

    def proofs(self) -> Iterator[Proof | Progress]:
        proposals, budget = self._by_promise(), self.prover.budget
        found, offered = list[Proof](), list[Proof]()
        for position, listed in enumerate(proposals):
            if len(offered) == MOST_FIXES:
                return
            if not budget.allows():
                self.tried += [(each, None) for each in proposals[position:]]
                return
            yield Progress(position, len(proposals))
            if not (allowed := self._allowed((), listed.candidates[0])):
                continue
            proposal = replace(listed, candidates=(allowed,))
            self.tried.append((proposal, trial := self.prover.trial(proposal.settings)))
            if trial and trial.is_proof:
                found.append(proof := Proof(proposal, trial))
                if choose([proof], already=offered):
                    offered.append(proof)
                    yield self._smallest(proof)
        if len(offered) < MOST_FIXES:
            more = [*self._combined(found)] or ([] if found or not budget.allows() else self._long_shots())
            yield from map(self._smallest, choose(sorted(more, key=self._rank), already=offered))

    def _by_promise(self) -> list[Proposal]:
        """Repairs come first. An answer's likeliest candidate counts in full, its second by half, and so on."""
        situation, proposals, promise = self._situation, dict[str, Proposal](), Counter[str]()
        for answer in situation.answers:
            for turn, candidate in enumerate(_distinct(candidates_in_layers(situation, answer)), 1):
                key = json.dumps(candidate.largest.settings)
                earlier = proposals[key].codes if key in proposals else ()
                proposals[key] = Proposal((candidate,), frozenset([answer.code, *earlier]))
                promise[key] += self._reach(answer, candidate) // turn
        repairs = [Proposal((each,), self._codes, is_specific=False) for each in fault_repairs(situation)]
        return [*repairs, *(proposals[key] for key, _ in promise.most_common())]

    def _reach(self, answer: Answer, candidate: Candidate) -> int:
        """How many asks or nodes it could help. A setting of one waiting job helps only that job."""
        path, pending = next(iter(candidate.largest.settings)), self._situation.pending
        return next((pending.get(job, 0) for job in answer.jobs if path.startswith(f"jobs[{job}]")), answer.count)

    def _step_between(self, fails: int, works: int) -> int:
        """The largest step is far more than enough, so a few runs come closest by halving the ratio."""
        return max(math.isqrt(max(fails, 1) * works), fails + 1)

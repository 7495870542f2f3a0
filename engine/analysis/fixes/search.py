"""Finds the levers that work, alone or together, and the smallest stop of each that works as well as its furthest."""

import json
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...run import Run
from ...simulation.reasons import Question
from ..answers import Answer, Explainer
from .candidates.by_reason import CURED_BY_ANY_START, PASSING, cures_for
from .candidates.candidate import Change, Lever, joined
from .candidates.faults import upgrade
from .candidates.long_shots import long_shots
from .candidates.situation import MOST_ALIKE, Case
from .goals import NEVER, AsksStart, Goal, NodeGoes
from .proof import Prover, Trial

_MOST_FIXES = 4
_MOST_CHANGES = 4
"""In one fix."""


@dataclass(frozen=True)
class Way:
    levers: tuple[Lever, ...]
    codes: frozenset[str]
    """Those of the answers that it is for."""
    is_specific: bool = True
    """An upgrade and a long shot are tried for every answer, whatever it says."""

    @property
    def change(self) -> Change:
        return joined([lever.furthest for lever in self.levers])


@dataclass(frozen=True)
class Proof:
    way: Way
    trial: Trial

    @property
    def ends_fault(self) -> bool:
        return any(lever.ends_fault for lever in self.way.levers)


class Search:
    def __init__(self, case: Case, goal: Goal) -> None:
        self._case, self._goal = case, goal
        self.prover = Prover(case.run, goal)
        self.tried: list[tuple[Way, Trial | None]] = []
        """Each single lever, at its furthest stop. The trial is None if it ran away or no runs were left."""

    def proofs(self) -> Iterator[Proof]:
        """An upgrade or a restart first, then those that gain most."""
        self.tried = [(way, self.prover.trial(way.change.settings)) for way in self._single_levers()]
        found = [Proof(way, trial) for way, trial in self.tried if trial and trial.is_proof]
        told: list[Proof] = []
        for proof in _varied([proof for proof in found if proof.ends_fault], told):
            yield self._smallest(proof)
        if not self._fill_the_list(found):
            found += self._combined(found)
        if not found:
            found = self._long_shots()
        found.sort(key=_rank)
        for proof in _varied(found, told):
            yield self._smallest(proof)

    def _single_levers(self) -> list[Way]:
        case, ways = self._case, dict[str, Way]()
        every_code = frozenset(answer.code for answer in case.answers)
        by_answer = [
            [(answer.code, lever) for cure in cures_for(answer) for lever in cure(case, answer)]
            for answer in case.answers
        ]
        # Every answer gets a first try before any gets a second, in case the runs do not last.
        turns = sorted((pair for pairs in by_answer for pair in enumerate(pairs)), key=lambda pair: pair[0])
        for _, (code, lever) in turns:
            if allowed := self._allowed((), lever):
                key = json.dumps(allowed.furthest.settings)
                ways[key] = Way((allowed,), frozenset([code, *(ways[key].codes if key in ways else ())]))
        return [*(Way((lever,), every_code, is_specific=False) for lever in upgrade(case)), *ways.values()]

    def _long_shots(self) -> list[Proof]:
        """Settings that no answer names can still help, by changing how the moment came about."""
        case, prover = self._case, self.prover
        prover.runs_left = prover.allowance
        codes = frozenset(answer.code for answer in case.answers)
        allowed = filter(None, (self._allowed((), lever) for lever in long_shots(case, self._goal)))
        found = self._try_new(Way((lever,), codes, is_specific=False) for lever in allowed)
        # A lever may overshoot at its furthest stop, and work at its first.
        overshot = [way for way, trial in self.tried if trial and trial.gain.count and not trial.is_proof]
        return found + self._try_new(replace(way, levers=(replace(way.levers[0], stops=1),)) for way in overshot)

    def _try_new(self, ways: Iterable[Way]) -> list[Proof]:
        known, found = {json.dumps(way.change.settings) for way, _ in self.tried}, []
        for way in ways:
            if (key := json.dumps(way.change.settings)) not in known:
                known.add(key)
                self.tried.append((way, trial := self.prover.trial(way.change.settings)))
                if trial and trial.is_proof:
                    found.append(Proof(way, trial))
        return found

    def _allowed(self, others: Sequence[Lever], lever: Lever) -> Lever | None:
        """The lever as far as the scenario's own rules let it go beside the others."""

        def is_refused(stop: int) -> bool:
            return not self.prover.accepts(joined([*(each.furthest for each in others), lever.at(stop)]).settings)

        if lever.stops < 1 or any(lever.furthest.overlaps(other.furthest) for other in others):
            return None
        stops = bisect_left(range(1, lever.stops), True, key=is_refused) if is_refused(lever.stops) else lever.stops
        return replace(lever, stops=stops) if stops else None

    def _is_enough(self, trial: Trial) -> bool:
        """Some nodes may have to stay, but every ask should start."""
        return trial.is_proof and (trial.gain.count == self._goal.count or not isinstance(self._goal, AsksStart))

    def _fill_the_list(self, found: Sequence[Proof]) -> bool:
        """Whether enough answers have a whole cure of their own in one change, which outranks any combination."""
        whole = [proof.way.codes for proof in sorted(found, key=_rank) if proof.trial.gain.count == self._goal.count]
        return sum(bool(codes.difference(*whole[:rank])) for rank, codes in enumerate(whole)) >= _MOST_FIXES

    def _combined(self, found: Sequence[Proof]) -> Iterator[Proof]:
        """A lever that falls short may only have uncovered the next obstacle."""
        cured = {code for proof in found if self._is_enough(proof.trial) for code in proof.way.codes}
        seeds = [(way, trial) for way, trial in self.tried if trial and trial.is_sound and way.codes - cured]
        seeds = [(way, trial) for way, trial in seeds if not way.codes.issubset(PASSING)]
        if not cured and (unchanged := self.prover.trial({})):
            seeds.append((Way((), frozenset()), unchanged))
        for way, trial in seeds:
            if way.levers and way.codes <= cured:
                continue
            if (proof := self._follow_up(way, trial)) and proof.trial.gain.count > trial.gain.count * trial.is_proof:
                proof = self._fewest(proof)
                cured |= proof.way.codes if self._is_enough(proof.trial) else set()
                yield proof

    def _follow_up(self, way: Way, trial: Trial) -> Proof | None:
        """Ask why again in the changed run, and add a lever for each answer, until that is enough."""
        best, known = None, {answer.code for answer in self._case.answers}
        questions = {answer.question for answer in self._case.answers if answer.code in way.codes}
        while len(way.levers) < _MOST_CHANGES and self.prover.runs_left > 0:
            before = way
            for code, lever in self._next_levers(trial, questions):
                if len(way.levers) == _MOST_CHANGES or not (allowed := self._allowed(way.levers, lever)):
                    continue
                wider = Way((*way.levers, allowed), way.codes | ({code} & known))
                if (outcome := self.prover.trial(wider.change.settings)) and outcome.is_sound:
                    way, trial = wider, outcome
                    if trial.is_proof and (not best or trial.gain.count > best.trial.gain.count):
                        best = Proof(way, trial)
                    if self._is_enough(trial):
                        return best
                    break
            if way is before:
                break
        return best

    def _next_levers(self, trial: Trial, questions: Collection[Question]) -> Iterator[tuple[str, Lever]]:
        """Those for the same questions first: a fix that began with preemption should go on with it."""
        run, moment = trial.run, self._goal.time
        self.prover.runs_left -= 1
        stuck_at = run.end if NEVER in trial.times and isinstance(self._goal, AsksStart) else max(moment, trial.gain.by)
        for time in dict.fromkeys([stuck_at, moment]):
            case = Case(run, time, self._answers(run, time))
            for answer in sorted(case.answers, key=lambda answer: answer.question not in questions):
                if answer.code not in PASSING and answer.code != "no_room":
                    yield from ((answer.code, lever) for cure in cures_for(answer) for lever in cure(case, answer))

    def _answers(self, run: Run, time: int) -> list[Answer]:
        goal, explainer = self._goal, Explainer(run)
        if isinstance(goal, AsksStart):
            jobs = sorted(goal.arrived, key=lambda job: -self._case.pending[job])[:MOST_ALIKE]
            return [answer for job in jobs for answer in explainer.job(job, time).answers]
        answers = explainer.pool(goal.pool, time).answers
        return [answer for answer in answers if not isinstance(goal, NodeGoes) or goal.node in answer.nodes]

    def _fewest(self, proof: Proof) -> Proof:
        """Without the levers that turn out not to be needed. The answer of one that goes is no longer cured."""
        for lever in proof.way.levers[:-1]:
            others = tuple(each for each in proof.way.levers if each is not lever)
            uncured = (way.codes for way, _ in self.tried if way.change.overlaps(lever.furthest))
            fewer = Way(others, proof.way.codes.difference(*uncured))
            trial = self.prover.trial(fewer.change.settings)
            if trial and trial.is_proof and trial.gain.is_nearly(proof.trial.gain):
                proof = Proof(fewer, trial)
        return proof

    def _smallest(self, proof: Proof) -> Proof:
        levers = list(proof.way.levers)
        for index, lever in enumerate(levers):
            runs = self.prover.allowance
            fails, works = 0, lever.stops
            while works - fails > 1 and (runs := runs - 1) >= 0:
                stop = (fails + works) // 2
                levers[index] = replace(lever, stops=stop)
                rivals = self.prover.rivals(replace(proof.way, levers=tuple(levers)).change.settings, proof.trial)
                fails, works = (fails, stop) if rivals else (stop, works)
            levers[index] = replace(lever, stops=works)
        way = replace(proof.way, levers=tuple(levers))
        trial = self.prover.judge(way.change.settings)
        return Proof(way, trial) if trial and trial.is_proof else proof


def _rank(proof: Proof) -> tuple[float, ...]:
    """Removing an obstacle that an answer names comes before getting ahead in the line, or acting by hand."""
    way, gain = proof.way, proof.trial.gain
    is_makeshift = way.codes.issubset(CURED_BY_ANY_START) or "actions" in way.change.settings
    return -gain.count, len(way.levers), is_makeshift, -gain.saved


def _makes_needless(one: Proof, other: Proof) -> bool:
    """The other changes the same settings, or more of them for no more gain."""
    paths, others = one.way.change.settings.keys(), other.way.change.settings.keys()
    return paths == others or (paths < others and one.trial.gain.is_nearly(other.trial.gain))


def _varied(proofs: Sequence[Proof], told: list[Proof]) -> Iterator[Proof]:
    """In their order, the best for each answer and then others."""
    chosen = list(told)
    for for_new_answers in (True, False):
        for proof in proofs:
            covered = {code for each in chosen if not each.ends_fault for code in each.way.codes}
            is_new = not any(_makes_needless(each, proof) for each in chosen)
            if is_new and len(chosen) < _MOST_FIXES and (proof.way.codes - covered or not for_new_answers):
                chosen.append(proof)
    fresh = [proof for proof in proofs if any(proof is each for each in chosen[len(told) :])]
    told += fresh
    return iter(fresh)

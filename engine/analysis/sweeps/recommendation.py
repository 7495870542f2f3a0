"""The best combination that meets a target and does no less work, confirmed on seeds that the search did not use."""

from dataclasses import dataclass
from typing import Literal

from .grid import Settings
from .one_run import CURRENT, PlannedRun
from .results import Combination, SweepResults
from .targets import Bound, Target
from .unread_settings import ignored_values

MOST_FINALISTS = 5
"""The best of many was often lucky in its seeds. If it is not confirmed, the next best are tried in turn."""


@dataclass(frozen=True)
class Finalist:
    """One of the best combinations, with its runs on the search's seeds and on the fresh ones."""

    searched: Combination
    fresh: Combination
    missed: tuple[Bound, ...]
    """The bounds that it misses on the fresh seeds."""
    does_less: bool
    settings: Settings
    """The settings to recommend, without unread ones. It is empty if the changes together have no effect."""

    @property
    def is_confirmed(self) -> bool:
        return not (self.fresh.reason or self.missed or self.does_less)


@dataclass(frozen=True)
class Recommendation:
    target: Target
    ranked: list[Combination]
    """The combinations that meet the target in the search and do no less work, best first."""
    tried: list[Finalist]
    current: Combination | None
    """The current settings on the fresh seeds."""
    wanted: list[PlannedRun]
    """The runs that the confirmation needs next."""

    @property
    def winner(self) -> Finalist | None:
        return self.tried[-1] if self.tried and self.tried[-1].is_confirmed else None

    @property
    def keeps_current(self) -> bool:
        """Whether the current settings meet the target, and the winner is no better."""
        if not (self.winner and self.current) or missed_bounds(self.target, self.current):
            return False
        return rank(self.target, self.current)[0] <= rank(self.target, self.winner.fresh)[0]

    @property
    def state(self) -> Literal["confirming", "confirmed", "unconfirmed", "unmet"]:
        if self.wanted:
            return "confirming"
        return "confirmed" if self.winner else "unconfirmed" if self.tried else "unmet"


def missed_bounds(target: Target, combination: Combination) -> tuple[Bound, ...]:
    """A bound is judged by the mean over the seeds."""
    return tuple(bound for bound in target.bounds if not bound.holds(combination.mean(bound.figure)))


def worst_miss(target: Target, combination: Combination) -> float:
    return max((bound.miss(combination.mean(bound.figure)) for bound in target.bounds), default=0.0)


def rank(target: Target, combination: Combination) -> tuple[float, float]:
    """Lower is better. Of two that tie on the aim, the one with more room to its bounds wins."""
    return combination.mean(target.aim) * (1 if target.lowest else -1), worst_miss(target, combination)


def _ranked(results: SweepResults, target: Target) -> list[Combination]:
    """Combinations that differ only in settings that are not read count as one."""
    plan = results.plan

    def standing(combination: Combination) -> tuple[float, ...]:
        # Among equals, one whose confirmation has begun keeps its turn, and then the smallest change wins.
        return (
            *rank(target, combination),
            len(results.runs_of(combination.number)) == len(plan.seeds),
            len(plan.changes(combination.settings)),
        )

    meeting = [each for each in results.eligible if not missed_bounds(target, each)]
    distinct: dict[str, Combination] = {}
    for combination in sorted(meeting, key=standing):
        if set(ignored_values(combination.settings)) <= set(plan.unread.paths(combination.settings)):
            distinct.setdefault(plan.unread.identity(combination.settings), combination)
    return list(distinct.values())


def _to_recommend(results: SweepResults, combination: Combination) -> Settings:
    settings = results.plan.unread.without(combination.settings)
    return {} if results.plan.changes(settings) and results.is_like_current(combination) else settings


def recommend(results: SweepResults) -> Recommendation | None:
    """None without a target, or until the search is over."""
    target, seeds = results.plan.target, results.plan.fresh_seeds
    if target is None or not results.is_searched:
        return None
    ranked = _ranked(results, target)
    current = results.combination(CURRENT, seeds) if results.current else None
    reference = results.work_baseline.number if results.work_baseline else CURRENT
    tried: list[Finalist] = []
    wanted: list[PlannedRun] = []
    for combination in ranked[:MOST_FINALISTS]:
        fresh, work_baseline = results.combination(combination.number, seeds), results.combination(reference, seeds)
        if not (fresh and work_baseline):
            wanted = list(results.missing(dict.fromkeys([reference, combination.number]), seeds))
            break
        does_less = not work_baseline.reason and fresh.does_less_than(work_baseline)
        tried.append(
            Finalist(combination, fresh, missed_bounds(target, fresh), does_less, _to_recommend(results, combination))
        )
        if tried[-1].is_confirmed:
            break
    return Recommendation(target, ranked, tried, current if current and not current.reason else None, wanted)

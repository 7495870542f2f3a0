"""The best combination that meets a target and does no less work, confirmed on seeds that the search did not use."""

from dataclasses import dataclass
from typing import Literal

from .axes import Settings
from .points import Point
from .results import Results
from .targets import Bound, Target
from .trials import CURRENT, Trial
from .unread import ignored_values

MOST_CANDIDATES = 5
"""The best of many is often one that its seeds favoured, so the next best get their turn if it is not confirmed."""


@dataclass(frozen=True)
class Candidate:
    searched: Point
    fresh: Point
    missed: tuple[Bound, ...]
    """On the fresh seeds."""
    does_less: bool
    settings: Settings
    """To recommend: without those that its systems do not read, and without changes that together change nothing."""

    @property
    def is_confirmed(self) -> bool:
        return not (self.fresh.reason or self.missed or self.does_less)


@dataclass(frozen=True)
class Recommendation:
    target: Target
    ranked: list[Point]
    """Those that meet the target in the search and do no less work, best first."""
    tried: list[Candidate]
    current: Point | None
    """The current settings on the fresh seeds."""
    wanted: list[Trial]
    """The runs that the confirmation needs next."""

    @property
    def winner(self) -> Candidate | None:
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


def missed_bounds(target: Target, point: Point) -> tuple[Bound, ...]:
    """Judged by the mean over the seeds."""
    return tuple(bound for bound in target.bounds if not bound.holds(point.mean(bound.figure)))


def worst_miss(target: Target, point: Point) -> float:
    return max((bound.miss(point.mean(bound.figure)) for bound in target.bounds), default=0.0)


def rank(target: Target, point: Point) -> tuple[float, float]:
    """Lower is better. Of two that tie on the aim, the one with more room to its bounds wins."""
    return point.mean(target.aim) * (1 if target.lowest else -1), worst_miss(target, point)


def _ranked(results: Results, target: Target) -> list[Point]:
    """Combinations that differ only in settings that are not read are one candidate."""
    plan = results.plan

    def standing(point: Point) -> tuple[float, ...]:
        # Among equals, one whose confirmation has begun keeps its turn, and then the smallest change wins.
        return (
            *rank(target, point),
            len(results.runs_of(point.number)) == len(plan.seeds),
            len(plan.changes(point.settings)),
        )

    meeting = [point for point in results.valid if not missed_bounds(target, point) and not results.does_less(point)]
    distinct: dict[str, Point] = {}
    for point in sorted(meeting, key=standing):
        if set(ignored_values(point.settings)) <= set(plan.unread.paths(point.settings)):
            distinct.setdefault(plan.unread.identity(point.settings), point)
    return list(distinct.values())


def _to_recommend(results: Results, point: Point) -> Settings:
    settings = results.plan.unread.without(point.settings)
    return {} if results.plan.changes(settings) and results.is_like_current(point) else settings


def recommend(results: Results) -> Recommendation | None:
    """None without a target, or until the search is over."""
    target, seeds = results.plan.target, results.plan.fresh_seeds
    if target is None or not results.is_searched:
        return None
    ranked = _ranked(results, target)
    current = results.point(CURRENT, seeds) if results.current else None
    reference = results.yardstick.number if results.yardstick else CURRENT
    tried: list[Candidate] = []
    wanted: list[Trial] = []
    for point in ranked[:MOST_CANDIDATES]:
        fresh, yardstick = results.point(point.number, seeds), results.point(reference, seeds)
        if not (fresh and yardstick):
            wanted = list(results.missing(dict.fromkeys([reference, point.number]), seeds))
            break
        does_less = not yardstick.reason and fresh.does_less_than(yardstick)
        tried.append(Candidate(point, fresh, missed_bounds(target, fresh), does_less, _to_recommend(results, point)))
        if tried[-1].is_confirmed:
            break
    return Recommendation(target, ranked, tried, current if current and not current.reason else None, wanted)

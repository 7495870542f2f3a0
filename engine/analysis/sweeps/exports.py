"""A sweep's results as plain data, for programs."""

from typing import Any

from ...scenario.imported.caveats import caveats
from ...scenario.model.figures import Figure
from .grid import Settings
from .notes import result_notes
from .one_run import ResultRow
from .recommendation import recommend
from .recommendation_text import describe_recommendation
from .results import Combination, SweepResults
from .running import is_finished
from .targets import COMPLETED, COST, UNDONE


def results_data(results: SweepResults, wait: Figure, given: Settings | None = None) -> dict[str, Any]:
    """`given` are the settings that made the sweep's scenario from its file."""
    plan, current = results.plan, results.current
    figures = list(dict.fromkeys([COST, wait, *(plan.target.figures if plan.target else ()), COMPLETED, UNDONE]))
    front = {each.number for each in results.front(wait)}

    def standing(combination: Combination) -> dict[str, Any]:
        return {
            "pareto_front": combination.number in front,
            "does_less": not combination.reason and results.does_less(combination),
            "unread": [] if combination.reason else list(plan.unread.paths(combination.settings)),
        }

    data = {
        "runs": [_run(row) for row in results.search_rows],
        "combinations": [_point(each, figures, current) | standing(each) for each in results.combinations],
        "current": current and _point(current, figures),
        "grid_size": plan.grid.size,
        "finished": is_finished(results),
        "notes": result_notes(results, wait),
        "caveats": caveats(plan.scenario),
    }
    if recommendation := recommend(results):
        advice, winner = describe_recommendation(results, recommendation), recommendation.winner
        is_random = any(results.depends_on_seed(each.fresh.number) for each in recommendation.tried)
        data["recommendation"] = {
            "state": recommendation.state,
            "set": winner and winner.settings,
            "keep_current": recommendation.keeps_current,
            "text": " ".join([advice.headline, *advice.details]),
            "seeds": list(plan.fresh_seeds) if is_random else [],
            "run": advice.run and advice.run.to_data(given or {}),
            "tried": [_point(each.fresh, figures, recommendation.current) for each in recommendation.tried],
            "current": recommendation.current and _point(recommendation.current, figures),
        }
    return data


def _run(row: ResultRow) -> dict[str, Any]:
    outcome = {"reason": row.reason} if row.reason else {"undone": row.figures.get(UNDONE.path)}
    return {"set": row.set, "seed": row.set.get("seed", row.seed), "summary": row.summary, **outcome}


def _point(combination: Combination, figures: list[Figure], current: Combination | None = None) -> dict[str, Any]:
    if combination.reason:
        return {"set": combination.settings, "reason": combination.reason}
    return {
        "set": combination.settings,
        "figures": {each.path: _figure(combination, each, current) for each in figures},
    }


def _figure(combination: Combination, figure: Figure, current: Combination | None) -> dict[str, Any]:
    values = combination.values(figure)
    spread = {"mean": combination.mean(figure), "lowest": min(values), "highest": max(values)}
    if current is None:
        return spread
    change = combination.minus(current, figure)
    return spread | {"change": change.mean, "within_spread": change.within_spread}

"""A sweep's results as plain data, for programs."""

from typing import Any

from ...scenario.imported.caveats import caveats
from ...scenario.model.figures import Figure
from .advice import advise
from .axes import Settings
from .points import COMPLETED, COST, UNDONE, Point
from .recommendation import recommend
from .remarks import remarks
from .results import Results
from .sweeping import is_finished
from .trials import Row


def results_data(results: Results, wait: Figure, given: Settings | None = None) -> dict[str, Any]:
    """`given` are the settings that made the sweep's scenario from its file."""
    plan, current = results.plan, results.current
    figures = list(dict.fromkeys([COST, wait, *(plan.target.figures if plan.target else ()), COMPLETED, UNDONE]))
    front = {point.number for point in results.front(wait)}

    def standing(point: Point) -> dict[str, Any]:
        return {
            "pareto_front": point.number in front,
            "does_less": not point.reason and results.does_less(point),
            "unread": [] if point.reason else list(plan.unread.paths(point.settings)),
        }

    data = {
        "runs": [_run(row) for row in results.search_rows],
        "combinations": [_point(point, figures, current) | standing(point) for point in results.points],
        "current": current and _point(current, figures),
        "grid_size": plan.grid.size,
        "finished": is_finished(results),
        "notes": remarks(results, wait),
        "caveats": caveats(plan.scenario),
    }
    if recommendation := recommend(results):
        advice, winner = advise(results, recommendation), recommendation.winner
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


def _run(row: Row) -> dict[str, Any]:
    outcome = {"reason": row.reason} if row.reason else {"undone": row.figures.get(UNDONE.path)}
    return {"set": row.set, "seed": row.set.get("seed", row.seed), "summary": row.summary, **outcome}


def _point(point: Point, figures: list[Figure], current: Point | None = None) -> dict[str, Any]:
    if point.reason:
        return {"set": point.settings, "reason": point.reason}
    return {"set": point.settings, "figures": {each.path: _figure(point, each, current) for each in figures}}


def _figure(point: Point, figure: Figure, current: Point | None) -> dict[str, Any]:
    values = point.values(figure)
    spread = {"mean": point.mean(figure), "lowest": min(values), "highest": max(values)}
    if current is None:
        return spread
    change = point.minus(current, figure)
    return spread | {"change": change.mean, "within_spread": change.within_spread}

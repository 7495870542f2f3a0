"""A sweep's results for other programs: as JSON data, and as CSV."""

from typing import Any

from ...scenario.imported.caveats import caveats
from ...scenario.model.figures import FIGURES, KINDS_OF_UNDONE, Figure
from ..backtested import backtest_sentence
from ..csv_text import Sheet, csv_text
from .grid import Settings, spell_value
from .notes import result_notes
from .one_run import CURRENT, ResultRow
from .recommendation import recommend
from .recommendation_text import describe_recommendation
from .results import Combination, SweepResults
from .running import is_finished
from .sweepable_settings import with_implied
from .tables import tag_combinations
from .targets import COMPLETED, UNDONE

RUNS_CSV_BEGINNING = "stage,current_settings,run_seed"


def results_data(results: SweepResults, wait: Figure, given: Settings | None = None) -> dict[str, Any]:
    """`given` are the `--set` settings that were applied to the scenario before the sweep."""
    plan, current = results.plan, results.current
    figures = list(dict.fromkeys([*results.figures_to_show(wait), COMPLETED, UNDONE]))
    front = {each.number for each in results.front(wait)}

    def standing(combination: Combination) -> dict[str, Any]:
        return {
            "pareto_front": combination.number in front,
            "does_less": not combination.reason and results.does_less(combination),
            "unread": [] if combination.reason else list(plan.unread.paths(combination.settings)),
        }

    data = {
        "runs": [_run(row) for row in results.search_rows],
        "combinations": [_combination(each, figures, current) | standing(each) for each in results.combinations],
        "current": current and _combination(current, figures),
        "grid_size": plan.grid.size,
        "finished": is_finished(results),
        "notes": result_notes(results, wait),
        "caveats": caveats(plan.scenario),
        "backtest": backtest_sentence(plan.scenario),
    }
    if recommendation := recommend(results):
        advice, winner = describe_recommendation(results, recommendation), recommendation.winner
        is_random = any(results.depends_on_seed(each.fresh.number) for each in recommendation.tried)
        data["recommendation"] = {
            "state": recommendation.state,
            "set": winner and with_implied(plan.scenario, winner.settings),
            "keep_current": recommendation.keeps_current,
            "text": " ".join([advice.headline, *advice.details]),
            "seeds": list(plan.fresh_seeds) if is_random else [],
            "run": advice.run and advice.run.to_data(given or {}),
            "tried": [_combination(each.fresh, figures, recommendation.current) for each in recommendation.tried],
            "current": recommendation.current and _combination(recommendation.current, figures),
        }
    return data


def _run(row: ResultRow) -> dict[str, Any]:
    outcome = {"reason": row.reason} if row.reason else {"undone": row.figures.get(UNDONE.path)}
    return {"set": row.set, "seed": row.set.get("seed", row.seed), "summary": row.summary, **outcome}


def _combination(combination: Combination, figures: list[Figure], current: Combination | None = None) -> dict[str, Any]:
    if combination.reason:
        return {"set": combination.settings, "reason": combination.reason}
    return {
        "set": combination.settings,
        "figures": {each.path: _figure(combination, each, current) for each in figures},
    }


def _figure(combination: Combination, figure: Figure, current: Combination | None) -> dict[str, Any]:
    lowest, highest = combination.span(figure)
    spread = {"mean": combination.mean(figure), "lowest": lowest, "highest": highest}
    if current is None:
        return spread
    change = combination.minus(current, figure)
    return spread | {"change": change.mean, "within_spread": change.within_spread}


def runs_csv(results: SweepResults) -> str:
    return csv_text(*runs_sheet(results))


def combinations_csv(results: SweepResults, wait: Figure) -> str:
    return csv_text(*combinations_sheet(results, wait))


def _cell(value: object) -> object:
    return value if isinstance(value, int | float) else spell_value(value)


def runs_sheet(results: SweepResults) -> Sheet:
    """A row for each run, with every figure by its path, in seconds, cores and bytes."""
    plan = results.plan
    figures = [each.path for queue in (None, *plan.scenario.groups().tree) for each in results.figures(queue)]
    rows = (
        [
            "confirmation" if row.seed not in plan.seeds else "search",
            row.number == CURRENT,
            row.set.get("seed", row.seed),
            *(_cell(row.set[path]) if row.set else None for path in plan.grid.paths),
            row.reason,
            *map(row.figures.get, figures),
        ]
        for row in results.rows
    )
    return Sheet([*RUNS_CSV_BEGINNING.split(","), *plan.grid.paths, "reason", *figures], rows)


def combinations_sheet(results: SweepResults, wait: Figure) -> Sheet:
    """A row for each combination, with its means over the seeds."""
    plan, tags = results.plan, tag_combinations(results, wait)
    figures = results.figures_to_show(wait)
    counts = [FIGURES[name] for name in ("completed", *KINDS_OF_UNDONE)]
    header = [f"{each.path}{part}" for each in figures for part in ("", " lowest", " highest")]
    header += [each.path for each in counts]

    def cells(combination: Combination) -> list[float | None]:
        if combination.reason:
            return [None] * len(header)
        spreads = (value for each in figures for value in (combination.mean(each), *combination.span(each)))
        return [*spreads, *map(combination.mean, counts)]

    rows = [
        [*map(_cell, each.settings.values()), *cells(each), ", ".join(tags[each.number])]
        for each in results.combinations
    ]
    if results.current:
        rows.insert(0, [*[None] * len(plan.grid.paths), *cells(results.current), "current settings"])
    return Sheet([*plan.grid.paths, *header, "note"], rows)

"""A recommendation in words, with a table that compares it with the current settings."""

from dataclasses import dataclass, replace

from ...notation.errors import ScenarioError
from ...notation.phrases import counted, listed, verb
from ...scenario.checks.notes import notes
from ...scenario.editing.setting_words import describe_change
from ...scenario.model.figures import FIGURES, Figure
from .grid import Settings, spell_value
from .plan import SweepPlan
from .recommendation import Finalist, Recommendation, missed_bounds, worst_miss
from .results import Combination, SweepResults
from .tables import change_text, default_wait, heading, spread_text
from .targets import COMPLETED, COST, UNDONE, WAIT, WORST_QUEUE, Bound, Target, phrase
from .typical_run import TypicalRun

_MOST_QUEUES = 12
_MOST_NOTES = 3


@dataclass(frozen=True)
class RecommendationText:
    headline: str
    details: list[str]
    run: TypicalRun | None = None
    """A run of the table's combination, which is the best one or else the nearest to the target."""
    table: tuple[tuple[str, ...], ...] = ()
    """Its first row is the headings."""


def describe_recommendation(results: SweepResults, recommendation: Recommendation) -> RecommendationText:
    plan, state = results.plan, recommendation.state
    fresh = f"{len(plan.fresh_seeds)} seeds that the search did not use"
    if state == "confirming":
        return RecommendationText(f"The best combination has yet to be confirmed on {fresh}.", [])
    if state == "unmet":
        return _unmet(results, recommendation)
    failures = [_failure(results, each) for each in recommendation.tried if not each.is_confirmed]
    if not (winner := recommendation.winner):
        combination = recommendation.tried[0].fresh
        met = f"{counted(len(recommendation.ranked), 'combination')} met the target in the search"
        best = verb(len(failures), "it failed", f"the best {len(failures)} all failed")
        details = [f"{met}, but {best} on {fresh}.", *failures]
        details.append("Search with more seeds, or loosen the target.")
        headline = "No combination is confirmed to meet the target."
        return _with_table(results, headline, details, combination, recommendation.current, "Best of the search")
    headline = "Recommended: keep the current settings."
    if not winner.settings:
        return _with_table(results, headline, [_nothing_to_set(results, winner), *failures], recommendation.current)
    if not recommendation.keeps_current:
        headline = f"Recommended: {_as_instruction(plan, winner.settings)}."
    details = [
        f"{len(recommendation.ranked):,} of {counted(_distinct(results), 'combination')} met the target and did no "
        f"less work. The table shows the best{' one that was confirmed' if failures else ''}.",
        _on_other_seeds(results, recommendation.target, winner),
        *_left_out(plan, winner),
        *_against_current(recommendation, winner.fresh),
        *_runners_up(recommendation, winner),
        *_new_notes(results, winner),
        *failures,
    ]
    title = "Best of the sweep" if recommendation.keeps_current else "Recommended"
    return _with_table(results, headline, details, winner.fresh, recommendation.current, title)


def _distinct(results: SweepResults) -> int:
    """Combinations that differ only in unread settings count as one."""
    refused = len(results.combinations) - len(results.valid)
    return refused + len({results.plan.unread.identity(each.settings) for each in results.valid})


def _as_instruction(plan: SweepPlan, settings: Settings) -> str:
    changes, instructions = plan.changes(settings) or settings, []
    if (shares := plan.shares) and changes.keys() & shares.paths:  # One for each queue would be hard to read.
        amounts = (
            f"{spell_value(settings[path])} for {queue} (now {plan.now[path]})"
            for path, queue in zip(shares.paths, shares.queues, strict=True)
        )
        instructions.append(f"set the {shares.title} to {listed(amounts, len(shares.queues))}")
        changes = {path: value for path, value in changes.items() if path not in shares.paths}
    try:
        return ", and ".join(filter(None, [*instructions, describe_change(plan.scenario, changes)]))
    except ScenarioError:  # One of the paths exists only once another of the settings is applied.
        return "; ".join(f"{plan.labels[path]} = {spell_value(value)}" for path, value in settings.items())


def _nothing_to_set(results: SweepResults, winner: Finalist) -> str:
    if not results.plan.unread.without(winner.fresh.settings):
        return (
            "The current settings meet the target, and the chosen systems read none of the settings that were varied."
        )
    return "The current settings meet the target, and the best of the combinations gives exactly the same figures."


def _on_other_seeds(results: SweepResults, target: Target, winner: Finalist) -> str:
    if not results.depends_on_seed(winner.fresh.number):
        return "Every seed gave exactly the same figures, so further seeds add no evidence."
    rows = winner.fresh.rows
    seeds = f"{len(rows)} seeds that the search did not use"
    if missing := sum(bool(missed_bounds(target, Combination((row,)))) for row in rows):
        return f"Its means over {seeds} meet the target, but {missing} of those {len(rows)} runs missed it."
    return f"It was confirmed on {seeds}, and the table gives its means over them."


def _left_out(plan: SweepPlan, winner: Finalist) -> list[str]:
    unread = [plan.labels[path] for path in winner.fresh.settings if path not in winner.settings]
    them = verb(len(unread), "it", "them")
    return [f"Leave {listed(unread)} alone: this scheduler and autoscaler do not read {them}."] if unread else []


def _new_notes(results: SweepResults, winner: Finalist) -> list[str]:
    """Warnings that the recommended settings would add, such as about a limit of all zeros."""
    known = set(map(str, notes(results.plan.scenario)))
    scenario = results.scenario_of(winner.searched.rows[0].model_copy(update={"set": winner.settings}))
    new = [note for note in notes(scenario) if str(note) not in known]
    # Sharing out guarantees gives some queues 0 on purpose, so the note on that is left out.
    return [f"Note: {note}" for note in new if not note.path.endswith(".guaranteed")][:_MOST_NOTES]


def _in_words(results: SweepResults, combination: Combination) -> str:
    return results.plan.in_words(results.plan.unread.without(combination.settings))


def _misses(bounds: tuple[Bound, ...], combination: Combination) -> str:
    return listed(
        f"{phrase(each.figure)} is {each.figure.spell(combination.mean(each.figure))} (not {each})" for each in bounds
    )


def _failure(results: SweepResults, finalist: Finalist) -> str:
    why = finalist.fresh.reason or f"{_misses(finalist.missed, finalist.fresh) or 'it does less work'}."
    return f"Not confirmed: {_in_words(results, finalist.fresh)}. On the new seeds, {why}"


def _against_current(recommendation: Recommendation, winner: Combination) -> list[str]:
    target, current = recommendation.target, recommendation.current
    if current is None:
        return []
    if missed := missed_bounds(target, current):
        return [f"The current settings miss the target: {_misses(missed, current)}."]
    change, aim = winner.minus(current, target.aim), phrase(target.aim)
    if change.within_spread and not recommendation.keeps_current:
        return [f"The current settings also meet the target. The change in {aim} is within the spread across seeds."]
    if recommendation.keeps_current:
        return [f"The current settings meet the target too, and are no worse in {aim}. There is no need to change."]
    return []


def _runners_up(recommendation: Recommendation, winner: Finalist) -> list[str]:
    aim = recommendation.target.aim
    changes = [each.minus(winner.searched, aim) for each in recommendation.ranked[len(recommendation.tried) :]]
    if not (close := sum(change.within_spread or not change.mean for change in changes)):
        return []
    others = counted(close, "other combination")
    return [f"In {phrase(aim)}, it ties with {others} or leads by less than the spread across seeds."]


def _unmet(results: SweepResults, recommendation: Recommendation) -> RecommendationText:
    target, headline = recommendation.target, "No combination meets the target."
    details = []
    if by_less := sum(not missed_bounds(target, each) and results.does_less(each) for each in results.valid):
        headline = "No combination meets the target without doing less work."
        details.append(f"{counted(by_less, 'combination')} would meet it, but with less work done.")
    if results.current and not missed_bounds(target, results.current):
        details.append("The current settings do meet it.")
    if not results.eligible:
        return RecommendationText(headline, details)
    nearest = min(results.eligible, key=lambda each: worst_miss(target, each))
    misses = _misses(missed_bounds(target, nearest), nearest)
    if not misses:  # It meets the target only with a value that is ignored.
        return RecommendationText(headline, details)
    details.append(f"The nearest combination is {_in_words(results, nearest)}, where {misses}.")
    details.append("Try a wider range or another setting, or loosen the target.")
    return _with_table(results, headline, details, nearest, results.current, "Nearest")


def _worth_showing(plan: SweepPlan, target: Target) -> list[Figure]:
    """The target's figures, then each queue's, then the work done."""
    leaves = list(dict.fromkeys(map(plan.scenario.groups().of, plan.scenario.jobs)))[:_MOST_QUEUES]
    figures = [*target.figures, COST]
    figures += [replace(each, queue=leaf) for each in target.figures if each.queue == WORST_QUEUE for leaf in leaves]
    sharing = plan.shares.queues[:_MOST_QUEUES] if plan.shares else ()
    figures += [replace(each, queue=queue) for each in (WAIT, COST) for queue in sharing] or [WAIT]
    figures += [FIGURES["preempted"], COMPLETED, UNDONE]
    return [each.worded_for(plan.scenario.placement.ask_noun) for each in dict.fromkeys(figures)]


def _with_table(
    results: SweepResults,
    headline: str,
    details: list[str],
    combination: Combination | None,
    current: Combination | None = None,
    title: str = "Current",
) -> RecommendationText:
    """Adds the table: the combination beside the current settings, and beside its typical run."""
    plan, target = results.plan, results.plan.target
    if not (combination and target) or combination.reason:
        return RecommendationText(headline, details)
    run = TypicalRun.of(results, combination, default_wait(plan))
    settings = plan.unread.without(combination.settings)
    figures = _worth_showing(plan, target)

    def name(figure: Figure) -> str:
        bounds = " and ".join(str(each) for each in target.bounds if each.figure == figure)
        return f"{heading(figure)} ({bounds})" if bounds else heading(figure)

    blanks = [""] * len(settings)
    columns = [["Setting or figure", *(plan.labels[path] for path in settings), *map(name, figures)]]
    if current:
        columns += [["Current", *(plan.now[path] for path in settings), *(spread_text(current, f) for f in figures)]]
    columns += [[title, *map(spell_value, settings.values()), *(spread_text(combination, each) for each in figures)]]
    if current:
        columns += [["Change", *blanks, *(change_text(combination, current, each) for each in figures)]]
    if run.is_one_of_several:
        columns += [[f"Its run on seed {run.seed}", *blanks, *(each.spell(run.value(each)) for each in figures)]]
    return RecommendationText(headline, details, run, tuple(zip(*columns, strict=True)))
